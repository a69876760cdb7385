package tabular

import (
	"cmp"
	"slices"
)

// InOrder returns those of the columns that the file has, leftmost first.
func (t *Table) InOrder(names ...string) []string {
	have := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !t.Has(name) })
	slices.SortFunc(have, func(a, b string) int { return cmp.Compare(t.fields[a].index, t.fields[b].index) })
	return have
}
