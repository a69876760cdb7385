package terminal

import (
	"cmp"
	"context"
	"errors"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/crypto/ssh"

	"netx/internal/fault"
)

// A handshake is one SSH login.
type handshake struct {
	hop
	signer      ssh.Signer
	password    bool // there is one to send
	attempt     *attempt
	triedKey    bool
	triedSecret bool
	stopped     error // why netx itself broke off
	refusal     bool
}

// shake logs in over conn, which it closes on failure.
func (h hop) shake(ctx context.Context, conn net.Conn) (*ssh.Client, HostKey, error) {
	s := &handshake{hop: h}
	if err := s.readKey(); err != nil {
		conn.Close()
		return nil, HostKey{}, err
	}
	limited, cancel := context.WithTimeout(ctx, h.pool.options.ConnectTimeout)
	defer cancel()
	defer context.AfterFunc(limited, func() { conn.Close() })()

	config := h.algorithms(ctx)
	config.User = h.login().Username
	// The key is judged on the handshake's goroutine, which may outlive a failed login, so it shares nothing unguarded.
	var judged atomic.Pointer[judgement]
	config.HostKeyCallback = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		j := &judgement{key: HostKey{key.Type(), ssh.FingerprintSHA256(key)}}
		j.err = h.pool.options.CheckHostKey(ctx, h.target, h.jump, j.key)
		judged.Store(j)
		return j.err
	}
	config.AuthCallback = func(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
		method, err := s.next(limited, state.AllowedMethods)
		s.stopped = cmp.Or(s.stopped, err)
		return method, err
	}
	c, channels, requests, err := ssh.NewClientConn(conn, h.address(), config)
	if s.attempt != nil {
		s.attempt.end(s.verdict(limited, err))
	}
	j := judged.Load()
	if err == nil {
		return ssh.NewClient(c, channels, requests), j.key, nil
	}
	conn.Close()
	if j != nil && j.err != nil {
		return nil, HostKey{}, distrusted{j.err}
	}
	return nil, HostKey{}, s.explain(ctx, limited, err)
}

type judgement struct {
	key HostKey
	err error
}

// distrusted holds an error of Options.CheckHostKey on its way to the caller.
type distrusted struct{ error }

func (s *handshake) readKey() (err error) {
	l := s.login()
	s.password = l.Password != "" || len(l.PrivateKey) == 0
	if len(l.PrivateKey) == 0 {
		return nil
	}
	s.signer, err = ssh.ParsePrivateKey(l.PrivateKey)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		s.password = false // a passphrase is not for the router to see
		s.signer, err = ssh.ParsePrivateKeyWithPassphrase(l.PrivateKey, []byte(l.Password))
	}
	if err != nil {
		return fault.Invalid("private_key_unusable", "The private key for %s can't be read: %v", s.name(), err).
			Hint("Give an OpenSSH or PEM private key, with its passphrase as the password if it has one.")
	}
	return nil
}

// next picks the next way to log in. The password is sent once, by one method.
func (s *handshake) next(ctx context.Context, allowed []string) (method ssh.AuthMethod, err error) {
	canSend := s.password && !s.triedSecret
	switch {
	case s.stopped != nil:
		return nil, s.stopped
	case s.signer != nil && !s.triedKey && slices.Contains(allowed, "publickey"):
		s.triedKey, method = true, ssh.PublicKeys(s.signer)
	case canSend && slices.Contains(allowed, "password"):
		s.triedSecret, method = true, ssh.Password(s.login().Password)
	case canSend && slices.Contains(allowed, "keyboard-interactive"):
		s.triedSecret, method = true, ssh.KeyboardInteractive(s.answerer())
	case s.attempt == nil:
		return nil, fault.Failed("auth_failed", "%s takes only these ways to log in: %q", s.name(), shorten(strings.Join(allowed, ", "))).
			Hint("Give the device a password or a key to match.")
	default:
		s.refusal = true
		return nil, s.refused()
	}
	if s.attempt == nil {
		s.attempt, err = s.enter(ctx)
	}
	return method, err
}

var (
	wantsPassword = regexp.MustCompile(`(?i)pass(word|code)|密码|口令`)
	wantsChange   = regexp.MustCompile(`(?i)\b(new|old|current) |新密码`)
)

