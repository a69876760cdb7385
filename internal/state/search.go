package state

import (
	"context"
	"strings"

	"netx/internal/cliguard"
	"netx/internal/clip"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Search looks for lines in stored configurations and outputs.
type Search struct {
	Query
	For    *cliguard.Search
	Tables []*parse.Table // the configuration and then every table, when empty
	Most   int            // hits to return
}

// Hit is a line that was found.
type Hit struct {
	Status
	Line
	Section string // of a configuration: the line that it is indented under
}

// Hits is what a Search found.
type Hits struct {
	Total    int
	Lines    []Hit
	Devices  map[*inventory.Device]bool // those with a hit
	Without  []*inventory.Device        // those that were wholly searched and have none
	Coverage Coverage
}

// maxHit is the most of a line to show. JSON output may be one long line.
const maxHit = 240

// Search reads only what is stored, which is masked, so it can't be used to guess at a secret.
func (s *Store) Search(ctx context.Context, q Search) (*Hits, error) {
	tables := q.Tables
	if len(tables) == 0 {
		tables = append([]*parse.Table{Config}, parse.Tables...)
	}
	type output struct {
		device  *inventory.Device
		command string
	}
	h, searched := &Hits{Devices: map[*inventory.Device]bool{}}, map[output]bool{} // one command may serve several tables
	for _, t := range tables {
		err := s.Outputs(ctx, t, q.Query, func(e Evidence) error {
			if e.Known() && len(e.Outputs) == 0 {
				e.Status = Status{Device: e.Device, Table: t, Failure: notCollected}
			}
			if len(q.Tables) > 0 || t != parse.Routes || e.Known() { // routes are there only if somebody asked
				h.Coverage.Add(e.Status)
			}
			for _, o := range e.Outputs {
				if key := (output{e.Device, o.Command}); !searched[key] && q.For.Possible(o.Text) {
					searched[key] = true
					h.scan(q, e.Status, o)
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	for _, d := range q.Devices {
		if !h.Devices[d] && h.Coverage.worst[d].Known() {
			h.Without = append(h.Without, d)
		}
	}
	return h, nil
}

func (h *Hits) scan(q Search, status Status, o Output) {
	var sections []string
	number := 0
	for line := range strings.Lines(o.Text) {
		number++
		if line = strings.TrimSuffix(line, "\n"); !q.For.Matches(line) {
			continue
		}
		h.Devices[status.Device] = true
		if h.Total++; len(h.Lines) == q.Most {
			continue
		}
		hit := Hit{Status: status, Line: Line{o.Command, number, clip.Around(line, q.For.Index(line)-maxHit/3, maxHit)}}
		if status.Table == Config {
			if sections == nil {
				sections = sectionsOf(o.Text)
			}
			hit.Section = clip.Around(sections[number-1], 0, maxHit)
		}
		h.Lines = append(h.Lines, hit)
	}
}
