package terminal

import (
	"context"
	"errors"
	"net"
	"regexp"
	"strings"
)

// Telnet's commands and options (RFC 854, 857, 858 and 1073).
const (
	telnetSE, telnetSB     = 240, 250
	telnetWill, telnetWont = 251, 252
	telnetDo, telnetDont   = 253, 254
	telnetIAC              = 255

	optionEcho, optionNoGoAhead, optionWindow = 1, 3, 31
)

// A telnet is a connection without Telnet's commands. It lets the router echo, tells it the window's size, and
// declines all else.
type telnet struct {
	conn     net.Conn
	command  byte // the command being read, or 0
	inSub    bool
	answered map[[2]byte]bool // answering a request twice can start a loop
}

func (t *telnet) Read(p []byte) (int, error) {
	n, err := t.conn.Read(p)
	kept := 0
	for _, c := range p[:n] {
		command := t.command
		t.command = 0
		switch {
		case command == 0 && c == telnetIAC, command == telnetIAC && telnetWill <= c && c <= telnetDont:
			t.command = c
		case command == telnetIAC && c != telnetIAC:
			t.inSub = c == telnetSB || t.inSub && c != telnetSE
		case command != 0 && command != telnetIAC:
			t.answer(command, c)
		case !t.inSub:
			p[kept] = c
			kept++
		}
	}
	return kept, err
}

func (t *telnet) answer(command, option byte) {
	if t.answered[[2]byte{command, option}] {
		return
	}
	t.answered[[2]byte{command, option}] = true
	var reply []byte
	switch {
	case command == telnetWill && (option == optionEcho || option == optionNoGoAhead):
		reply = []byte{telnetIAC, telnetDo, option}
	case command == telnetWill:
		reply = []byte{telnetIAC, telnetDont, option}
	case command == telnetDo && option == optionWindow:
		reply = []byte{telnetIAC, telnetWill, option,
			telnetIAC, telnetSB, option, width >> 8, telnetIAC, width & 0xff, 0, height, telnetIAC, telnetSE} // 0xff is doubled
	case command == telnetDo:
		reply = []byte{telnetIAC, telnetWont, option}
	default:
		return
	}
	_, _ = t.conn.Write(reply) // a broken connection shows at the next read
}

var telnetKeys = strings.NewReplacer("\n", "\r\n", "\xff", "\xff\xff")

func (t *telnet) Write(p []byte) (int, error) {
	if _, err := t.conn.Write([]byte(telnetKeys.Replace(string(p)))); err != nil {
		return 0, err
	}
	return len(p), nil
}

var (
	// The word before "login:" is a host's name, unless it is the "Last" of a banner.
	askUser  = regexp.MustCompile(`(?i)^(user ?name|user|(([^l\s]|l[^a]|la[^s]|las[^t]|last\S)\S* )?login) ?:$`)
	askLogin = regexp.MustCompile(askUser.String() + "|" + askPassword.String())
)

func (h hop) openTelnet(conn net.Conn) *session {
	t := &telnet{conn: conn, answered: map[[2]byte]bool{}}
	return newSession(h.target, h.pool, t, t, func() { conn.Close() })
}

// telnetLogin gives the user name and the password, if they are asked for, once each, and learns the prompt.
func (h hop) telnetLogin(ctx context.Context, s *session) error {
	answer := func(text string) error {
		from := len(s.screen.text)
		if err := s.send(text + "\n"); err != nil {
			return err
		}
		return s.learnPrompt(ctx, from, askLogin)
	}
	err := s.learnPrompt(ctx, 0, askLogin)
	if errors.Is(err, errAsked) && askUser.MatchString(s.screen.tail()) {
		err = answer(h.target.Username)
	}
	if !errors.Is(err, errAsked) {
		return err
	}
	if !askPassword.MatchString(s.screen.tail()) {
		return h.refused()
	}
	attempt, err := h.enter(ctx)
	if err != nil {
		return err
	}
	switch err = answer(h.target.Password); {
	case err == nil, errors.Is(err, errForeign):
		attempt.end(accepted)
	case ctx.Err() == nil && (errors.Is(err, errAsked) || errors.Is(err, errClosed)):
		attempt.end(refused)
		return h.refused()
	default:
		attempt.end(unknown)
	}
	return err
}