func (s *handshake) answerer() ssh.KeyboardInteractiveChallenge {
	sent := false
	return func(_, _ string, questions []string, _ []bool) ([]string, error) {
		answers := make([]string, len(questions))
		for i, q := range questions {
			switch q = strings.TrimSpace(q); {
			case askUser.MatchString(q):
				answers[i] = s.login().Username
			case !wantsPassword.MatchString(q) || wantsChange.MatchString(q):
				s.stopped = asked(s.target, q)
			case sent:
				s.refusal, s.stopped = true, s.refused()
			default:
				sent, answers[i] = true, s.login().Password
			}
		}
		if s.stopped != nil {
			return nil, s.stopped
		}
		return answers, nil
	}
}

func (s *handshake) verdict(limited context.Context, err error) verdict {
	switch {
	case err == nil:
		return accepted
	case s.refusal, s.stopped == nil && limited.Err() == nil: // some routers refuse by hanging up
		return refused
	}
	return unknown
}

func (s *handshake) explain(ctx, limited context.Context, err error) error {
	if f, ok := errors.AsType[*fault.Error](s.stopped); ok {
		return f
	}
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		draft := fault.Failed("ssh_algorithm_mismatch", "The SSH algorithms of netx and %s do not match. For %s it offers only %q.",
			s.name(), mismatch.What, shorten(strings.Join(mismatch.RequestedAlgorithms, ", ")))
		if s.target.LegacySSH {
			return draft.Hint("Turn on a newer algorithm on the device.")
		}
		return draft.Hint("Allow older algorithms for this device with `netx device set %s --legacy-ssh`.", s.target.Name)
	}
	if s.attempt != nil && limited.Err() == nil {
		return fault.Failed("auth_failed", "%s hung up on the login of user %q.", s.name(), s.login().Username).
			Hint("Check the user name, password or key, and that the device has a free line.")
	}
	return s.unreachable(ctx, limited, err)
}

func (h hop) algorithms(ctx context.Context) *ssh.ClientConfig {
	a := ssh.SupportedAlgorithms()
	a.HostKeys = append(a.HostKeys, ssh.KeyAlgoRSA) // all that many routers in service have
	if h.target.LegacySSH {
		old := ssh.InsecureAlgorithms()
		a.KeyExchanges = append(a.KeyExchanges, old.KeyExchanges...)
		a.Ciphers = append(a.Ciphers, old.Ciphers...)
		a.MACs = append(a.MACs, old.MACs...)
		a.HostKeys = append(a.HostKeys, old.HostKeys...)
	}
	// A certificate's fingerprint changes at each renewal, so ask for plain keys.
	a.HostKeys = slices.DeleteFunc(a.HostKeys, func(name string) bool { return strings.Contains(name, "-cert") })
	if lookUp := h.pool.options.KnownKeyType; lookUp != nil {
		known := lookUp(ctx, h.target, h.jump)
		rank := func(name string) int {
			if name == known || known == ssh.KeyAlgoRSA && strings.HasPrefix(name, "rsa-sha2-") {
				return 0
			}
			return 1
		}
		slices.SortStableFunc(a.HostKeys, func(x, y string) int { return rank(x) - rank(y) })
	}
	return &ssh.ClientConfig{
		Config:            ssh.Config{KeyExchanges: a.KeyExchanges, Ciphers: a.Ciphers, MACs: a.MACs},
		HostKeyAlgorithms: a.HostKeys,
	}
}

// openSSH logs in over conn and starts a terminal.
func (h hop) openSSH(ctx context.Context, conn net.Conn) (*session, error) {
	client, _, err := h.shake(ctx, conn)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, h.pool.options.ConnectTimeout)
	defer cancel()
	defer context.AfterFunc(limited, func() { client.Close() })()
	s, err := h.shell(client)
	if err != nil {
		client.Close()
		return nil, h.unreachable(ctx, limited, err)
	}
	return s, nil
}

func (h hop) shell(client *ssh.Client) (*session, error) {
	shell, err := client.NewSession()
	if err != nil {
		return nil, err
	}
	to, _ := shell.StdinPipe() // these fail only once the shell has started
	from, _ := shell.StdoutPipe()
	if err := shell.RequestPty("vt100", height, width, nil); err != nil {
		return nil, err
	}
	if err := shell.Shell(); err != nil {
		return nil, err
	}
	return newSession(h.target, h.pool, from, to, func() { client.Close() }), nil
}
