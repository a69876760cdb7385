// Command routers runs commands on every device of a devices.csv, through scrapligo or bare SSH, and prints the seconds it took.
package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/scrapli/scrapligo/driver/generic"
	"github.com/scrapli/scrapligo/driver/options"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"
)

type session struct {
	send func(command string) error
	io.Closer
}

// A row is name,host,port,platform,username,password.
func scrapligo(row []string) (session, error) {
	port, _ := strconv.Atoi(row[2])
	d, err := generic.NewDriver(row[1], options.WithPort(port), options.WithAuthUsername(row[4]), options.WithAuthPassword(row[5]),
		options.WithAuthNoStrictKey(), options.WithTransportType("standard"))
	if err != nil {
		return session{}, err
	}
	if err = d.Open(); err == nil {
		_, err = d.GetPrompt()
	}
	return session{func(command string) error { _, err := d.SendCommand(command); return err }, d}, err
}

// bare does the least that anything could: it types a line and reads until the prompt.
func bare(row []string) (session, error) {
	client, err := ssh.Dial("tcp", net.JoinHostPort(row[1], row[2]),
		&ssh.ClientConfig{User: row[4], Auth: []ssh.AuthMethod{ssh.Password(row[5])}, HostKeyCallback: ssh.InsecureIgnoreHostKey()})
	if err != nil {
		return session{}, err
	}
	shell, err := client.NewSession()
	if err != nil {
		return session{}, err
	}
	in, _ := shell.StdinPipe()
	out, _ := shell.StdoutPipe()
	buffer := make([]byte, 32<<10)
	await := func() error {
		for {
			if n, err := out.Read(buffer); err != nil || bytes.HasSuffix(bytes.TrimSpace(buffer[:n]), []byte(row[0]+"#")) {
				return err
			}
		}
	}
	send := func(command string) error {
		_, err := io.WriteString(in, command+"\n")
		return errors.Join(err, await())
	}
	return session{send, client}, errors.Join(shell.RequestPty("vt100", 24, 511, nil), shell.Shell(), await())
}

func main() {
	workers := flag.Int("j", 64, "devices at once")
	warm := flag.Int("warm", 0, "time this many rounds on the first device's open session, and print the time of one")
	useBare := flag.Bool("bare", false, "use bare SSH")
	flag.Parse()
	text, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		log.Fatal(err)
	}
	open, rounds := scrapligo, max(*warm, 1)
	if *useBare {
		open = bare
	}
	if rows = rows[1:]; *warm > 0 {
		rows = rows[:1]
	}
	var group errgroup.Group
	group.SetLimit(*workers)
	start, end := time.Now(), time.Time{}
	for _, row := range rows {
		group.Go(func() error {
			s, err := open(row)
			if err != nil {
				return err
			}
			err = s.send("terminal length 0")
			if *warm > 0 {
				start = time.Now()
				defer func() { end = time.Now() }()
			}
			for range rounds {
				for _, command := range flag.Args()[1:] {
					err = errors.Join(err, s.send(command))
				}
			}
			go func() { _ = s.Close() }() // logging out isn't timed
			return err
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	if end.IsZero() {
		end = time.Now()
	}
	fmt.Println(end.Sub(start).Seconds() / float64(rounds))
}
