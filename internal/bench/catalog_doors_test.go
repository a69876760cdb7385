//go:build linux

package bench

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"netx/internal/netxtest"
	"netx/tools"
)

// trial is an estate that is being served, with a way in through each door.
type trial struct {
	*estate
	server      *netxtest.Server
	mcp         *netxtest.Client
	browser     *http.Client
	random      *rand.Rand
	ios         string // a router that takes "show version"
	serial      int
	databaseURL string
	cutover     func() map[string]string // the names and ids of one, which its first use makes
}

// sample is what one call cost.
type sample struct {
	ms, cpuMS, peakMB float64
	bytes             int
}

func (t *trial) signIn() {
	jar, err := cookiejar.New(nil)
	must(t.b, err)
	t.browser = &http.Client{Jar: jar}
	response, err := t.browser.PostForm(strings.TrimSpace(t.Run("user", "link")), url.Values{"action": {"link"}})
	must(t.b, err)
	must(t.b, response.Body.Close())
}

// cpuMS reads a process's own clock, as clock_getcpuclockid(3) does.
func cpuMS(pid int) float64 {
	var clock unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &clock) // a server that has gone fails its call
	return float64(clock.Nano()) / 1e6
}

var highWater = regexp.MustCompile(`VmHWM:\s+(\d+)`)

// peakMB is the most that a process has held, or zero once it has ended.
func peakMB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if found := highWater.FindSubmatch(status); found != nil {
		kb, _ := strconv.ParseFloat(string(found[1]), 64)
		return kb / 1024
	}
	return 0
}

// served measures a request, which returns its answer.
func (t *trial) served(request func() (string, error)) (sample, error) {
	pid := t.server.PID
	must(t.b, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)) // starts the peak anew
	cpu, start := cpuMS(pid), time.Now()
	answer, err := request()
	return sample{1000 * time.Since(start).Seconds(), cpuMS(pid) - cpu, peakMB(pid), len(answer)}, err
}

func (t *trial) callTool(tool *tools.Tool, arguments string) (sample, error) {
	params := `{"name":"` + tool.Name + `","arguments":` + cmp.Or(arguments, "{}") + `}`
	if tool.Kind == tools.KindResource {
		uri := tool.URI
		for name, value := range gjson.Parse(arguments).Map() {
			uri = strings.ReplaceAll(uri, "{"+name+"}", value.Str)
		}
		params = `{"uri":"` + uri + `"}`
	}
	var response netxtest.Response
	s, _ := t.served(func() (string, error) { response = t.mcp.RPC(string(tool.Kind), params); return "", nil })
	result := response.Get("result")
	if !result.Exists() || result.Get("isError").Bool() {
		return s, errors.New(response.Body)
	}
	s.bytes = len(result.Get("content.0.text").Str + result.Get("contents.0.text").Str + result.Get("messages.0.content.text").Str)
	return s, nil
}

func (t *trial) openPage(address string) (sample, error) {
	return t.served(func() (string, error) {
		response, err := t.browser.Get(t.server.URL + address)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK || response.Request.URL.Path == "/login" {
			err = fmt.Errorf("%s at %s", response.Status, response.Request.URL)
		}
		return string(page), err
	})
}

// runCommands runs a use's commands, and measures the last.
func (t *trial) runCommands(line string) (s sample, err error) {
	for command := range strings.SplitSeq(line, " && ") {
		if s, err = t.runCommand(command); err != nil {
			break
		}
	}
	return s, err
}

// plus stands for a + that is no space.
const plus = "%2B"

func (e *estate) runCommand(command string) (s sample, err error) {
	command, input, _ := strings.Cut(command, " <")
	words := strings.Fields(command)
	for i := range words {
		words[i] = strings.NewReplacer("+", " ", plus, "+").Replace(words[i])
	}
	var out, complaints bytes.Buffer
	cmd := e.Command(words...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input+"\n"), &out, &complaints
	start := time.Now()
	must(e.b, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for { // the peak in a child's rusage is never below its parent's
		select {
		case <-time.After(2*time.Millisecond + time.Since(start)/50):
			s.peakMB = max(s.peakMB, peakMB(cmd.Process.Pid))
		case err := <-ended:
			s.ms, s.cpuMS, s.bytes = 1000*time.Since(start).Seconds(), 1000*(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds(), out.Len()
			if err != nil {
				err = fmt.Errorf("%w: %s%s", err, &complaints, &out)
			}
			return s, err
		}
	}
}
