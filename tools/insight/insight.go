// Package insight declares the insight group: what the network looks like, and looked like, from what netx has collected.
package insight

import (
	"context"
	"encoding/json"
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

// Paging is the arguments that choose a part of a list.
type Paging struct {
	Offset int `json:"offset" min:"0" max:"1000000" doc:"Items to skip: the next_offset of the last answer."`
	Limit  int `json:"limit" min:"1" max:"10000" doc:"Items to give. If left out, as many as fit in 9.5 KB."`
}

// end is how many items must be at hand to fill the page.
func (p Paging) end() int {
	if p.Limit == 0 {
		return p.Offset + tools.Budget/len(`{"device":"a"},`)
	}
	return p.Offset + p.Limit
}

// Listing is a part of a list.
type Listing struct {
	More
	Items []json.RawMessage `json:"items"`
}

// envelopeRoom is kept for the envelope, and for saying that an answer is partial.
const envelopeRoom = 300

// room is how many bytes are left for items beside the rest of an answer.
func room(answer any) int {
	text, _ := tools.Marshal(answer) // plain fields always encode
	return tools.Budget - envelopeRoom - len(text)
}

// list gives the page of total items.
func (p Paging) list(call *tools.Call, room, total int, item func(i int) any) (Listing, error) {
	l := Listing{Items: []json.RawMessage{}}
	i := p.Offset
	for ; i < min(total, p.end()); i++ {
		text, err := tools.Marshal(item(i))
		if err != nil {
			return l, err
		}
		if room -= len(text) + 1; room < 0 && p.Limit == 0 && i > p.Offset {
			break
		}
		l.Items = append(l.Items, text)
	}
	l.More = more(call, p.Offset, len(l.Items), total)
	return l, nil
}
