package netxtest

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Server is a running `netx serve`.
type Server struct {
	URL   string // where it listens, such as http://127.0.0.1:40123
	Token string // the bootstrap token
	PID   int

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
	ended  bool // on purpose

	mu     sync.Mutex
	output bytes.Buffer
}

var (
	trouble   = regexp.MustCompile(`level=(WARN|ERROR).*`)
	listening = regexp.MustCompile(`msg=listening url=(\S+)`)
	tokenFile = regexp.MustCompile(`Bearer \$\(cat '(.*)'\)`)
)

// Serve starts a server on a free port, unless flags give --listen. It is stopped when the test ends.
func (n *Install) Serve(flags ...string) *Server {
	n.t.Helper()
	s := &Server{t: n.t, cmd: n.Command(append([]string{"serve"}, flags...)...), exited: make(chan struct{})}
	s.cmd.Env = append([]string{"NETX_LISTEN=127.0.0.1:0"}, s.cmd.Env...)
	s.cmd.Stdout, s.cmd.Stderr = s, s
	if err := s.cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	s.PID = s.cmd.Process.Pid
	go func() { _ = s.cmd.Wait(); close(s.exited) }()
	n.t.Cleanup(s.Stop)
	Eventually(n.t, "the server to start", func() bool {
		select {
		case <-s.exited:
			n.t.FailNow() // Stop says why
		default:
		}
		return tokenFile.MatchString(s.Output())
	})
	token, err := os.ReadFile(tokenFile.FindStringSubmatch(s.Output())[1])
	if err != nil {
		n.t.Fatal(err)
	}
	s.URL, s.Token = listening.FindStringSubmatch(s.Output())[1], strings.TrimSpace(string(token))
	return s
}

func (s *Server) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.Write(text)
}

// Output is all that the server has printed and logged.
func (s *Server) Output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.String()
}

// Address is the value of --listen that starts another server in this one's place.
func (s *Server) Address() string { return s.URL[strings.LastIndexByte(s.URL, '/')+1:] }

// Stop stops the server as an init system would, and fails the test unless it ends cleanly.
func (s *Server) Stop() {
	if !s.end(syscall.SIGTERM) {
		return
	}
	output := s.Output()
	if !s.cmd.ProcessState.Success() {
		s.t.Errorf("the server ended with %v:\n%s", s.cmd.ProcessState, output[max(len(output)-8000, 0):])
	} else if s.t.Failed() {
		for _, line := range trouble.FindAllString(output, 20) {
			s.t.Log(line)
		}
	}
}

// Kill ends the server with no warning.
func (s *Server) Kill() { s.end(os.Kill) }

func (s *Server) end(signal os.Signal) bool {
	if s.ended {
		return false
	}
	s.ended = true
	_ = s.cmd.Process.Signal(signal) // it may be gone already
	<-s.exited
	return true
}

// Metric scrapes one metric that has no labels.
func (s *Server) Metric(name string) float64 {
	s.t.Helper()
	found := regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindStringSubmatch(s.Client("/metrics", s.Token).Send(http.MethodGet, "").Body)
	if found == nil {
		s.t.Fatalf("there is no metric %s", name)
	}
	value, err := strconv.ParseFloat(found[1], 64)
	if err != nil {
		s.t.Fatal(err)
	}
	return value
}
