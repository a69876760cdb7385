package insight

import (
	"cmp"
	"slices"
	"strings"

	"netx/internal/clip"
	"netx/internal/redact"
)

// page is a copy of a part of a list. It is never nil.
func page[T any](all []T, offset, limit int) []T {
	return clip.First(all[min(offset, len(all)):], limit)
}

// some joins the first few names.
func some(names []string) string {
	const most = 4
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}

// brief shortens text from the network or from a caller.
func brief(text string) string {
	const most = 140
	if len(text) <= most {
		return text
	}
	return clip.Bytes(redact.Credentials(text), most) // half of a credential would no longer be known for one
}

func each[T, U any](all []T, f func(T) U) []U {
	mapped := make([]U, len(all))
	for i, item := range all {
		mapped[i] = f(item)
	}
	return mapped
}

func only[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// sortedBy is a stable sort that reads each key once. The standard one grows faster than n log n.
func sortedBy[T any](all []T, key func(T) int64) []T {
	order := make([][2]int64, len(all))
	for i, item := range all {
		order[i] = [2]int64{key(item), int64(i)}
	}
	slices.SortFunc(order, func(a, b [2]int64) int {
		if a[0] != b[0] {
			return cmp.Compare(a[0], b[0])
		}
		return cmp.Compare(a[1], b[1])
	})
	return each(order, func(o [2]int64) T { return all[o[1]] })
}

// distinct sorts names, and drops the repeats.
func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
