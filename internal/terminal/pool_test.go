package terminal

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"netx/internal/fault"
	"netx/internal/sim"
)

func TestCallersShareOneSessionAndGetTheirOwnOutput(t *testing.T) {
	router, target := start(t, sim.Router{})
	pool := newPool(t, Options{})
	var all sync.WaitGroup
	for i := range 20 {
		line := fmt.Sprint("show vlan ", i)
		router.SetOutput(line, "vlan"+line)
		all.Go(func() { wantText(t, run(t, pool, target, line)[0], "vlan"+line) })
	}
	all.Wait()
	if router.Logins() != 1 {
		t.Errorf("%d logins", router.Logins())
	}
	if prompt, err := pool.Test(t.Context(), target, true); prompt != "r1#" || err != nil || router.Logins() != 2 {
		t.Errorf("Test gives %q, %v after %d logins", prompt, err, router.Logins())
	}
	target.Password = "changed"
	wantCode(t, try(t, pool, target), "auth_failed")
	eventually(t, "the old session closes", func() bool { return router.Connections() == 0 })
}

func TestQueuedAndRunningCallsEndWithTheirContext(t *testing.T) {
	router, target := start(t, sim.Router{Quirks: sim.Quirks{Hang: "show version"}})
	pool := newPool(t, Options{})
	first := make(chan error)
	go func() { first <- try(t, pool, target) }()
	eventually(t, "the command arrives", func() bool { return len(router.Received()) == 3 })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := pool.Run(ctx, target, commands(t, target, "show clock"), patience)
	wantCode(t, err, "timeout")
	pool.Close()
	wantCode(t, <-first, "cancelled")
	eventually(t, "the session closes", func() bool { return router.Connections() == 0 })
}

func TestIdleSessionClosesAndDeadOneReopens(t *testing.T) {
	router, target := start(t, sim.Router{})
	run(t, newPool(t, Options{IdleTimeout: 20 * time.Millisecond}), target, "show version")
	eventually(t, "the idle session closes", func() bool { return router.Connections() == 0 })

	pool := newPool(t, Options{})
	run(t, pool, target, "show version")
	pool.slots["r1"].usedAt = time.Time{}
	wantText(t, run(t, pool, target, "show version")[0], "version 1")
	router.HangUp()
	wantText(t, run(t, pool, target, "show version")[0], "version 1")
	if router.Logins() != 3 {
		t.Errorf("%d logins", router.Logins())
	}
}

// silent listens and never answers.
func silent(t *testing.T) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l.Addr().(*net.TCPAddr).Port
}

func TestConnectFaults(t *testing.T) {
	t.Parallel()
	pool := newPool(t, Options{})
	router, target := start(t, sim.Router{Quirks: sim.Quirks{LegacyKex: true}})
	err := try(t, pool, target)
	wantCode(t, err, "ssh_algorithm_mismatch")
	if hint := fault.From(err).Next.String(); !strings.Contains(hint, "netx device set r1 --legacy-ssh") {
		t.Errorf("hint %q", hint)
	}
	target.LegacySSH = true
	wantText(t, run(t, pool, target, "show version")[0], "version 1")
	router.Close()
	wantCode(t, try(t, pool, target), "connect_failed")
	target.Port = silent(t)
	wantCode(t, try(t, newPool(t, Options{ConnectTimeout: 50 * time.Millisecond}), target), "connect_timeout")
}

func newKey(t *testing.T, passphrase string) (private []byte, signer ssh.Signer) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase))
	}
	if err != nil {
		t.Fatal(err)
	}
	if signer, err = ssh.NewSignerFromKey(key); err != nil {
		t.Fatal(err)
	}
	return pem.EncodeToMemory(block), signer
}

func TestHostKeys(t *testing.T) {
	router, target := start(t, sim.Router{})
	var known HostKey
	changed := errors.New("changed")
	pool := newPool(t, Options{
		CheckHostKey: func(_ context.Context, _ Target, _ bool, key HostKey) error {
			if known.Type != "" && key != known {
				return changed
			}
			known = key
			return nil
		},
		KnownKeyType: func(context.Context, Target, bool) string { return known.Type },
	})
	run(t, pool, target, "show version")
	_, preferred := newKey(t, "")
	router.AddHostKey(preferred)
	if _, err := pool.Test(t.Context(), target, true); err != nil {
		t.Errorf("with a second key: %v", err)
	}
	router.RotateHostKey()
	if err := try(t, pool, target); !errors.Is(err, changed) || router.Attempts() != 2 {
		t.Errorf("%v after %d passwords", err, router.Attempts())
	}
}

func TestKeyLogin(t *testing.T) {
	t.Parallel()
	private, signer := newKey(t, "phrase")
	router, target := start(t, sim.Router{AuthorizedKey: ssh.MarshalAuthorizedKey(signer.PublicKey())})
	pool := newPool(t, Options{})
	target.PrivateKey, target.Password = private, "phrase"
	wantText(t, run(t, pool, target, "show version")[0], "version 1")
	other, stranger := start(t, sim.Router{Name: "r2"})
	stranger.PrivateKey, stranger.Password = private, "phrase"
	wantCode(t, try(t, pool, stranger), "auth_failed")
	if router.Attempts()+other.Attempts() > 0 {
		t.Error("the passphrase was sent")
	}
	target.PrivateKey = []byte("no key")
	wantCode(t, try(t, pool, target), "private_key_unusable")
}

func fleet(t testing.TB, n int, describe func(i int) sim.Router) (routers []*sim.Running, targets []Target) {
	for i := range n {
		r := describe(i)
		r.Name = fmt.Sprint("r", i)
		router, target := start(t, r)
		target.Password = password
		routers, targets = append(routers, router), append(targets, target)
	}
	return routers, targets
}

