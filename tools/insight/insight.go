// Package insight declares the insight group: what the network looks like, and looked like, from what netx has collected.
package insight

import (
	"context"
	"strings"
	"time"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/internal/when"
	"netx/tools"
)

// State is what the tools on collected state work with.
type State struct {
	Inventory *inventory.Store
	Store     *state.Store
}

// Tools declares them.
func (g State) Tools() []*tools.Tool {
	return []*tools.Tool{g.queryNetworkState(), g.searchOutputs(), g.diffConfig(), g.refreshNetworkState(),
		g.getCollectionHealth(), g.listDeviceTables(), g.getConfigHistory()}
}

// Chosen is the selector argument.
type Chosen struct {
	Selector string `json:"selector,omitempty" default:"*" doc:"The devices: names, globs and key=value terms, such as core-*,area=north. * is all."`
}

func (g State) query(ctx context.Context, in Chosen, at string) (q state.Query, err error) {
	if q.At, err = Moment(at); err != nil {
		return q, err
	}
	fleet, err := g.Inventory.Fleet(ctx)
	if err == nil {
		q.Devices, err = fleet.Select(in.Selector)
	}
	return q, err
}

// Moment reads a past time, which is zero for none. Answers give times in whole seconds, so such a time stands for
// the end of its second, and takes in the collection that it was copied from.
func Moment(text string) (db.Time, error) {
	if strings.TrimSpace(text) == "" {
		return 0, nil
	}
	now := time.Now()
	t, err := when.Past(text, now)
	switch {
	case err != nil:
		return 0, err
	case t.After(now.Add(time.Minute)):
		return 0, fault.Invalid("invalid_argument", "%s is in the future.", db.At(t)).Hint("A time with no zone is UTC. Add yours, as in +08:00.")
	case t.Nanosecond() == 0:
		t = t.Add(time.Second - time.Millisecond)
	}
	return max(db.At(t), 1), nil
}

// start is Moment for the start of a period, which takes in the whole of its first second.
func start(text string) (db.Time, error) {
	t, err := Moment(text)
	if t >= 1000 {
		t -= t % 1000
	}
	return t, err
}

func tablesNamed(names []string) (tables []*parse.Table, err error) {
	asked := map[*parse.Table]bool{}
	for _, name := range names {
		t := state.TableNamed(strings.ToLower(strings.TrimSpace(name)))
		if t == nil {
			var known []string
			for _, t := range state.All() {
				known = append(known, t.Name)
			}
			return nil, fault.Invalid("unknown_table", "There is no state table %q.", clip.Brief(name)).Hint("Choose from: %s.", strings.Join(known, ", "))
		}
		if !asked[t] {
			asked[t], tables = true, append(tables, t)
		}
	}
	return tables, nil
}
