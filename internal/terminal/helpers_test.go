package terminal

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"netx/internal/cliguard"
	"netx/internal/fault"
	"netx/internal/platform/vendors"
	"netx/internal/sim"
)

const (
	password = "right-Pass-1"
	patience = 20 * time.Second
)

func trustAll(context.Context, Target, bool, HostKey) error { return nil }

func newPool(t testing.TB, o Options) *Pool {
	if o.CheckHostKey == nil {
		o.CheckHostKey = trustAll
	}
	p := NewPool(o)
	t.Cleanup(p.Close)
	return p
}

// start runs a router, by default an IOS router named r1, and returns the target that fits it.
func start(t testing.TB, r sim.Router) (*sim.Running, Target) {
	t.Helper()
	r.Name, r.Platform = cmp.Or(r.Name, "r1"), cmp.Or(r.Platform, "cisco_ios")
	r.Username, r.Password = cmp.Or(r.Username, "ops"), cmp.Or(r.Password, password)
	running, err := sim.Start(r)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Close)
	p := vendors.ByID(r.Platform)
	if r.Outputs == nil {
		running.SetOutput(p.Grammar.Verb+" version", "version 1")
	}
	return running, Target{Name: r.Name, Platform: p, Telnet: r.Quirks.Telnet, EnablePassword: r.EnablePassword,
		Login: Login{Host: running.Host, Port: running.Port, Username: r.Username, Password: r.Password}}
}

// commands checks lines for the target, with "show" turned into its platform's verb.
func commands(t testing.TB, target Target, lines ...string) (cmds []cliguard.Command) {
	t.Helper()
	for _, line := range lines {
		cmd, err := cliguard.Check(target.Platform, strings.Replace(line, "show", target.Platform.Grammar.Verb, 1))
		if err != nil {
			t.Fatal(err)
		}
		cmds = append(cmds, cmd)
	}
	return cmds
}

func run(t testing.TB, p *Pool, target Target, lines ...string) []Output {
	t.Helper()
	outputs, err := p.Run(t.Context(), target, commands(t, target, lines...), patience)
	if err != nil {
		t.Fatal(err)
	}
	return outputs
}

func try(t testing.TB, p *Pool, target Target) error {
	outputs, err := p.Run(t.Context(), target, commands(t, target, "show version"), patience)
	if err != nil {
		return err
	}
	return outputs[0].Err
}

func wantText(t testing.TB, got Output, want string) {
	t.Helper()
	text := got.Text
	if strings.HasPrefix(text, "Tue Mar  3 ") { // IOS XR's time stamp
		_, text, _ = strings.Cut(text, "\n")
	}
	if got.Err != nil || !got.Sent || text != strings.TrimRight(want, "\n") {
		t.Errorf("got error %v, sent %v, text\n%q\nwant\n%q", got.Err, got.Sent, text, want)
	}
}

func wantCode(t testing.TB, err error, code string) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Errorf("got %v, want %s", err, code)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("never: %s", what)
		}
	}
}

func routes(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "B    10.%d.%d.%d/32 [200/0] via 192.0.2.1, 6w0d, GigabitEthernet0/1\n", i>>16, i>>8&255, i&255)
	}
	return b.String()
}
