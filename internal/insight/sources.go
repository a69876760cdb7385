package insight

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/audit"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
)

func (q *inquiry) admitCut(cut bool) {
	if cut {
		q.doubt(i18n.M("A source has more than %d records in this period, and the oldest were not read. Ask for a shorter period or fewer devices.", MaxEntries))
	}
}

// scope is false if no alarm has ever named a chosen device.
func (c *choice) scope(from, to db.Time) (alarm.Scope, bool) {
	sc := alarm.Scope{From: from, To: to, Limit: MaxEntries}
	if len(c.origins) <= maxListed {
		sc.Nodes = c.origins
	}
	return sc, c.all || c.origins != nil
}

func (q *inquiry) alarmEntries(ctx context.Context, chosen *choice, query TimelineQuery) (entries []*Entry, err error) {
	sc, named := chosen.scope(query.From, query.To)
	if !named {
		return nil, nil
	}
	current, more, err := q.Alarms.Raised(ctx, sc)
	if err != nil {
		return nil, err
	}
	past, morePast, err := q.Alarms.Past(ctx, sc)
	q.admitCut(more || morePast)
	names := map[*alarm.Origin]string{}
	for _, a := range append(current, past...) {
		name, met := names[a.Origin]
		if !met {
			name = q.nodeOf(a.Origin).Name
			names[a.Origin] = name
		}
		e := &Entry{At: a.RaisedAt, Type: AlarmRaised, Device: name, Kind: string(a.Kind), Severity: a.Severity, Text: textOf(a)}
		if entries = append(entries, e); a.ClearedAt != 0 {
			entries = append(entries, &Entry{At: a.ClearedAt, Type: AlarmCleared, Device: name, Kind: e.Kind, Text: e.Text})
		}
	}
	return entries, err
}

func (q *inquiry) eventEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]*Entry, error) {
	sc, named := chosen.scope(query.From, query.To)
	if !named {
		return nil, nil
	}
	// Changes and restarts are read by themselves, so that chatter can't crowd them out.
	notable := []alarm.Kind{alarm.Config, alarm.Reboot}
	var events []alarm.Event
	for _, sc.Kinds = range [][]alarm.Kind{notable, only(alarm.Kinds, func(k alarm.Kind) bool { return !slices.Contains(notable, k) })} {
		found, more, err := q.Alarms.Events(ctx, sc)
		if err != nil {
			return nil, err
		}
		q.admitCut(more)
		if events = append(events, found...); query.onlyNotable {
			break
		}
	}
	return each(events, func(e alarm.Event) *Entry {
		entry := &Entry{At: e.At, Type: EventLogged, Device: q.nodeOf(&e.Origin).Name, Kind: string(e.Kind), Text: brief(cmp.Or(e.Cause, e.EventType))}
		if e.Kind == alarm.Config {
			entry.Type, entry.Kind = ConfigEdit, ""
		}
		return entry
	}), nil
}

func (q *inquiry) configEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]*Entry, error) {
	return q.changeEntries(ctx, chosen, query, ConfigEdit, state.Config)
}

// stateEntries leaves out ARP and MAC tables, which change whenever a host sleeps.
func (q *inquiry) stateEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]*Entry, error) {
	tables := only(parse.Scheduled(), func(t *parse.Table) bool { return t != parse.ARP && t != parse.MACs })
	return q.changeEntries(ctx, chosen, query, StateChange, append(tables, parse.Routes)...)
}

func (q *inquiry) changeEntries(ctx context.Context, chosen *choice, query TimelineQuery, t EntryType, tables ...*parse.Table) ([]*Entry, error) {
	watched := state.Config
	if t == StateChange {
		watched = parse.Interfaces
	}
	statuses, err := q.State.Statuses(ctx, watched, state.Query{Devices: chosen.devices})
	if err != nil {
		return nil, err
	}
	if blind := only(statuses, func(s state.Status) bool { return !s.Unsupported() && (s.CollectedAt < query.From || !s.OK()) }); blind != nil {
		q.admit(i18n.M("Changes may be missing on %d devices whose %s was not collected in this period, or failed last time (%s).", len(blind), watched.Name,
			some(each(blind, func(s state.Status) string { return s.Device.Name }))))
	}
	changes, err := q.State.Changes(ctx, state.Period{Devices: chosen.devices, Tables: tables, From: query.From, To: query.To})
	return each(changes, func(c state.Change) *Entry {
		e := &Entry{At: c.At, After: c.Since, Type: t, Device: c.Device.Name, Text: fmt.Sprintf("+%d -%d", c.Added, c.Removed), change: &c}
		if t == StateChange {
			e.Kind, e.Text = c.Table.Name, fmt.Sprintf("%s ~%d", e.Text, c.Changed)
		}
		return e
	}), err
}

func (q *inquiry) cutoverEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]*Entry, error) {
	devices := chosen.devices
	if chosen.all { // also those that a cutover has replaced
		devices = nil
	} else if devices == nil {
		return nil, nil
	}
	steps, err := q.Cutovers.Events(ctx, devices, query.From, query.To)
	// A wave is judged again whenever it is captured, waived or closed. Only a verdict that differs from its last is news.
	verdicts := map[string]string{} // by wave
	steps = only(steps, func(e cutover.Event) bool {
		if e.RunID == "" {
			return true
		}
		last := verdicts[e.WaveID]
		verdicts[e.WaveID] = q.say(e.Text)
		return verdicts[e.WaveID] != last
	})
	return each(steps, func(e cutover.Event) *Entry {
		return &Entry{At: e.At, Type: CutoverStep, Kind: e.Kind, Text: q.say(e.Text), Details: []string{some(e.Devices)}}
	}), err
}

// collectors are the tools whose commands are netx's own.
var collectors = []string{state.ScheduledTool, "refreshNetworkState"}

func (q *inquiry) commandEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]*Entry, error) {
	var names []string
	if !chosen.all && len(chosen.devices) <= maxListed {
		names = each(chosen.devices, func(d *inventory.Device) string { return d.Name })
	}
	rows, err := q.Audit.Sent(ctx, names, collectors, query.From, query.To, MaxEntries)
	q.admitCut(len(rows) == MaxEntries)
	return each(rows, func(r audit.Entry) *Entry {
		return &Entry{At: r.At, Type: CommandRun, Device: r.Device, Text: brief(r.User + ": " + r.Arguments)}
	}), err
}
