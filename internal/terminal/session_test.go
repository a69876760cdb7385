package terminal

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"netx/internal/cliguard"
	"netx/internal/platform/vendors"
	"netx/internal/redact"
	"netx/internal/sim"
)

func TestEveryPlatform(t *testing.T) {
	long := "show interface " + strings.Repeat("abcdefghij", 20)
	for _, p := range vendors.All {
		for name, quirks := range map[string]sim.Quirks{
			"plain":                {},
			"paged, byte by byte":  {DenyPagingOff: true, Chunk: 1},
			"paged, over Telnet":   {DenyPagingOff: true, Telnet: true},
			"keyboard-interactive": {KeyboardInteractive: true, Chunk: 7},
		} {
			t.Run(p.ID+"/"+name, func(t *testing.T) {
				t.Parallel()
				verb, table := p.Grammar.Verb, "  indented\n\n"+routes(22)+"x\n"+routes(22)+"\nshort"
				router, target := start(t, sim.Router{Platform: p.ID, Quirks: quirks, Outputs: map[string]string{
					verb + " route": table, verb + " clock": "", verb + " version": "version 1", verb + long[4:]: "long",
				}})
				out := run(t, newPool(t, Options{}), target, "show route", "show bogus", "show ?", "show clock", long, "show bogus ?", "show ver")
				wantText(t, out[0], table)
				wantCode(t, out[1].Err, "command_rejected")
				if out[1].Text == "" || out[2].Err != nil || strings.Count(out[2].Text, "\n") != 3 || !strings.HasPrefix(out[2].Text, "  clock") {
					t.Errorf("refusal %+v, help %+v", out[1], out[2])
				}
				wantText(t, out[3], "")
				wantText(t, out[4], "long")
				wantCode(t, out[5].Err, "command_rejected")
				wantText(t, out[6], "version 1")
				want := slices.Clone(p.Session.Setup)
				for _, cmd := range commands(t, target, "show route", "show bogus", "show ?", "show clock", long, "show bogus ?", "show ver") {
					want = append(want, cmd.Line())
				}
				if got := router.Received(); !slices.Equal(got, want) || router.Logins() != 1 {
					t.Errorf("%d logins, typed %q", router.Logins(), got)
				}
			})
		}
	}
}

func TestDemoAnswersEveryCommandAndLeaksNoSecret(t *testing.T) {
	t.Parallel()
	pool := newPool(t, Options{})
	for _, r := range sim.Demo() {
		_, target := start(t, r)
		for line, text := range r.Outputs {
			if !strings.HasPrefix(line, target.Platform.Grammar.Verb) { // SR OS shows its configuration under "admin"
				continue
			}
			cmd, err := cliguard.Check(target.Platform, line)
			if err != nil {
				t.Errorf("%s, %s: %v", r.Name, line, err)
				continue
			}
			out, err := pool.Run(t.Context(), target, []cliguard.Command{cmd}, patience)
			if err != nil {
				t.Fatal(err)
			}
			if refusal(&target.Platform.Session, text) == "" { // as FRR answers for a daemon that isn't running
				wantText(t, out[0], redact.Mask(target.Platform, text))
			}
			if strings.Contains(out[0].Text, "demo-Snmp") || strings.Contains(out[0].Text, "demo-Ospf") {
				t.Errorf("%s, %s shows a secret", r.Name, line)
			}
		}
	}
}

