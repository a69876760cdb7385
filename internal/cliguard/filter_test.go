package cliguard_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"netx/internal/cliguard"
	"netx/internal/property"
)

const config = `hostname R1
interface Gi0/1
 description to_core (A)
 shutdown
interface Gi0/10
 mtu 9000
router bgp 65001
 neighbor 192.0.2.1 remote-as 650010
 address-family ipv4

  network 10.0.0.0
 timers 3 9
end
`

// The wanted lines are numbered from 1.
var filterRows = []struct {
	platform, pipe string
	want           []int
}{
	{"ios", "include Gi0/1", []int{2, 5}},
	{"ios", "include gi0/1", nil},
	{"ios", "i Gi0/1_", []int{2}},
	{"ios", "i _65001_", []int{7}},
	{"ios", "i to_core", []int{3}},
	{"ios", "i o[_]c", []int{3}},
	{"ios", "i ^interface|shutdown", []int{2, 4, 5}},
	{"ios", "i [Hh]ostname", []int{1}},
	{"ios", "i bgp 65001", []int{7}},
	{"ios", `e "^ |^$"`, []int{1, 2, 5, 7, 13}},
	{"ios", "begin timers", []int{12, 13}},
	{"ios", "begin nothing", nil},
	{"ios", "section bgp", []int{7, 8, 9, 10, 11, 12}},
	{"ios", "section address-family", []int{9, 10, 11}},
	{"ios", "section include Gi0/10", []int{5, 6}},
	{"ios", "section exclude interface|router", []int{1, 13}},
	{"xr", "include interface | exclude 10", []int{2}},
	{"eos", "section network", []int{7, 9, 11}},
	{"eos", "section mtu|address", []int{5, 6, 7, 9, 10, 11}},
	{"eos", "include _65001", nil},
	{"nxos", "grep -i GI0/10", []int{5}},
	{"nxos", "grep -w 65001", []int{7}},
	{"nxos", "grep -x end", []int{13}},
	{"nxos", "grep (A)", []int{3}},
	{"nxos", "grep o(r)e", nil},
	{"nxos", "egrep o(r)e", []int{3}},
	{"nxos", `grep "mtu\|end"`, []int{6, 13}},
	{"nxos", `include mtu\|end`, []int{6, 13}},
	{"nxos", "egrep -iv '^ |^$|INTER'", []int{1, 7, 13}},
	{"nxos", "grep -A1 -B 2 mtu", []int{4, 5, 6, 7}},
	{"nxos", "include ignore-case MTU prev 1", []int{5, 6}},
	{"nxos", "begin Gi0/1 next 1", []int{2, 3, 5, 6}},
	{"nxos", "last", []int{4, 5, 6, 7, 8, 9, 10, 11, 12, 13}},
	{"junos", "match GI0/1 | last 1", []int{5}},
	{"junos", "last 1 | match GI0/1", nil},
	{"junos", `match "MTU|^END" | no-more`, []int{6, 13}},
	{"junos", "find TIMERS | except END", []int{12}},
	{"vrp", "section include shutdown", []int{2, 3, 4}},
	{"vrp", "section exclude mtu|network", []int{1, 2, 3, 4, 13}},
	{"vrp", "section begin network", []int{7, 8, 9, 10, 11, 12, 13}},
	{"vrp", "include ignore-case MTU", []int{6}},
	{"sros", "match 9.00", nil},
	{"sros", "match 9.00 expression", []int{6}},
	{"sros", "match '9.00'", []int{6}},
	{"sros", `match "(A)|mtu"`, []int{3, 6}},
	{"sros", "match INTERFACE ignore-case max-count 1 post-lines 1", []int{2, 3}},
	{"sros", "match mtu pre-lines 1", []int{5, 6}},
	{"sros", "match e invert-match", []int{4, 6, 10}},
	{"sros", "match network context parents", []int{7, 9, 11}},
	{"sros", "match address context all", []int{7, 9, 10, 11}},
}

