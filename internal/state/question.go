package state

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"netx/internal/clip"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Question chooses rows of one table, or counts them.
type Question struct {
	Query
	Table      *parse.Table
	Filters    []Filter
	CountBy    []Field // if set, the answer has Groups and no Rows
	Sort       *Field  // by device, and then in each device's order, if nil
	Descending bool
	Most       int // rows to return
}

// Found is a row, and where it is from.
type Found struct {
	Status *Status
	Row    parse.Row
}

// Group is how many rows share some values.
type Group struct {
	Values []string
	Count  int
}

// Answer is what a Question found.
type Answer struct {
	Total     int // rows that passed
	Undecided int // rows that might have passed if the device had given a number
	Rows      []Found
	Groups    []Group // the largest first
	// Seen is, if no row passed, the values of each filtered column of text, or a few of them and "…". It shows a slip for what it is.
	Seen     map[string][]string
	Coverage Coverage
}

const fewValues = 8

var errFull = errors.New("the page is full")

func (a *Answer) see(filters []Filter, d *inventory.Device, row parse.Row) {
	for _, f := range filters {
		if seen := a.Seen[f.field.Name]; len(seen) <= fewValues && !f.field.Numeric() {
			if value := clip.Around(f.field.Text(d, row), 0, 40); value != "" && !slices.Contains(seen, value) {
				a.Seen[f.field.Name] = append(seen, value)
			}
		}
	}
}

// Ask answers a question. It holds one device's table and the answer, however large the network is.
func (s *Store) Ask(ctx context.Context, q Question) (*Answer, error) {
	for _, f := range q.Filters {
		if err := f.checkDevices(q.Devices); err != nil {
			return nil, err
		}
	}
	a, counts := &Answer{Seen: map[string][]string{}}, map[string]int{}
	trim := func() {
		if q.Sort != nil {
			slices.SortStableFunc(a.Rows, q.order)
		}
		a.Rows = a.Rows[:min(len(a.Rows), q.Most)]
	}
	// A plain list needs only the count of the rows that come after its page.
	plain, done := len(q.Filters)+len(q.CountBy)+len(q.Holding) == 0 && q.Sort == nil && !q.past(), 0
	err := s.Each(ctx, q.Table, q.Query, func(r Reading[parse.Row]) error {
		if plain && len(a.Rows) >= q.Most {
			return errFull
		}
		done++
		status := r.Status
		a.Coverage.Add(status)
		for _, row := range r.Rows {
			passes, undecided := judge(q.Filters, r.Device, row)
			if undecided {
				a.Undecided++
			}
			if !passes {
				a.see(q.Filters, r.Device, row)
				continue
			}
			if a.Total++; q.CountBy != nil {
				key := ""
				for _, f := range q.CountBy {
					key += f.Text(r.Device, row) + string(cellEnd)
				}
				counts[key]++
			} else if q.Sort != nil || len(a.Rows) < q.Most {
				if a.Rows = append(a.Rows, Found{&status, row}); len(a.Rows) > 2*q.Most {
					trim()
				}
			}
		}
		return ctx.Err()
	})
	if errors.Is(err, errFull) {
		q.Devices = q.Devices[done:]
		err = s.moments(ctx, q.Table, q.Query, "", func(m moment) error {
			if a.Coverage.Add(m.Status); m.Known() {
				a.Total += m.Count
			}
			return nil
		})
	}
	trim()
	for name, values := range a.Seen {
		if a.Total > 0 {
			delete(a.Seen, name)
		} else if len(values) > fewValues {
			values[fewValues] = "…"
		}
	}
	for key, n := range counts {
		a.Groups = append(a.Groups, Group{strings.Split(key, string(cellEnd))[:len(q.CountBy)], n})
	}
	slices.SortFunc(a.Groups, func(x, y Group) int { return cmp.Or(y.Count-x.Count, slices.Compare(x.Values, y.Values)) })
	return a, err
}

// order puts unknown values last in either direction.
func (q Question) order(a, b Found) int {
	x, y := q.Sort.Text(a.Status.Device, a.Row), q.Sort.Text(b.Status.Device, b.Row)
	if x == "" || y == "" {
		return len(y) - len(x)
	}
	if q.Descending {
		x, y = y, x
	}
	if q.Sort.Numeric() {
		m, _ := strconv.ParseFloat(x, 64)
		n, _ := strconv.ParseFloat(y, 64)
		return cmp.Compare(m, n)
	}
	address := func(text string) netip.Addr {
		host, _, _ := strings.Cut(text, "/")
		parsed, _ := netip.ParseAddr(host) // the zero address for any other text
		return parsed
	}
	return cmp.Or(address(x).Compare(address(y)), strings.Compare(x, y))
}
