package ops

import "netx/tools"

// Paging chooses a page of rows whose size varies.
type Paging struct {
	Page     int  `json:"page" default:"1" min:"1" doc:"The page, from 1."`
	PageSize *int `json:"page_size" min:"1" max:"500" doc:"Items on a page. The default is as many as fit in 10 KB, up to 50."`
}

// itemBudget leaves room for the feeds, and for a later page whose rows are longer than the first's.
const itemBudget = tools.Budget * 3 / 4

// fitPage fetches a page. The default size follows from the first page, so that it is the same for all pages.
func fitPage[T any](call *tools.Call, p Paging, fetch func(offset, limit int) ([]T, int, error)) (tools.Page[T], error) {
	size := 50
	if p.PageSize != nil {
		size = *p.PageSize
	} else {
		items, total, err := fetch(0, size)
		if n := tools.Within(items, itemBudget); n < len(items) {
			size, items = n, items[:n]
		}
		if err != nil || p.Page == 1 {
			return tools.NewPage(call, items, total, 1, size), err
		}
	}
	items, total, err := fetch((p.Page-1)*size, size)
	return tools.NewPage(call, items, total, p.Page, size), err
}
