package ops

import (
	"context"
	"strings"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/usersql"
	"netx/rbac"
	"netx/tools"
)

// Alarms is what the group's alarm tools work with.
type Alarms struct {
	Store     *alarm.Store
	SQL       *usersql.Engine
	Inventory *inventory.Store
	// RootCauses, if set while netx is wired, gives runNmsDiagnostics the likeliest causes, best first.
	// It must leave out what the caller's scopes don't cover. Causes that come with an error are not all there may be.
	RootCauses func(context.Context, *tools.Call) ([]RootCause, error)
}

// Tools declares the alarm tools, and the operations on alarms that MCP doesn't offer.
func (g *Alarms) Tools() []*tools.Tool {
	return append([]*tools.Tool{g.runNmsDiagnostics(), g.queryNmsAlarms(), g.queryNmsAlarmsRaw(), g.aggregateNmsAlarms(), g.aggregateNmsAlarmsRaw(),
		g.listNmsAlarmFields(), g.queryNmsNeInventory(), g.getNmsNe(), g.sqlQueryNms()}, g.operations()...)
}

func alarmSpec(name string, description i18n.Msg) tools.Spec {
	return tools.Spec{Name: name, Group: tools.Ops, Scope: rbac.AlarmsRead, ReadOnly: true, Description: description}
}

// AlarmItem is an alarm on the wire.
type AlarmItem struct {
	Number         int64          `json:"number,omitempty"`
	Key            string         `json:"alarm_key"`
	DeviceID       string         `json:"-"` // empty unless netx manages the device
	NEID           string         `json:"ne_id"`
	NEName         *string        `json:"ne_name,omitempty"`
	UserLabel      string         `json:"user_label"`
	HostName       string         `json:"host_name"`
	NEType         string         `json:"ne_type"`
	Object         string         `json:"object_name"`
	EventType      string         `json:"event_type"`
	Cause          string         `json:"native_probable_cause"`
	NotificationID string         `json:"notification_id"`
	Severity       alarm.Severity `json:"perceived_severity"`
	IsCleared      string         `json:"is_cleared"`
	TimeCreated    db.Time        `json:"time_created"`
	LastSeen       db.Time        `json:"last_seen_at"`
	ClearedAt      db.Time        `json:"cleared_at,omitzero"`
	ClearedBy      string         `json:"cleared_by,omitempty"`
	Source         string         `json:"source"`
	Kind           alarm.Kind     `json:"kind"`
	Port           string         `json:"port,omitempty"`
	Peer           string         `json:"peer,omitempty"`
	Count          int            `json:"count"`
	AckedBy        string         `json:"acked_by,omitempty"`
	AckNote        string         `json:"ack_note,omitempty"`
	Flapping       bool           `json:"flapping,omitempty"`
	Expected       bool           `json:"expected,omitempty"`
	Window         string         `json:"window,omitempty"`
}

func alarmItem(call *tools.Call, r *alarm.Row) AlarmItem {
	item := AlarmItem{Number: r.ID, Key: r.Key, DeviceID: r.DeviceID, NEID: r.NEID, NEName: new(""), HostName: r.Host, Object: r.Object, EventType: r.EventType, Cause: r.Cause,
		NotificationID: r.NotificationID, Severity: r.Severity, IsCleared: r.IsCleared(), TimeCreated: r.RaisedAt, LastSeen: r.LastSeen,
		ClearedAt: r.ClearedAt, ClearedBy: r.ClearedBy, Source: r.Source, Kind: r.Kind, Port: r.Port, Peer: r.Peer, Count: r.Count,
		AckedBy: r.AckedBy, AckNote: r.AckNote, Flapping: r.Flapping, Expected: r.Expected}
	if r.NE != nil {
		item.NEName, item.UserLabel, item.NEType = listedName(r.NE), r.NE.UserLabel, r.NE.Type
	}
	if call.Caller.Scopes.Has(rbac.WorkspaceRead) {
		item.Window = r.Window
	}
	return item
}

// listedName is nil for the placeholder that UME gives an NE with no name.
func listedName(ne *alarm.NE) *string {
	if strings.EqualFold(ne.Name, "ME{"+ne.ID+"}") {
		return nil
	}
	return &ne.Name
}

// AlarmPage is a page of alarms, and how far it can be relied on.
type AlarmPage[T any] struct {
	Health
	tools.Page[T]
	Meta timeMeta `json:"meta"`
}

func alarmPage[T any](ctx context.Context, g *Alarms, call *tools.Call, in AlarmQuery, order alarm.Order, withRaw bool, show func(*alarm.Row) T) (out AlarmPage[T], err error) {
	f, err := g.filter(ctx, in.AlarmFilter)
	if err != nil {
		return out, err
	}
	if out.Page, err = fitPage(call, in.Paging, func(offset, limit int) ([]T, int, error) {
		rows, total, err := g.Store.List(ctx, f, order, offset, limit, withRaw)
		items := make([]T, len(rows))
		for i, r := range rows {
			items[i] = show(r)
		}
		return items, total, err
	}); err != nil {
		return out, err
	}
	out.Meta = lastSeen
	out.Health, err = g.healthOf(ctx, call, f, out.Total)
	return out, err
}

// AlarmQuery is a page of the alarms that fit a filter.
type AlarmQuery struct {
	AlarmFilter
	Paging
}

// AlarmList is the arguments of queryNmsAlarms.
type AlarmList struct {
	AlarmQuery
	OrderBy string `json:"order_by" default:"time_created" enum:"time_created,last_seen_at,cleared_at,perceived_severity" doc:"What to sort by."`
}

func (g *Alarms) queryNmsAlarms() *tools.Tool {
	return tools.Define(alarmSpec("queryNmsAlarms",
		i18n.M("List current alarms from all sources, newest first, or cleared ones with is_cleared=true. Read warning and feeds first: with a feed down, a lack of alarms means nothing. To count, use aggregateNmsAlarms.")),
		func(ctx context.Context, call *tools.Call, in AlarmList) (AlarmPage[AlarmItem], error) {
			return alarmPage(ctx, g, call, in.AlarmQuery, alarm.Order{By: in.OrderBy}, false, func(r *alarm.Row) AlarmItem { return alarmItem(call, r) })
		})
}
