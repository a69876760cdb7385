package insight

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/rbac"
	"netx/tools"
)

type queryInput struct {
	Table string `json:"table" required:"true" enum:"facts,interfaces,optics,lldp_neighbors,arp,macs,vrfs,routes,bgp_neighbors,ospf_neighbors,ospf_interfaces,isis_neighbors,ldp_neighbors,bfd_sessions,vrrp_groups,l2vpn_neighbors" doc:"The table. routes has rows only once refreshNetworkState was asked for it."`
	Chosen
	Filters []string `json:"filters" max:"20" doc:"Conditions that must all hold, such as oper=down, state!=full|2way, in_errors>0 or description~uplink (contains). Ports and MACs match in any spelling. prefix=10.1.2.3 finds the routes that cover an address, and ip=10.1.0.0/16 the addresses in a network."`
	Columns []string `json:"columns" max:"40" list:"true" doc:"The columns to give, beside device; all if left out. platform, device_area and device_role count as columns."`
	CountBy []string `json:"count_by" max:"4" list:"true" doc:"Count the rows by these columns, in place of listing them."`
	Sort    string   `json:"sort" doc:"A column to sort rows by; -in_errors puts the largest first."`
	At      string   `json:"at" doc:"A past time, such as 2026-03-01T10:00:00Z or -2h, to see what was known then."`
	Paging
}

// QueryResult is the answer of queryNetworkState.
type QueryResult struct {
	Table     string              `json:"table"`
	At        db.Time             `json:"at,omitzero"`
	Total     int                 `json:"total"`
	Groups    int                 `json:"groups,omitempty"`
	Undecided int                 `json:"undecided,omitempty"`
	Note      string              `json:"note,omitempty"`
	Seen      map[string][]string `json:"values_seen,omitempty"`
	Coverage  Coverage            `json:"coverage"`
	Listing
}

func (g State) queryNetworkState() *tools.Tool {
	return tools.Define(tools.Spec{
		Name: "queryNetworkState", Group: tools.Insight, Scope: rbac.DevicesRead, ReadOnly: true,
		Description: i18n.M("Query the collected state of any number of routers in vendor-neutral tables, now or at a past time: ports, neighbours, ARP, routes and more. Reaches no router. Read coverage first: it gives the data's age and the devices that are stale or unknown, for which no rows doesn't mean fine. A column that a row lacks is unknown."),
	}, func(ctx context.Context, call *tools.Call, in queryInput) (QueryResult, error) {
		q, columns, err := in.question()
		if err == nil {
			q.Query, err = g.query(ctx, in.Chosen, in.At)
		}
		if err != nil {
			return QueryResult{}, err
		}
		a, err := g.Store.Ask(ctx, q)
		if err != nil {
			return QueryResult{}, err
		}
		out := QueryResult{Table: q.Table.Name, At: q.At, Total: a.Total, Groups: len(a.Groups), Undecided: a.Undecided, Seen: a.Seen,
			Coverage: Cover(call, &a.Coverage, q.At)}
		if a.Undecided > 0 {
			out.Note = call.T(i18n.M("%d more rows lack a number that a filter compares, so they may fit too.", a.Undecided))
		}
		total, item := a.Total, func(i int) any { return wireRow(a.Rows[i], columns, q.At) }
		if q.CountBy != nil {
			total, item = len(a.Groups), func(i int) any { return wireGroup(a.Groups[i], q.CountBy) }
		}
		out.Listing, err = in.list(call, room(out), total, item)
		return out, err
	})
}

func (in queryInput) question() (q state.Question, columns []state.Field, err error) {
	q = state.Question{Table: parse.TableNamed(in.Table), Most: in.end()}
	for _, text := range in.Filters {
		filter, err := state.ParseFilter(q.Table, text)
		if err != nil {
			return q, nil, err
		}
		q.Filters = append(q.Filters, filter)
	}
	fields := func(names ...string) (fields []state.Field) {
		for _, name := range names {
			f, unknown := state.FieldNamed(q.Table, name)
			if unknown != nil {
				err = unknown
			} else if !slices.ContainsFunc(fields, func(other state.Field) bool { return other.Name == f.Name }) {
				fields = append(fields, f)
			}
		}
		return fields
	}
	q.CountBy, columns = fields(in.CountBy...), fields(append([]string{"device"}, in.Columns...)...)
	if len(in.Columns) == 0 {
		columns = append(columns, state.Fields(q.Table)...)
	}
	if in.Sort != "" {
		in.Sort, q.Descending = strings.CutPrefix(in.Sort, "-")
		if by := fields(in.Sort); by != nil {
			q.Sort = &by[0]
		}
	}
	return q, columns, err
}

// object is a JSON object without its closing brace, whose fields keep their order.
type object []byte

func (o object) with(f state.Field, text string) object {
	var value any = text
	switch {
	case text == "":
		value = nil
	case f.Numeric():
		value = json.Number(text)
	case f.List():
		value = strings.Fields(text)
	}
	encoded, _ := tools.Marshal(value) // text and parsed numbers always encode
	return append(append(append(o, `"`+f.Name+`":`...), encoded...), ',')
}

// close ends the object with the fields of a struct.
func (o object) close(rest any) json.RawMessage {
	text, _ := tools.Marshal(rest) // plain fields always encode
	if len(text) == len("{}") {
		o = o[:len(o)-1]
	}
	return append(json.RawMessage(o), text[1:]...)
}

func wireRow(found state.Found, columns []state.Field, at db.Time) json.RawMessage {
	o := object("{")
	for _, f := range columns {
		if text := f.Text(found.Status.Device, found.Row); text != "" {
			o = o.with(f, text)
		}
	}
	return o.close(stalenessOf(*found.Status, at))
}

func wireGroup(g state.Group, by []state.Field) json.RawMessage {
	o := object("{")
	for i, f := range by {
		o = o.with(f, g.Values[i])
	}
	return o.close(struct {
		Count int `json:"count"`
	}{g.Count})
}
