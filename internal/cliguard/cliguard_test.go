package cliguard_test

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"netx/i18n"
	"netx/internal/cliguard"
	"netx/internal/fault"
	"netx/internal/platform"
	"netx/internal/platform/vendors"
)

type row struct {
	Platform, Command, Why string
	Allow                  bool
}

func table(t testing.TB) []row {
	text, err := os.ReadFile("testdata/guard.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var rows []row
	for line := range bytes.Lines(text) {
		var r row
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, r)
	}
	return rows
}

func allowed(t testing.TB, id, text string) cliguard.Command {
	t.Helper()
	c, err := cliguard.Check(vendors.ByID(id), text)
	if err != nil {
		t.Fatalf("%s: %q: %v", id, text, err)
	}
	return c
}

func TestPolicyTable(t *testing.T) {
	for _, r := range table(t) {
		if _, err := cliguard.Check(vendors.ByID(r.Platform), r.Command); (err == nil) != r.Allow {
			t.Errorf("%s: %q (%s): got %v", r.Platform, r.Command, r.Why, err)
		}
	}
}

// An empty line means that the command is sent as written.
var sentRows = []struct{ platform, text, line string }{
	{"ios", "  SH   ip  int br ", "show ip int br"},
	{"ios", "sh run | s bgp", "show run"},
	{"ios", "sh run|i a|redirect flash:x", "show run"},
	{"ios", "show run | include AT&T", "show run"},
	{"ios", `show ip bgp | include \*> 10.0`, "show ip bgp"},
	{"ios", "show ip bgp regexp _(65001|65002)_", ""},
	{"ios", "show ip bgp regexp _65001$|_65002$ | i 10.0", "show ip bgp regexp _65001$|_65002$"},
	{"ios", "show file systems", ""},
	{"ios", "show diag", ""},
	{"ios", "show snmp", ""},
	{"ios", "show snmp contact", ""},
	{"ios", "show crypto key mypubkey rsa", ""},
	{"ios", "show ip route vrf clear", ""},
	{"ios", "sh ?", "show ?"},
	{"ios", "show version | ?", ""},
	{"ios", "show run | i secret ?", "show run | include ?"},
	{"xr", "show running-config snmp-server", ""},
	{"nxos", "sh int br | json | grep -i eth | no-more", "show int br | json"},
	{"nxos", "show running-config section bgp", "show running-config"},
	{"nxos", "show running-config security all", ""},
	{"eos", "sh run all s bgp|ospf | i neighbor", "show run all"},
	{"junos", "sh conf | m bgp | d s", "show conf | display set"},
	{"junos", "show configuration | display inh no-c | display set", "show configuration | display inheritance no-comments | display set"},
	{"junos", `show route aspath-regex ".* (65001|65002)  .*" terse`, ""},
	{"junos", "show configuration snmp", ""},
	{"junos", "show configuration security", ""},
	{"junos", "show configuration policy-options community BLUE", ""},
	{"junos", "show lldp neighbors interface ge-0/0/1", ""},
	{"junos", "show fi filter X", ""},
	{"huawei_vrp", "dis log", "display log"},
	{"hp_comware", "display diagnostic result slot 1", ""},
	{"zte_zxros", "show interface | include BW|MTU | one", "show interface | one-line"},
	{"nokia_sros", "show fil ip 10", ""},

	// The router applies an include only to a whole route, ARP or MAC table, and only of a plain word.
	{"ios", "sh ip ro | i 10.1.0.0/16 | e ospf", "show ip ro | include 10.1.0.0/16"},
	{"junos", "show arp no-resolve | m 00:11:22", "show arp no-resolve | match 00:11:22"},
	{"ios", "show ip route vrf TYPO | include 10.1", "show ip route vrf TYPO"},
	{"ios", "show ip route | include a|b", "show ip route"},
	{"ios", "show ip route | include a_b", "show ip route"},
	{"ios", "show ip route | exclude 10.1", "show ip route"},
	{"ios", "show ip route | begin Gateway | include 10.1", "show ip route"},
	{"nxos", "show ip route | include 10.1 next 2", "show ip route"},
	{"nxos", "show ip route | include ne", "show ip route"},
	{"nxos", "show ip route | last 5 | include via", "show ip route"},
	{"nxos", "show ip route | json | include via", "show ip route | json"},
}

func TestWhatIsSent(t *testing.T) {
	for _, r := range sentRows {
		want := r.line
		if want == "" {
			want = r.text
		}
		c, err := cliguard.Check(byName(r.platform), r.text)
		if err != nil || c.Line() != want {
			t.Errorf("%s: %q sends %q, %v; want %q", r.platform, r.text, c.Line(), err, want)
		}
	}
}

