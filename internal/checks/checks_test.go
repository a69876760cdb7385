package checks

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/property"
)

func TestOnlyASoundRowResolvesAFinding(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		b := newBench(t, d)
		b.addTriangle()
		const slug, onA, onB = "ospf-mtu-mismatch", "a ospf-mtu-mismatch GigabitEthernet0/0 ", "b ospf-mtu-mismatch GigabitEthernet0/1 "
		open := func() *Report {
			r, err := b.Report(t.Context(), admin, "")
			must(t, err)
			return r
		}
		want(t, "with no run", open().Gaps(Filter{Check: slug})[0].Count, 3)
		want(t, "with no data", outcomes(b.run("*", slug))["a "+slug], NotCollected)
		b.collect()
		want(t, "with one collection", outcomes(b.run("a", "crc-errors-rising"))["a crc-errors-rising"], NoHistory)
		b.collect("b interfaces 1 ip_mtu=9000")
		first := b.run("*", slug)
		want(t, "first", listed(first.Report, ""), onA+"new\n"+onB+"new")
		want(t, "on a alone", listed(b.run("a", slug).Report, ""), onA+"continuing")
		want(t, "open", listed(open(), ""), onB+"new\n"+onA+"continuing")

		b.collect("b interfaces 1 ip_mtu=")
		want(t, "the far end doesn't say", outcomes(b.run("*", slug))["a "+slug], NoValue)
		b.collect()
		b.MaxAge = time.Minute
		want(t, "old data", outcomes(b.run("*", slug))["a "+slug], Stale)
		still := open().Findings(Filter{Limit: 9})
		want(t, "still open", still.Total, 2)
		want(t, "unconfirmed", still.Findings[0].Unconfirmed, true)

		b.MaxAge = 0
		want(t, "mended", listed(b.run("*", slug).Report, Resolved), onB+"resolved\n"+onA+"resolved")
		want(t, "open at last", listed(open(), ""), "")
		old, err := b.Report(t.Context(), admin, first.ID)
		must(t, err)
		want(t, "the first run, read again", listed(old, ""), listed(first.Report, ""))
		b.collect("b interfaces 1 ip_mtu=9000")
		again := b.run("a", slug).Findings(Filter{Limit: 1}).Findings[0]
		want(t, "back again", again.Status+again.ID, New+first.Findings(Filter{Limit: 1}).Findings[0].ID)

		for range keepRuns {
			b.run("a", "half-duplex")
		}
		_, err = b.Report(t.Context(), admin, first.ID)
		want(t, "an old run is dropped", fault.Is(err, "run_not_found"), true)
		want(t, "its findings are not", listed(open(), ""), onA+"new")
	})
}

func TestScoresNeverRiseOnTheUnknownAndMovesAddUp(t *testing.T) {
	t.Parallel()
	property.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.SampledFrom([]byte{byte(Inapplicable), byte(Passed) | fresh, byte(Failed), byte(Stale)}), 6, 6)
		rule := func(slug string, weight int) Heading {
			return Heading{Slug: slug, Weight: weight, Controls: map[string]string{"P": "1"}}
		}
		rules := []Heading{rule("x", 1), rule("y", 10)}
		before := &standing{Checks: rules, Devices: []named{{ID: "a"}, {ID: "b"}, {ID: "c"}}, Outcomes: cells.Draw(t, "before")}
		after := &standing{Checks: rules, Devices: []named{{ID: "b"}, {ID: "c"}, {ID: "d"}}, Outcomes: cells.Draw(t, "after")}
		score, _ := after.score("P", before, true)
		sum := 0.0
		for _, m := range score.Moves.V {
			sum += m.Points
		}
		if change := float64(score.Tenths-score.Previous) / 10; sum != 0 && math.Abs(sum-change) > 0.11 {
			t.Fatalf("the moves add up to %v of %v", sum, change)
		}
		blind := *after
		blind.Outcomes = slices.Clone(after.Outcomes)
		blind.Outcomes[rapid.IntRange(0, 5).Draw(t, "lost")] = byte(NotCollected) | fresh
		if lost, _ := blind.score("P", after, true); lost.Tenths > score.Tenths {
			t.Fatalf("the score rose from %d to %d", score.Tenths, lost.Tenths)
		}
	})
}