// tryAll dials all at once and counts the outcomes by code.
func tryAll(t testing.TB, pool *Pool, targets []Target) map[string]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	codes := map[string]int{}
	for _, target := range targets {
		all.Go(func() {
			code := "ok"
			if err := try(t, pool, target); err != nil {
				code = fault.From(err).Code
			}
			mu.Lock()
			defer mu.Unlock()
			codes[code]++
		})
	}
	all.Wait()
	return codes
}

func attempts(routers []*sim.Running) (n int) {
	for _, r := range routers {
		n += r.Attempts()
	}
	return n
}

func TestWrongPasswordIsTriedThreeTimesOnAFleet(t *testing.T) {
	routers, targets := fleet(t, 200, func(i int) sim.Router {
		return sim.Router{Password: "other", Quirks: sim.Quirks{Telnet: i%3 == 1, KeyboardInteractive: i%3 == 2, LoginDelay: 150 * time.Millisecond}}
	})
	pool := newPool(t, Options{})
	if codes := tryAll(t, pool, targets); codes["auth_failed"] != 3 || codes["auth_suspended"] != 197 || attempts(routers) != 3 {
		t.Fatalf("%v after %d attempts", codes, attempts(routers))
	}
	routers[0].SetPassword(password)
	routers[1].SetPassword(password)
	wantCode(t, try(t, pool, targets[1]), "auth_suspended")
	if _, err := pool.Test(t.Context(), targets[0], true); err != nil {
		t.Fatal(err)
	}
	wantText(t, run(t, pool, targets[1], "show version")[0], "version 1")
}

func TestOddAndDeadDevicesDoNotLockOutTheFleet(t *testing.T) {
	routers, targets := fleet(t, 40, func(i int) sim.Router {
		if i >= 35 {
			return sim.Router{Password: "other", Quirks: sim.Quirks{LoginDelay: 400 * time.Millisecond}}
		}
		return sim.Router{}
	})
	pool := newPool(t, Options{})
	var dead sync.WaitGroup
	for i := range 5 {
		target := targets[0]
		target.Name, target.Port = fmt.Sprint("dead", i), silent(t)
		dead.Go(func() { wantCode(t, try(t, pool, target), "cancelled") })
	}
	if codes := tryAll(t, pool, targets[:5]); codes["ok"] != 5 {
		t.Errorf("beside dead devices: %v", codes)
	}
	// Even when the odd devices refuse in a row, those where the password has worked are let in, and reopen the gate.
	tryAll(t, pool, targets[35:])
	wantCode(t, try(t, pool, targets[5]), "auth_suspended")
	routers[0].HangUp()
	wantText(t, run(t, pool, targets[0], "show version")[0], "version 1")
	if codes := tryAll(t, pool, targets); codes["ok"] != 35 {
		t.Errorf("the whole fleet: %v", codes)
	}
	pool.Close()
	dead.Wait()
}

func TestPasswordChangedCentrallyIsSuspendedToo(t *testing.T) {
	routers, targets := fleet(t, 20, func(int) sim.Router { return sim.Router{} })
	pool := newPool(t, Options{})
	tryAll(t, pool, targets)
	for _, r := range routers {
		r.SetPassword("rotated")
		r.HangUp()
	}
	pool.gate(targets[0].Login).provenAt = time.Time{}
	if codes := tryAll(t, pool, targets); attempts(routers) != 20+3 {
		t.Errorf("%v after %d attempts", codes, attempts(routers))
	}
}

func TestJumpHost(t *testing.T) {
	jump, via := start(t, sim.Router{Name: "jump", Password: "jump-Pass-3", Quirks: sim.Quirks{Jump: true}})
	routers, targets := fleet(t, 10, func(i int) sim.Router { return sim.Router{Quirks: sim.Quirks{Telnet: i%2 == 0}} })
	for i := range targets {
		targets[i].Jump = &via.Login
	}
	distrust := &fault.Error{Code: "host_key_changed"}
	pool := newPool(t, Options{CheckHostKey: func(_ context.Context, t Target, jump bool, _ HostKey) error {
		if jump && t.Name == "wary" {
			return distrust
		}
		return nil
	}})
	for round := 1; round <= 2; round++ {
		jump.HangUp()
		if codes := tryAll(t, pool, targets); codes["ok"] != 10 || jump.Logins() != round {
			t.Errorf("%v after %d logins to the jump host", codes, jump.Logins())
		}
	}
	wary := targets[1]
	wary.Name = "wary"
	wantCode(t, try(t, pool, wary), "host_key_changed")
	routers[1].Close()
	targets[1].Name = "closed"
	wantCode(t, try(t, pool, targets[1]), "connect_failed")
	wrong, noForwarding := via.Login, targets[3].Login
	wrong.Password = "wrong"
	for _, targets[5].Jump = range []*Login{&wrong, &noForwarding} {
		wantCode(t, try(t, pool, targets[5]), "jump_failed")
	}
	pool.Close()
	eventually(t, "the jump connection closes", func() bool { return jump.Connections() == 0 })
}

func BenchmarkFleet(b *testing.B) {
	_, targets := fleet(b, 200, func(int) sim.Router { return sim.Router{Quirks: sim.Quirks{Delay: 50 * time.Millisecond}} })
	for b.Loop() {
		pool := newPool(b, Options{})
		var all sync.WaitGroup
		for _, target := range targets {
			all.Go(func() {
				wantText(b, run(b, pool, target, "show version", "show version", "show version")[2], "version 1")
			})
		}
		all.Wait()
		pool.Close()
	}
}