func TestPromptForms(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup
	for _, c := range []struct {
		platform, prompt string
		usable           bool
	}{
		{"cisco_ios", "r1.pop-2>", true},
		{"cisco_xr", "RP/0/RP0/CPU0:r1#", true},
		{"cisco_nxos", "r1(standby)# ", true},
		{"arista_eos", "r1(s1)#", true},
		{"juniper_junos", "\nops@r1> ", true},
		{"juniper_junos", "\n{primary:node0}\nops@r1> ", true},
		{"huawei_vrp", "HRP_M<r1>", true},
		{"huawei_vrp", "<核心 1>", true},
		{"nokia_sros", "\n[/]\nA:ops@r1# ", true},
		{"frr", "\x1b]0;title\a\x1b[?2004h\x1b[1;32mr1#\x1b[0m ", true},

		{"cisco_ios", "r1(config)#", false},
		{"cisco_ios", "<r1>", false},
		{"cisco_ios", "RP/0/RP0/CPU0:r1#", false},
		{"cisco_ios", "ops@r1> ", false},
		{"cisco_xr", "RP/0/RP0/CPU0:r1(config)#", false},
		{"frr", "root@r1:~# ", false},
		{"frr", "bash-5.2# ", false},
		{"frr", "$ ", false},
		{"arista_eos", "[ops@r1 ~]$ ", false},
		{"juniper_junos", "root@r1:RE:0% ", false},
		{"juniper_junos", "\n[edit]\nops@r1# ", false},
		{"huawei_vrp", "[~r1]", false},
		{"huawei_vrp", "r1#", false},
		{"nokia_sros", "A:r1>config# ", false},
		{"nokia_sros", "\n*[ex:/configure]\nA:ops@r1# ", false},
		{"nokia_sros", "\n(gl)[/]\nA:ops@r1# ", false},
	} {
		// Each waits in silence, so they all run at once, whatever -parallel is.
		all.Go(func() {
			router, target := start(t, sim.Router{Platform: c.platform, Quirks: sim.Quirks{Prompt: c.prompt}})
			out, err := newPool(t, Options{}).Run(context.Background(), target, commands(t, target, "show version"), patience)
			switch {
			case c.usable && err == nil:
				wantText(t, out[0], "version 1")
			case c.usable || err == nil || len(router.Received()) > 0:
				t.Errorf("%s at %q: %v, typed %q", c.platform, c.prompt, err, router.Received())
			default:
				wantCode(t, err, "platform_mismatch")
			}
		})
	}
	all.Wait()
}

func TestBannerAndPasswordChangeQuestion(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		platform string
		quirks   sim.Quirks
	}{
		{"huawei_vrp", sim.Quirks{PasswordChangeQuestion: true}},
		{"huawei_vrp", sim.Quirks{PasswordChangeQuestion: true, Telnet: true, Chunk: 1}},
		{"huawei_vrp", sim.Quirks{PasswordChangeQuestion: true, Banner: "<Keep out>\nAll use is logged.", Pause: 50 * time.Millisecond}},
		{"huawei_vrp", sim.Quirks{Banner: "Change now? [Y/N]: is what others ask\n<r2>", Pause: 50 * time.Millisecond}},
		{"cisco_ios", sim.Quirks{Banner: "#####\nWARNING#\nmail noc>\nr1#\nLast login: today", Pause: 300 * time.Millisecond}},
	} {
		router, target := start(t, sim.Router{Platform: c.platform, Quirks: c.quirks})
		wantText(t, run(t, newPool(t, Options{}), target, "show version")[0], "version 1")
		var want []string
		if c.quirks.PasswordChangeQuestion {
			want = []string{"N"}
		}
		if got := router.Received(); !slices.Equal(got[:len(got)-1], append(want, target.Platform.Session.Setup...)) {
			t.Errorf("%+v: typed %q", c.quirks, got)
		}
	}
}

func TestOtherQuestionsAreNeverAnswered(t *testing.T) {
	t.Parallel()
	pool := newPool(t, Options{})
	router, target := start(t, sim.Router{Quirks: sim.Quirks{PasswordChangeQuestion: true}})
	wantCode(t, try(t, pool, target), "unexpected_question")
	if got := router.Received(); len(got) > 0 {
		t.Errorf("typed %q", got)
	}
	router, target = start(t, sim.Router{Platform: "huawei_vrp", Quirks: sim.Quirks{Ask: "display device"}})
	out := run(t, pool, target, "show device", "show version")
	wantCode(t, out[0].Err, "unexpected_question")
	wantCode(t, out[1].Err, "not_sent")
	if got := router.Received(); got[len(got)-1] != "display device" {
		t.Errorf("typed %q", got)
	}
}