// A script that is there throughout comes exactly once, whatever is added, changed or removed between pages.
func TestCursorsHoldWhileTheCatalogChanges(t *testing.T) {
	t.Parallel()
	base := t.TempDir()
	property.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(base, "")
		must(t, err)
		library := &Library{Dir: dir}
		put := func(slug string) {
			text := fmt.Sprintf("slug: %s\nlabel: %s\ncategory: %s\ndifficulty: %s\nframework: netmiko\ncode: x\ndescription: zzmine\n", slug,
				rapid.SampledFrom([]string{"A", "a", "b"}).Draw(t, "label"), rapid.SampledFrom([]string{"x", "y"}).Draw(t, "category"), rapid.SampledFrom(Difficulties).Draw(t, "difficulty"))
			must(t, os.WriteFile(filepath.Join(dir, slug+".yaml"), []byte(text), 0o600))
		}
		steady := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-e]1`), 1, 5, rapid.ID).Draw(t, "steady")
		for _, slug := range steady {
			put(slug)
		}
		l := Listing{Search: "zzmine", Sort: rapid.SampledFrom([]string{"slug", "label", "category", "difficulty"}).Draw(t, "sort"),
			Descending: rapid.Bool().Draw(t, "descending"), Limit: rapid.IntRange(1, 3).Draw(t, "limit")}
		seen := map[string]int{}
		for pages := 0; pages == 0 || l.Cursor != ""; pages++ {
			put(fmt.Sprint(rapid.StringMatching(`[a-e]`).Draw(t, "comes"), "2-", min(pages, 9)))
			page, err := library.Catalog().List(l)
			must(t, err)
			for _, c := range page.Checks {
				if seen[c.Slug]++; !slices.Contains(steady, c.Slug) && rapid.Bool().Draw(t, "goes") { // the cursor's own script too
					must(t, os.Remove(filepath.Join(dir, c.Source)))
				}
			}
			if l.Cursor = page.NextCursor; l.Cursor != "" {
				other := l
				other.Descending = !l.Descending
				if _, err := library.Catalog().List(other); !fault.Is(err, "invalid_cursor") {
					t.Fatalf("a cursor of another order gave %v", err)
				}
			}
		}
		for _, slug := range steady {
			if seen[slug] != 1 {
				t.Fatalf("%s came %d times", slug, seen[slug])
			}
		}
	})
}

const ownCheck = "slug: mine\nlabel: Mine\nseverity: low\ncontrols: {own: '1'}\neach: interfaces\nfails: row.ip_mtu < 9000\n"

func TestUsersChecks(t *testing.T) {
	t.Parallel()
	b := newBench(t, dbtest.Open(t, t.TempDir(), ""))
	b.addTriangle()
	b.collect()
	b.write("team/mine.yml", "\uFEFF"+strings.ReplaceAll("---\n"+ownCheck, "\n", "\r\n"))
	want(t, "findings", b.run("*", "OWN").Summary.V.New, 17)
	for change, problem := range map[[2]string]string{
		{"row.ip_mtu <", "row.ip_mut <"}: "undefined field 'ip_mut'", {" < 9000", ""}: "must be true or false", {"9000", "'9000'"}: "no matching overload",
		{"fails: row.ip_mtu < 9000", "fails: !has(row.mtu)"}: "line 6: put the expression in double quotes", {"fails: ", "fails: ! "}: "double quotes",
		{"severity", "sevrity"}: "line 3: a check has no field sevrity", {"low", "urgent"}: "severity must be one of", {"interfaces", "ports"}: `not "ports"`,
		{"each", "vendors: cisko\neach"}: `no platform "cisko"`, {"each", "same: colour\neach"}: "no column of interfaces", {"label: Mine", "label: [a"}: "line",
	} {
		b.write("team/mine.yml", strings.Replace(ownCheck, change[0], change[1], 1))
		if got := b.Library.Catalog().Problems; len(got) != 1 || !strings.Contains(got[0].Problem, problem) {
			t.Errorf("%v: %v", change, got)
		}
	}
	b.run("*", "half-duplex")
	r, err := b.Report(t.Context(), admin, "")
	must(t, err)
	want(t, "a broken file's findings stay", r.Findings(Filter{}).Total, 17)
	want(t, "its check", r.Gaps(Filter{Check: "mine"})[0].Reason, Broken)

	loop := "[1,2,3,4,5,6,7,8,9,10].all(x, "
	b.write("team/mine.yml", strings.Replace(ownCheck, "row.ip_mtu < 9000", `"`+strings.Repeat(loop, 9)+"x > 0"+strings.Repeat(")", 9)+`"`, 1))
	costly := b.run("a", "mine")
	want(t, "a check that would never end", outcomes(costly)["a mine"], Broken)
	want(t, "why", costly.Problems[0].Problem, "mine: it went over the cost limit")

	b.write("team/mine.yml", "slug: half-duplex\ndisabled: true\n---\nslug: old\nlabel: Old\nframework: Ansible\nvendors: fortinet\nfile: scripts/old.yml\n")
	b.write("scripts/old.yml", "- hosts: all\n  vars:\n    ansible_password: hunter2-X\n")
	catalog := b.Library.Catalog()
	_, err = catalog.Find("half-duplex")
	want(t, "disabled", fault.Is(err, "script_not_found"), true)
	old, err := catalog.Find("old")
	must(t, err)
	code, err := b.Library.Code(old)
	must(t, err)
	want(t, "a listed script", code, "- hosts: all\n  vars:\n    ansible_password: \"[REDACTED]\"\n")
	_, err = b.Run(t.Context(), Request{Checks: []string{"old"}})
	want(t, "is never run", fault.Is(err, "script_not_runnable"), true)
	_, err = b.Library.Code(&Check{Framework: "ansible", File: "../key"})
	want(t, "a file outside the folder", fault.Is(err, "script_unreadable"), true)
}

func FuzzPatterns(f *testing.F) {
	f.Add("a > ... b|c* # $; > d", "a\n x b 1\nbanner motd ^C\nd\n^C\nrouter bgp 1\n neighbor ::1 peer-group g\n", false)
	f.Add("... ... |", "set groups g a\nset apply-groups g\ndeactivate a\nset protocols bgp group g neighbor\n", true)
	f.Fuzz(func(t *testing.T, pattern, config string, junos bool) {
		doc := documentOf(config, junos)
		doc.bgpPeers()
		for _, r := range readPattern(clip.Bytes(pattern, 30)) {
			doc.root.follow(r.steps, r.anywhere, func(l *line, _ int64) bool {
				if !strings.Contains(config, l.text) {
					t.Errorf("%q is no line", l.text)
				}
				return true
			})
		}
	})
}
