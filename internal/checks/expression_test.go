package checks

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"netx/internal/db/dbtest"
	"netx/internal/parse"
)

// A user's copy of a built-in check is interpreted whole, so the two must agree on faults and on missing values.
func TestACopyOfABuiltInCheckGivesTheSameVerdicts(t *testing.T) {
	t.Parallel()
	b := newBench(t, dbtest.Open(t, t.TempDir(), ""))
	b.addTriangle()
	for _, c := range builtIn() {
		b.write(c.Slug+".yaml", c.Code)
	}
	copies := b.Library.Catalog()
	want(t, "problems", len(copies.Problems), 0)
	judged := func(catalog *Catalog) []*verdict {
		fleet, err := b.inventory.Fleet(t.Context())
		must(t, err)
		e := &evaluation{at: b.now, fleet: fleet.Devices}
		e.checks, err = catalog.choose(nil)
		must(t, err)
		must(t, b.evaluate(t.Context(), e, e.fleet))
		return e.verdicts
	}
	originals, random, seen := (&Library{Dir: t.TempDir()}).Catalog(), rand.New(rand.NewPCG(1, 2)), map[Outcome]bool{}
	for _, slug := range slices.Sorted(maps.Keys(faults)) {
		var changes []string
		for i, name := range triangle {
			rows := healthyRows(i)
			for _, table := range parse.Tables {
				for at := range rows[table] {
					if c := table.Columns[random.IntN(len(table.Columns))]; !c.Key {
						changes = append(changes, name+" "+table.Name+" "+strconv.Itoa(at)+" "+c.Name+"=")
					}
				}
			}
		}
		b.collect(append(changes, strings.Split(faults[slug][0], "; ")...)...)
		got, expected := judged(originals), judged(copies)
		for i, v := range got {
			if !reflect.DeepEqual(v, expected[i]) {
				t.Fatalf("with the fault of %s, on %s:\n%v\n%v", slug, triangle[i], *v, *expected[i])
			}
			for _, o := range v.outcomes {
				seen[o] = true
			}
		}
	}
	want(t, "passes, failures and doubts were compared, and nothing broke", seen[Passed] && seen[Failed] && seen[NoValue] && !seen[Broken], true)
}