func TestPromptLikeLinesDoNotEndARead(t *testing.T) {
	t.Parallel()
	const text = "first\nr1#\nr2#\nr1#show clock\n% Invalid input detected at '^' marker.\nr1#\nlast"
	for _, quirks := range []sim.Quirks{{Chunk: 1}, {Pause: 20 * time.Millisecond}, {Pause: quiet + 50*time.Millisecond}} {
		_, target := start(t, sim.Router{Quirks: quirks, Outputs: map[string]string{"show history": text, "show version": "version 1"}})
		out := run(t, newPool(t, Options{}), target, "show history", "show version", "show version")
		wantText(t, out[0], text)
		wantText(t, out[1], "version 1")
		wantText(t, out[2], "version 1")
	}
}

func TestPromptAtTheEndOfALogStaysInIt(t *testing.T) {
	const text = "r1#\nMar  3 02:57:15.031: %LINK-3-UPDOWN: Interface Gi0/1, changed state to down"
	_, target := start(t, sim.Router{Outputs: map[string]string{"show logging": text}})
	wantText(t, run(t, newPool(t, Options{}), target, "show logging")[0], text)
}

// Two prompts in a row with a stall after each look just like an answered Enter, so the first read ends early.
func TestLateOutputIsNeverTheNextCommands(t *testing.T) {
	_, target := start(t, sim.Router{Quirks: sim.Quirks{Pause: 30 * time.Millisecond},
		Outputs: map[string]string{"show history": "r1#\nr1#\n" + routes(1000) + "r1#show clock\nlast", "show version": "version 1"}})
	wantText(t, run(t, newPool(t, Options{}), target, "show history", "show version")[1], "version 1")
}

func TestLogLinesAfterThePrompt(t *testing.T) {
	const log = "*Mar  3 02:57:15.031: %LINK-3-UPDOWN: Interface Gi0/1, changed state to down"
	t.Parallel()
	for _, chunk := range []int{0, 1} {
		_, target := start(t, sim.Router{Quirks: sim.Quirks{Log: log, Chunk: chunk},
			Outputs: map[string]string{"show logging": log + "\n" + log, "show version": "version 1"}})
		out := run(t, newPool(t, Options{}), target, "show logging", "show version")
		wantText(t, out[0], log+"\n"+log)
		wantText(t, out[1], "version 1")
	}
}

func TestEncodings(t *testing.T) {
	const text = "Description: 上联核心路由器"
	_, target := start(t, sim.Router{Platform: "huawei_vrp", Quirks: sim.Quirks{Encoding: "gbk", Chunk: 1},
		Outputs: map[string]string{"display interface": text}})
	pool := newPool(t, Options{})
	if out := run(t, pool, target, "show interface")[0]; out.Err != nil || !utf8.ValidString(out.Text) || !strings.Contains(out.Text, "\uFFFD") {
		t.Errorf("without an encoding: %+v", out)
	}
	for _, target.Encoding = range []string{"gb2312", "GBK", "gb18030"} {
		wantText(t, run(t, pool, target, "show interface")[0], text)
	}
	for name, want := range map[string]bool{"": true, "utf-8": true, "latin1": true, "utf-16": false, "iso-2022-kr": false, "klingon": false} {
		if KnownEncoding(name) != want {
			t.Errorf("KnownEncoding(%q) is not %v", name, want)
		}
	}
}

