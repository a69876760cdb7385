package tools

import "netx/i18n"

// Page is one page of a list.
type Page[T any] struct {
	Total    int    `json:"total"`
	Page     int    `json:"page"`
	PageSize int    `json:"page_size"`
	Next     string `json:"next,omitempty"` // says that the page is partial, and how to get the rest
	Items    []T    `json:"items"`
}

// NewPage describes the page that holds items, out of total.
func NewPage[T any](call *Call, items []T, total, page, size int) Page[T] {
	p := Page[T]{Total: total, Page: page, PageSize: size, Items: items}
	if items == nil {
		p.Items = []T{}
	}
	switch last := (total + size - 1) / size; {
	case page < last:
		p.Next = call.T(i18n.M("Partial: page %d of %d. Call again with page=%d, or narrow the search.", page, last, page+1))
	case page > last && total > 0:
		p.Next = call.T(i18n.M("This page is past the end; the last is %d.", last))
	}
	return p
}

// Cut returns the items of a page.
func Cut[T any](all []T, page, size int) []T {
	start := min(min(page-1, len(all))*size, len(all))
	return all[start:min(start+size, len(all))]
}

// Within is how many of the items keep to a budget; at least one, if there is one.
func Within[T any](items []T, budget int) int {
	for i, item := range items {
		text, _ := Marshal(item) // the answer's own encoding reports a failure
		if budget -= len(text) + 1; budget < 0 {
			return max(i, 1)
		}
	}
	return len(items)
}
