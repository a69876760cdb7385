package terminal

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	"netx/internal/cliguard"
	"netx/internal/platform"
)

// A session is one login to a router. One goroutine uses it at a time, though any may close it.
type session struct {
	target    Target
	rules     *platform.Session
	pool      *Pool
	maxOutput int

	keys    io.Writer
	arrived chan []byte // closed when the router hangs up
	closed  chan struct{}
	close   func()

	screen screen
	prompt string
	usedAt time.Time
}

func newSession(t Target, pool *Pool, from io.Reader, to io.Writer, hangUp func()) *session {
	s := &session{target: t, rules: &t.Platform.Session, pool: pool, maxOutput: pool.options.MaxOutput, keys: to,
		arrived: make(chan []byte, 16), closed: make(chan struct{})}
	s.close = sync.OnceFunc(func() {
		close(s.closed)
		hangUp()
	})
	go s.receive(from)
	return s
}

func (s *session) receive(from io.Reader) {
	defer close(s.arrived)
	buf := make([]byte, 32<<10)
	for {
		n, err := from.Read(buf)
		if n > 0 {
			select {
			case s.arrived <- bytes.Clone(buf[:n]):
			case <-s.closed:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

func (s *session) send(keys string) error {
	if _, err := io.WriteString(s.keys, keys); err != nil {
		return errClosed
	}
	return nil
}

// within runs work, and closes the session if ctx ends or the time is up first, which also frees a blocked write.
func (s *session) within(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer context.AfterFunc(ctx, s.close)()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

var (
	askPassword = regexp.MustCompile(`(?i)^[\w@.' -]*(password|密码) ?(:|：)$`)
	enableError = regexp.MustCompile(`(?i)denied|fail|wrong|bad |invalid|incorrect|error|not set|unrecognized`)
	shellError  = regexp.MustCompile(`(?m)command not found|: not found$`)
)

// prepare takes a session from its first prompt to where commands can be typed.
func (s *session) prepare(ctx context.Context) error {
	if err := s.enable(ctx); err != nil {
		return err
	}
	for _, line := range s.rules.Setup {
		raw, _, err := s.typeLine(ctx, line, true)
		if err != nil {
			return err
		}
		if shellError.Match(raw) {
			return errForeign
		}
	}
	s.usedAt = time.Now()
	return nil
}

func (s *session) enable(ctx context.Context) error {
	enabled := func() bool { return s.rules.Enabled != "" && strings.HasSuffix(s.prompt, s.rules.Enabled) }
	if s.target.EnablePassword == "" || s.rules.Enable == "" || enabled() {
		return nil
	}
	s.screen.forget()
	if err := s.send(s.rules.Enable + "\n"); err != nil {
		return err
	}
	// Until the echo, a prompt may be an old one, and an Enter for it would be taken as the password.
	from := -1
	err := s.watch(ctx, func(int) (bool, error) { return s.echoed(s.rules.Enable, &from), nil })
	if err == nil {
		err = s.learnPrompt(ctx, from, askPassword)
	}
	if errors.Is(err, errAsked) {
		from = len(s.screen.text)
		if err = s.send(s.target.EnablePassword + "\n"); err == nil {
			err = s.learnPrompt(ctx, from, askPassword)
		}
	}
	if errors.Is(err, errAsked) || err == nil && !enabled() && (s.rules.Enabled != "" || enableError.Match(s.screen.text[from:])) {
		return enableFailed(s.target)
	}
	return err
}

const (
	// A session that was used this lately is taken to be alive; a firewall or a reboot may have cut an older one.
	freshFor   = 5 * time.Second
	aliveLimit = 3 * time.Second
)

// ready reports whether the session is still at its prompt.
func (s *session) ready(ctx context.Context) bool {
	for range cap(s.arrived) {
		select {
		case <-s.closed:
			return false
		case chunk, ok := <-s.arrived:
			if !ok {
				return false
			}
			s.screen.write(chunk)
			continue
		default:
		}
		break
	}
	if question.MatchString(s.screen.tail()) {
		return false
	}
	if s.atPrompt() && len(s.arrived) == 0 && time.Since(s.usedAt) < freshFor {
		return true
	}
	s.screen.forget()
	return s.within(ctx, aliveLimit, func(ctx context.Context) error {
		from := len(s.screen.text)
		if err := s.send("\n"); err != nil {
			return err
		}
		return s.watch(ctx, func(int) (bool, error) {
			e := s.ending(from, 1)
			return e.count == 1 && !e.configuring, nil
		})
	}) == nil
}

// run types one command. Unless the router got back to its prompt, it closes the session, so that the rest of the
// output can't be taken for the next command's.
func (s *session) run(ctx context.Context, cmd cliguard.Command, limit time.Duration) (out Output, finished bool) {
	return s.runWith(ctx, cmd, limit, clean)
}

// runWith is run with another way from what the router printed to masked text. That way must end in clean.
func (s *session) runWith(ctx context.Context, cmd cliguard.Command, limit time.Duration, mask func(Target, []byte) string) (out Output, finished bool) {
	read := s.exchange
	if cmd.IsHelp() {
		read = s.help
	}
	began := time.Now()
	var raw []byte
	err := s.within(ctx, limit, func(ctx context.Context) (err error) {
		raw, out.Sent, err = read(ctx, cmd.Line())
		return err
	})
	if errors.Is(err, errTooLarge) || errors.Is(err, errCrowded) {
		raw = raw[:bytes.LastIndexByte(raw[:min(len(raw), smallOutput)], '\n')+1]
	}
	out.Text = mask(s.target, raw)
	if err != nil {
		out.Err = s.commandFault(ctx, err, limit)
		s.close()
	} else if line := refusal(s.rules, out.Text); line != "" {
		out.Err = rejected(s.target, line)
	}
	s.screen.forget()
	s.usedAt = time.Now()
	out.Took = s.usedAt.Sub(began)
	return out, err == nil
}