func byName(name string) *platform.Platform {
	i := slices.IndexFunc(vendors.All, func(p *platform.Platform) bool { return p.ID == name || strings.HasSuffix(p.ID, "_"+name) })
	return vendors.All[i]
}

var refusedRows = map[string][][2]string{
	"empty_command":    {{"ios", " \n"}},
	"command_too_long": {{"ios", "show " + strings.Repeat("a", 1<<16)}, {"ios", "sh " + strings.Repeat("a", 497)}},
	"command_not_allowed_prefix": {
		{"ios", "s version"}, {"ios", "display version"}, {"vrp", "show version"}, {"vrp", "di version"},
		{"sros", "show"}, {"ios", "show | include a"}, {"ios", strings.Repeat("x", 400)},
	},
	"command_chars_not_allowed": {
		{"ios", "show version\n"}, {"ios", "show ip?"}, {"ios", "show \xff"}, {"eos", `show version \`},
		{"nxos", `show vrf "a ; reload"`}, {"nxos", "show version | include a;reload"}, {"eos", "show version | include a>b"},
		{"ios", "show version | include a > flash:x"}, {"frr", "show ip route ${HOME}"},
	},
	"command_pipe_not_allowed": {
		{"ios", "show version |"}, {"ios", "show version | include"}, {"ios", "show version | include (a"},
		{"ios", `show version | include (a)\1`}, {"ios", "show version | include (.*a){900}"},
		{"ios", "show version | include a | tee flash:x"}, {"ios", "show version | redirect ?"},
		{"ios", `show vrf "a | redirect flash:x"`}, {"ios", `show vrf a\|tee x`}, {"ios", "show ip bgp regexp 1|2 tee x"},
		{"eos", "show version | include " + strings.Repeat(".*", 100)}, {"eos", "show version|2to3"}, {"eos", "show version | n"},
		{"nxos", "show version | s bgp"}, {"nxos", "show version | grep -r a"}, {"nxos", "show version | grep -f x a"},
		{"nxos", "show version | grep a /etc/passwd"}, {"nxos", "show version | grep -A x a"}, {"nxos", "show version | grep -i"},
		{"nxos", "show version | egrep -x a)(b"}, {"nxos", "show version | include a | json"}, {"nxos", "show version | count a"},
		{"junos", "show version | last -1"}, {"junos", "show version | match a b"}, {"junos", "show version | c"},
		{"junos", "show version | display"}, {"junos", "show configuration snmp | display set relative"},
		{"sros", "show port | match Up context"}, {"sros", "show port | match Up post-lines"},
	},
	"command_blocked": {
		{"ios", `show t"ech-support"`}, {"ios", `show te\ch`}, {"ios", "sh cry isa k"}, {"ios", "sh snmp comm"},
		{"ios", "show vtp password"}, {"ios", "show file flash:x"}, {"ios", "show running-config section secret"},
		{"ios", "show logging include secret"}, {"ios", "show archive config differences tftp://192.0.2.9/x"},
		{"xe", "show logging process ios to-file flash:x"}, {"xe", "show platform hardware qfp active statistics drop clear"},
		{"xr", "show run snmp-server community public"}, {"xr", "show run formal snmp-server community ?"},
		{"xr", "show bgp trace tailf"}, {"xr", "show logging string abc"}, {"xr", "show cef trace file harddisk:/x"},
		{"nxos", "show snmp"}, {"nxos", "show snmp | json"}, {"nxos", "show run | xml"},
		{"eos", "show logging follow"}, {"eos", "show event-monitor sqlite drop table mac"},
		{"junos", "show configuration snmp community public"}, {"junos", "show conf groups G snmp community ?"},
		{"junos", "show c onfiguration s nmp c ommunity public"}, {"junos", "show l og /etc/passwd"},
		{"junos", "show configuration protocols bgp group A authentication-key"},
		{"vrp", "display logfile flash:/vrpcfg.zip"}, {"vrp", "dis cur filter cipher"}, {"vrp", "dis snmp community read"},
		{"comware", "display diagnostic"}, {"sros", "show system security communities"}, {"sros", "show router /admin reboot"},
		{"frr", "show mgmt datastore-contents running file /etc/frr/frr.conf json"},
	},
}

func TestRefusalsNameTheirRule(t *testing.T) {
	for code, rows := range refusedRows {
		for _, r := range rows {
			if _, err := cliguard.Check(byName(r[0]), r[1]); !fault.Is(err, code) {
				t.Errorf("%s: %.60q: got %v, want %s", r[0], r[1], err, code)
			}
		}
	}
}

func TestHintsFitThePlatform(t *testing.T) {
	_, err := cliguard.Check(byName("junos"), "show version | include Junos")
	if hint := fault.From(err).Next.String(); !strings.Contains(hint, "match, except, find, count, last, no-more, display set/json/xml/inheritance") {
		t.Errorf("hint: %s", hint)
	}
	hints := cliguard.Hints(byName("comware"))
	if !strings.Contains(hints[0].String(), "display") || !strings.Contains(hints[1].In(i18n.Chinese), "include, exclude, begin, count") {
		t.Errorf("hints: %v", hints)
	}
}

func TestEveryPlatformStartsItsStagesWithAPlainInclude(t *testing.T) {
	for _, p := range vendors.All {
		c := allowed(t, p.ID, p.Grammar.ShortVerb+" version | "+p.Grammar.Stages[0].Name+" b")
		if got := c.Filter("a\nb\n c\n"); got != "b\n" {
			t.Errorf("%s: got %q", p.ID, got)
		}
	}
}

var (
	printable = regexp.MustCompile(`^[ -~]*$`)
	dangerous = regexp.MustCompile("[;&<>`'?]|\\$[({]|\\\\$|\\|[_^(]*([^_^(0-9]|$)")
	// sentStage is written out here, so that a mistake in a grammar can't excuse itself.
	sentStage = regexp.MustCompile(`^(json|xml|one-line|display (set|json|xml|inheritance)( (explicit|brief|defaults|no-comments|terse))?)$`)
	helpStage = regexp.MustCompile(`^(|include|exclude|begin|section|count|e?grep|last|no-more|json|xml|nz|match|except|find|display|one-line)$`)
	sentWord  = regexp.MustCompile(`^(include|match) [A-Za-z0-9][A-Za-z0-9.:/-]*$`)
	bigTable  = regexp.MustCompile(`(?i) (ro|arp|mac|fdb-mac|ethernet-sw)`)
)

func FuzzCheck(f *testing.F) {
	seed := func(p *platform.Platform, text string) { f.Add(uint8(slices.Index(vendors.All, p)), text) }
	for _, r := range table(f) {
		seed(vendors.ByID(r.Platform), r.Command)
	}
	for _, r := range sentRows {
		seed(byName(r.platform), r.text)
	}
	for _, r := range filterRows {
		seed(byName(r.platform), byName(r.platform).Grammar.Verb+" x | "+r.pipe)
	}
	for _, rows := range refusedRows {
		for _, r := range rows {
			seed(byName(r[0]), r[1])
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, text string) {
		p := vendors.All[int(index)%len(vendors.All)]
		c, err := cliguard.Check(p, text)
		if err != nil {
			e := fault.From(err)
			said := e.Cause.String() + e.Next.String()
			if refusedRows[e.Code] == nil || c.Line() != "" || len(said) > 400 || !printable.MatchString(said) {
				t.Fatalf("refusal %s: %q, line %q", e.Code, said, c.Line())
			}
			return
		}
		line := c.Line()
		if !printable.MatchString(line) || len(line) > cliguard.MaxLength || !strings.HasPrefix(line, p.Grammar.Verb+" ") {
			t.Fatalf("line %q", line)
		}
		if c.Platform() != p || c.Text() != strings.Trim(text, " ") || c.IsHelp() != strings.HasSuffix(c.Text(), " ?") {
			t.Fatalf("text %q, help %v", c.Text(), c.IsHelp())
		}
		body := line
		if c.IsHelp() {
			body = strings.TrimSuffix(line, "?")
		}
		parts := strings.Split(body, " | ")
		if dangerous.MatchString(parts[0]) {
			t.Fatalf("arguments of %q", line)
		}
		for i, stage := range parts[1:] {
			stage = strings.TrimSpace(stage)
			pushed := len(parts) == 2 && sentWord.MatchString(stage) && bigTable.MatchString(strings.NewReplacer(`"`, "", `\`, "").Replace(parts[0]))
			asked := c.IsHelp() && i == len(parts)-2 && helpStage.MatchString(stage)
			if !sentStage.MatchString(stage) && !pushed && !asked {
				t.Fatalf("stage %q of %q", stage, line)
			}
		}
		if again, err := cliguard.Check(p, line); err != nil || again.Line() != line {
			t.Fatalf("%q checks again as %q, %v", line, again.Line(), err)
		}
		if first := c.Filter(config); c.Filter(config) != first || c.IsHelp() && first != config {
			t.Fatalf("filtering is not repeatable, or hides help: %q", first)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	p := byName("ios")
	for b.Loop() {
		if _, err := cliguard.Check(p, "show ip ospf neighbor"); err != nil {
			b.Fatal(err)
		}
	}
}