func TestEnable(t *testing.T) {
	for _, id := range []string{"cisco_ios", "arista_eos", "zte_zxros", "huawei_vrp"} {
		pool := newPool(t, Options{})
		router, target := start(t, sim.Router{Platform: id, EnablePassword: "enable-Pass-2"})
		router.SetOutput(commands(t, target, "show running-config")[0].Line(), "hostname r1")
		wantText(t, run(t, pool, target, "show running-config")[0], "hostname r1")
		target.EnablePassword = ""
		wantCode(t, run(t, pool, target, "show running-config")[0].Err, "command_rejected")
		target.EnablePassword = "wrong"
		wantCode(t, try(t, pool, target), "enable_failed")
		target.EnablePassword = "x\nreload"
		wantCode(t, try(t, pool, target), "login_unusable")
		if typed := strings.Join(router.Received(), "\n"); strings.Contains(typed, "Pass") || strings.Contains(typed, "wrong") {
			t.Errorf("a password was typed at the prompt: %q", typed)
		}
	}
}

func TestUnfinishedCommandKeepsItsTextAndStopsTheRest(t *testing.T) {
	t.Parallel()
	for code, quirks := range map[string]sim.Quirks{
		"read_timeout": {Hang: "show route"}, "session_closed": {Drop: "show route"}, "output_too_large": {Endless: "show route"},
	} {
		router, target := start(t, sim.Router{Quirks: quirks})
		router.SetOutput("show route", "so far "+password+"\nsnmp-server community hush RO")
		pool, limit := newPool(t, Options{MaxOutput: 100_000}), patience
		if quirks.Hang != "" {
			limit = time.Second
		}
		out, err := pool.Run(t.Context(), target, commands(t, target, "show route", "show version"), limit)
		if err != nil {
			t.Fatal(err)
		}
		wantCode(t, out[0].Err, code)
		wantCode(t, out[1].Err, "not_sent")
		if !strings.HasPrefix(out[0].Text, "so far "+redact.Mark) || strings.Contains(out[0].Text, "hush") || !out[0].Sent || out[1].Sent {
			t.Errorf("%s: %.100q, sent %v and %v", code, out[0].Text, out[0].Sent, out[1].Sent)
		}
		wantText(t, run(t, pool, target, "show version")[0], "version 1")
		if n := strings.Count(strings.Join(router.Received(), "\n"), "show route"); n != 1 {
			t.Errorf("%s: sent %d times", code, n)
		}
	}
}

func TestEndlessRoutersShareOneBudget(t *testing.T) {
	t.Parallel()
	pool := newPool(t, Options{MaxReading: 2 * smallOutput})
	_, target := start(t, sim.Router{Quirks: sim.Quirks{Endless: "show route"}})
	out := run(t, pool, target, "show route")[0]
	if wantCode(t, out.Err, "output_too_large"); !strings.Contains(out.Err.Error(), "at once") || len(out.Text) > smallOutput || pool.reading.Load() != 0 {
		t.Errorf("%v: kept %d bytes, and still counts %d", out.Err, len(out.Text), pool.reading.Load())
	}
}

func TestAPlainWordAsPasswordLeavesTextAlone(t *testing.T) {
	_, target := start(t, sim.Router{Password: "cisco", Outputs: map[string]string{"show version": "cisco ASR1001"}})
	wantText(t, run(t, newPool(t, Options{}), target, "show version")[0], "cisco ASR1001")
}

func BenchmarkWarmCommand(b *testing.B) {
	_, target := start(b, sim.Router{})
	pool := newPool(b, Options{})
	run(b, pool, target, "show version")
	for b.Loop() {
		wantText(b, run(b, pool, target, "show version")[0], "version 1")
	}
}

func BenchmarkRoutes(b *testing.B) {
	for name, n := range map[string]int{"100k": 100_000, "1M": 1_000_000} {
		b.Run(name, func(b *testing.B) {
			_, target := start(b, sim.Router{Outputs: map[string]string{"show ip route": routes(n)}})
			pool := newPool(b, Options{MaxOutput: 128 << 20})
			for b.Loop() {
				if out := run(b, pool, target, "show ip route")[0]; strings.Count(out.Text, "\n") != n-1 {
					b.Fatal(out.Err)
				}
			}
		})
	}
}