func filtered(t testing.TB, name, pipe string) cliguard.Command {
	t.Helper()
	p := byName(name)
	return allowed(t, p.ID, p.Grammar.Verb+" x | "+pipe)
}

func TestFiltersHaveTheVendorsMeaning(t *testing.T) {
	lines := slices.Collect(strings.Lines(config))
	for _, r := range filterRows {
		want := ""
		for _, n := range r.want {
			want += lines[n-1]
		}
		if got := filtered(t, r.platform, r.pipe).Filter(config); got != want {
			t.Errorf("%s: | %s:\n got %q\nwant %q", r.platform, r.pipe, got, want)
		}
	}
}

func TestFiltersThatRewrite(t *testing.T) {
	for _, r := range []struct{ platform, pipe, in, want string }{
		{"ios", "count interface", config, "Number of lines which match regexp = 2\n"},
		{"ios", "count", "a\nb", "Number of lines which match regexp = 2"},
		{"junos", "match interface | count", config, "Count: 2 lines\n"},
		{"junos", "count", "", "Count: 0 lines"},
		{"vrp", "count", config, "Total lines: 13\n"},
		{"nxos", "grep -c interface", config, "2\n"},
		{"nxos", "grep -n -A 1 interface", config, "2:interface Gi0/1\n3- description to_core (A)\n--\n5:interface Gi0/10\n6- mtu 9000\n"},
		{"eos", "nz", "Port FCS Rx\nEt1 0 0\nEt2 0 10\nEt3 0.0 0.0%\n", "Port FCS Rx\nEt2 0 10\n"},
		{"frr", "include up$", "a up\r\nb down\r\n", "a up\r\n"},
	} {
		if got := filtered(t, r.platform, r.pipe).Filter(r.in); got != r.want {
			t.Errorf("%s: | %s: got %q, want %q", r.platform, r.pipe, got, r.want)
		}
	}
}

// Looking for words first must never change which lines an expression picks.
func TestShortcutsAgreeWithTheExpression(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		pieces := []string{"a", "b", "A", "ab", "|", "(a|bb)", "(ab)+", "[Aa]", "[ab]", "b*", ".", "^", "b$|a", "a{0,2}"}
		expr := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5).Draw(t, "expr"), "")
		lines := rapid.SliceOfN(rapid.StringMatching(`[abAB ]{1,6}`), 1, 30).Draw(t, "lines")
		for name, form := range map[string][2]string{"eos": {"include", ""}, "junos": {"match", "(?i)"}} {
			c, err := cliguard.Check(byName(name), fmt.Sprintf(`show x | %s "%s"`, form[0], expr))
			if err != nil {
				t.Fatal(err)
			}
			re := regexp.MustCompile(form[1] + expr)
			want := strings.Join(slices.DeleteFunc(slices.Clone(lines), func(l string) bool { return !re.MatchString(l) }), "\n")
			if got := c.Filter(strings.Join(lines, "\n")); got != want {
				t.Fatalf("%s: got %q, want %q", name, got, want)
			}
		}
	})
}

func BenchmarkFilter(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		var routes strings.Builder
		for i := range n {
			fmt.Fprintf(&routes, "%sB   10.%d.%d.0/24 [200/0] via 192.0.2.%d, 3d04h, GigabitEthernet0/%d\n", "  "[:i%3], i>>8&255, i&255, i%200, i%48)
		}
		for _, r := range [][2]string{
			{"ios", "include Ethernet0/47"}, {"ios", "include _192.0.2.17_"}, {"ios", "section 10.7.7.0|10.9.9.0"},
			{"junos", "match ethernet0/47"}, {"nxos", "grep -C 99999 Ethernet0/47"}, {"ios", "include [0-9]+[a-z][0-9]+[w-z]"},
		} {
			c := filtered(b, r[0], r[1])
			b.Run(fmt.Sprint(n, " ", r[1]), func(b *testing.B) {
				b.SetBytes(int64(routes.Len()))
				for b.Loop() {
					c.Filter(routes.String())
				}
			})
		}
	}
}
