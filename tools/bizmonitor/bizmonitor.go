// Package bizmonitor is the tools that show cutovers, and the operations that set them up.
//
// On the wire a cutover is a project, a wave is a batch, and one device's part of a capture is a collect batch. A task
// is a device's place in a cutover.
package bizmonitor

import (
	"strings"

	"netx/i18n"
	"netx/internal/cutover"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/rbac"
	"netx/tools"
)

// Group declares the tools.
type Group struct {
	Store     *cutover.Store
	Inventory *inventory.Store
}

// Tools lists them, and then the operations.
func (g Group) Tools() []*tools.Tool {
	return append([]*tools.Tool{g.listMonitors(), g.listBatches(), g.getContext(), g.getBoard(), g.listReds(), g.getDiffs(), g.getBatch(), g.getRaw()},
		append(g.setUp(), g.reading()...)...)
}

func reader(name string, description i18n.Msg) tools.Spec {
	return tools.Spec{Name: name, Group: tools.BizMonitor, Scope: rbac.CutoversRead, ReadOnly: true, Description: description}
}

// need refuses a call that gives none of some ids.
func need(names string, ids ...string) error {
	if strings.TrimSpace(strings.Join(ids, "")) != "" {
		return nil
	}
	return fault.Invalid(names+"_required", "The argument %s is required.", names).Hint("listBizMonitors, or `netx cutover list`, lists them.")
}

// Paging is the arguments of a list whose default page is as much as fits.
type Paging struct {
	Limit  int `json:"limit,omitempty" min:"1" max:"500" doc:"Items to give. The default is as many as fit in 9 KB."`
	Offset int `json:"offset,omitempty" min:"0" doc:"Items to skip."`
}

// most is how many items to read.
func (p Paging) most(usual int) int {
	if p.Limit > 0 {
		return p.Limit
	}
	return usual
}

// room leaves space in an answer for what surrounds its lists.
const room = tools.Budget - 600

// fit cuts a default page to the items that fit in some bytes, of which there is at least one.
func fit[T any](p Paging, items []T, bytes int) []T {
	if p.Limit <= 0 {
		items = items[:tools.Within(items, bytes)]
	}
	return append([]T{}, items...)
}

func window[T any](p Paging, all []T) []T {
	all = all[min(p.Offset, len(all)):]
	return all[:min(p.most(100), len(all))]
}

// Listing is one page of a list.
type Listing[T any] struct {
	Total  int    `json:"total"`
	Offset int    `json:"offset"`
	Limit  int    `json:"limit"`
	Next   string `json:"next,omitempty"`
	Items  []T    `json:"items"`
}

func listing[T any](call *tools.Call, p Paging, items []T, total int) Listing[T] {
	items = fit(p, items, room)
	return Listing[T]{total, p.Offset, p.most(len(items)), more(call, p, len(items), total), items}
}

func more(call *tools.Call, p Paging, shown, total int) string {
	if p.Offset+shown >= total {
		return ""
	}
	return call.T(i18n.M("Partial: %d of %d. Call again with offset=%d.", shown, total, p.Offset+shown))
}

func say(call *tools.Call, messages []i18n.Msg) []string {
	lines := make([]string, len(messages))
	for i, m := range messages {
		lines[i] = call.T(m)
	}
	return lines
}
