package cutover

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"netx/internal/parse"
)

func (f *field) normal(cells row) string {
	value := cells[f.at]
	if f.form != nil {
		value = f.form(value)
	}
	if f.ValueMap != nil {
		if mapped, ok := f.ValueMap[value]; ok {
			return mapped
		}
	}
	return value
}

// same reports whether a field is as good as it was. A list on a port that others merged into may have gained items.
func (f *field) same(before, after row, moved bool) bool {
	a, b := f.normal(before), f.normal(after)
	switch {
	case a == b, f.Compare == "ignore":
		return true
	case f.Type == parse.ListType:
		return within(a, b) && (moved || within(b, a))
	case f.Type != parse.TextType && (a == "" || b == ""): // not every platform gives every number
		return true
	case f.Compare == "not_worse":
		from, to := slices.Index(f.Rank, a), slices.Index(f.Rank, b)
		return to >= 0 && to <= from
	case f.Compare == "", f.Compare == "eq":
		return false
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	const slack = 1e-9
	switch allowed := math.Abs(x)*f.Tolerance/100 + slack; {
	case errX != nil || errY != nil:
		return false
	case f.Compare == "numeric":
		return math.Abs(y-x) <= f.Tolerance+slack
	case f.Compare == "numeric_min":
		return x-y <= allowed
	case f.Compare == "numeric_max":
		return y-x <= allowed
	default:
		return math.Abs(y-x) <= allowed
	}
}

// within reports whether all items of one list are in another, apart from link-local addresses, which follow the hardware.
func within(some, all string) bool {
	items := strings.Fields(all)
	return !slices.ContainsFunc(strings.Fields(some), func(item string) bool {
		return !strings.HasPrefix(item, "fe80:") && !slices.Contains(items, item)
	})
}

// differing names the compared fields that aren't as they were.
func (r *rules) differing(before, after row, moved bool) (names []string) {
	for _, f := range r.compare {
		if !f.same(before, after, moved) {
			names = append(names, f.Name)
		}
	}
	return names
}

// healthy reports whether a row is there, and up if the sheet has status fields.
func (r *rules) healthy(cells row) bool {
	for _, f := range r.status {
		if cells == nil {
			break
		}
		if value := f.normal(cells); has(r.Down, value) || value != "" && len(r.Up) > 0 && !has(r.Up, value) {
			return false
		}
	}
	return cells != nil
}

func (r *rules) fate(was, now row) fate {
	f := fate{Unchanged, was, now}
	switch up := r.healthy(now); {
	case was == nil && now == nil:
		f.kind = ""
	case was == nil:
		f.kind = Added
	case now == nil:
		f.kind = Removed
	case up != r.healthy(was), up && r.differing(was, now, false) != nil:
		f.kind = Changed
	}
	return f
}

// printed joins some fields as the device gave them.
func printed(fields []*field, cells row, separator string) string {
	values := make([]string, len(fields))
	for i, f := range fields {
		values[i] = cells[f.at]
	}
	return strings.Join(values, separator)
}
