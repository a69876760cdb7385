package insight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/audit"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/rbac"
)

// EntryType is what sort of thing happened.
type EntryType string

// The types. Within one moment, each may cause those after it.
const (
	CutoverStep  EntryType = "cutover"
	CommandRun   EntryType = "command"
	ConfigEdit   EntryType = "config"
	EventLogged  EntryType = "event"
	AlarmRaised  EntryType = "alarm"
	AlarmCleared EntryType = "clear"
	StateChange  EntryType = "state"
)

// EntryTypes lists them in that order.
var EntryTypes = []EntryType{CutoverStep, CommandRun, ConfigEdit, EventLogged, AlarmRaised, AlarmCleared, StateChange}

// Entry is something that happened, or a burst of like things on one device.
type Entry struct {
	At db.Time `json:"at"`
	// After is set where only a collection found it: it happened between After and At.
	After    db.Time        `json:"after,omitzero"`
	Type     EntryType      `json:"type"`
	Device   string         `json:"device,omitempty"`
	Kind     string         `json:"kind,omitempty"` // of an alarm or event, or the table that changed
	Severity alarm.Severity `json:"severity,omitzero"`
	Text     string         `json:"text"`            // of the first, in a burst
	Count    int            `json:"count,omitempty"` // in a burst
	Details  []string       `json:"details,omitempty"`

	change *state.Change
}

// TimelineQuery chooses what happened.
type TimelineQuery struct {
	Selector      string
	From, To      db.Time
	Types         []EntryType // all if empty
	Offset, Limit int

	onlyNotable bool // of the events, only changes and restarts
}

// Timeline is what happened in a period.
type Timeline struct {
	Conclusion string            `json:"conclusion"`
	From       db.Time           `json:"from"`
	To         db.Time           `json:"to"`
	Counts     map[EntryType]int `json:"counts"` // before bursts are folded
	Total      int               `json:"total"`
	Entries    []Entry           `json:"items"` // the newest first
	Unknown    []string          `json:"unknown"`
}

const (
	// MaxEntries is the most that a timeline reads from one source.
	MaxEntries = 50_000
	// burstLength is how long a burst lasts.
	burstLength = time.Minute
	// maxListed is the most devices that a query names; for more, it reads all and sorts them out.
	maxListed = 5000
)

// Timeline merges the sources that the viewer may read.
func (s *Service) Timeline(ctx context.Context, v Viewer, query TimelineQuery) (out Timeline, err error) {
	q, err := s.inquire(ctx, v)
	if err != nil {
		return out, err
	}
	chosen, err := q.choose(ctx, query.Selector)
	if err != nil {
		return out, err
	}
	entries, err := q.happenings(ctx, chosen, query)
	if err != nil {
		return out, err
	}
	out = Timeline{From: query.From, To: query.To, Counts: map[EntryType]int{}, Total: len(entries)}
	for _, e := range entries {
		out.Counts[e.Type] += max(e.Count, 1)
	}
	out.Entries = append([]Entry{}, first(entries[min(query.Offset, len(entries)):], query.Limit)...)
	out.Conclusion, out.Unknown = q.say(q.hedge(sumUp(entries, out.Counts))), q.unknown
	return out, q.addDetails(ctx, out.Entries)
}

// sumUp counts the alarms, and names the last change of configuration that an alarm on the same device followed.
func sumUp(entries []Entry, counts map[EntryType]int) i18n.Msg {
	if entries == nil {
		return i18n.M("Nothing is recorded for this period.")
	}
	edited := each(only(entries, func(e Entry) bool { return e.Type == ConfigEdit }), func(e Entry) string { return e.Device })
	slices.Sort(edited)
	edited = slices.Compact(edited)
	sum := i18n.M("Alarms raised: %d. Cleared: %d.", counts[AlarmRaised], counts[AlarmCleared])
	if len(edited) > 0 {
		sum = i18n.M("%s Configuration changed on %s.", sum, some(edited))
	}
	followed := map[string]db.Time{} // each device's next alarm
	var last *Entry
	var next db.Time
	for i, e := range entries {
		if e.Type == AlarmRaised {
			followed[e.Device] = e.At
		} else if at := followed[e.Device]; e.Type == ConfigEdit && e.After == 0 && at != 0 && at.Sub(e.At) <= changeLead && last == nil {
			last, next = &entries[i], at
		}
	}
	if last != nil {
		sum = i18n.M("%s The change on %s at %s came %d s before an alarm there.", sum, last.Device, last.At, int(next.Sub(last.At).Seconds()))
	}
	return sum
}

// happenings reads the sources, folds bursts, and puts the newest first.
func (q *inquiry) happenings(ctx context.Context, chosen *choice, query TimelineQuery) (entries []Entry, err error) {
	wanted := func(types ...EntryType) bool {
		return len(query.Types) == 0 || slices.ContainsFunc(types, func(t EntryType) bool { return slices.Contains(query.Types, t) })
	}
	for _, source := range []struct {
		wanted bool
		read   func(context.Context, *choice, TimelineQuery) ([]Entry, error)
	}{
		{wanted(AlarmRaised, AlarmCleared) && q.may(rbac.AlarmsRead, i18n.M("alarms")), q.alarmEntries},
		{wanted(EventLogged, ConfigEdit) && q.may(rbac.AlarmsRead, i18n.M("alarms")), q.eventEntries},
		{wanted(ConfigEdit) && q.may(rbac.ConfigRead, i18n.M("stored configurations")), q.configEntries},
		{wanted(StateChange), q.stateEntries},
		{wanted(CutoverStep) && q.may(rbac.CutoversRead, i18n.M("cutovers")), q.cutoverEntries},
		{wanted(CommandRun) && q.may(rbac.UsersAdmin, i18n.M("commands")), q.commandEntries},
	} {
		if !source.wanted {
			continue
		}
		found, err := source.read(ctx, chosen, query)
		if err != nil {
			return nil, err
		}
		entries = append(entries, only(found, func(e Entry) bool {
			return wanted(e.Type) && query.From <= e.At && e.At <= query.To && (e.Device == "" || chosen.has(e.Device))
		})...)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		if a.At != b.At {
			return cmp.Compare(a.At, b.At)
		}
		return cmp.Or(slices.Index(EntryTypes, a.Type)-slices.Index(EntryTypes, b.Type), strings.Compare(a.Device, b.Device), strings.Compare(a.Text, b.Text))
	})
	entries = foldBursts(joinChanges(entries))
	slices.Reverse(entries)
	return entries, nil
}

// joinChanges makes one entry of a change that a collection found and the only one that its device logged in that time.
func joinChanges(oldestFirst []Entry) (joined []Entry) {
	logged := map[string][]int{}
	for _, e := range oldestFirst {
		if e.Type == ConfigEdit && e.change == nil {
			logged[e.Device] = append(logged[e.Device], len(joined))
		} else if e.Type == ConfigEdit {
			within := only(logged[e.Device], func(i int) bool { return joined[i].At >= e.After })
			if delete(logged, e.Device); len(within) == 1 {
				joined[within[0]].change = e.change
				continue
			}
		}
		joined = append(joined, e)
	}
	return joined
}

func foldBursts(oldestFirst []Entry) (folded []Entry) {
	open := map[[3]string]int{}
	for _, e := range oldestFirst {
		key := [3]string{string(e.Type), e.Device, e.Kind}
		i, begun := open[key]
		if !begun || e.At.Sub(folded[i].At) > burstLength || e.Type != AlarmRaised && e.Type != AlarmCleared && e.Type != EventLogged {
			open[key], folded = len(folded), append(folded, e)
			continue
		}
		folded[i].Count, folded[i].Severity = max(folded[i].Count, 1)+1, max(folded[i].Severity, e.Severity)
	}
	return folded
}

func (q *inquiry) admitCut(cut bool) {
	if cut {
		q.admit(i18n.M("A source has more than %d records in this period, and the oldest were not read. Ask for a shorter period or fewer devices.", MaxEntries))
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

func (q *inquiry) alarmEntries(ctx context.Context, chosen *choice, query TimelineQuery) (entries []Entry, err error) {
	sc, named := chosen.scope(query.From, query.To)
	if err := q.admitFeeds(ctx); err != nil || !named {
		return nil, err
	}
	active, more, err := q.Alarms.Active(ctx, sc)
	if err != nil {
		return nil, err
	}
	past, morePast, err := q.Alarms.History(ctx, sc)
	q.admitCut(more || morePast)
	for _, a := range append(only(active, func(a alarm.Alarm) bool { return a.ClearedAt == 0 }), past...) {
		e := Entry{At: a.RaisedAt, Type: AlarmRaised, Device: q.nodeOf(a.Origin).Name, Kind: string(a.Kind), Severity: a.Severity, Text: textOf(&a)}
		if entries = append(entries, e); a.ClearedAt != 0 {
			e.At, e.Type, e.Severity = a.ClearedAt, AlarmCleared, 0
			entries = append(entries, e)
		}
	}
	return entries, err
}

func (q *inquiry) eventEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]Entry, error) {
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
	return each(events, func(e alarm.Event) Entry {
		entry := Entry{At: e.At, Type: EventLogged, Device: q.nodeOf(e.Origin).Name, Kind: string(e.Kind), Text: brief(cmp.Or(e.Cause, e.EventType))}
		if e.Kind == alarm.Config {
			entry.Type, entry.Kind = ConfigEdit, ""
		}
		return entry
	}), nil
}

func (q *inquiry) configEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]Entry, error) {
	return q.changeEntries(ctx, chosen, query, ConfigEdit, state.Config)
}

// stateEntries leaves out ARP and MAC tables, which change whenever a host sleeps.
func (q *inquiry) stateEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]Entry, error) {
	tables := only(parse.Scheduled(), func(t *parse.Table) bool { return t != parse.ARP && t != parse.MACs })
	return q.changeEntries(ctx, chosen, query, StateChange, append(tables, parse.Routes)...)
}

func (q *inquiry) changeEntries(ctx context.Context, chosen *choice, query TimelineQuery, t EntryType, tables ...*parse.Table) ([]Entry, error) {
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
	return each(changes, func(c state.Change) Entry {
		e := Entry{At: c.At, After: c.Since, Type: t, Device: c.Device.Name, Text: fmt.Sprintf("+%d -%d", c.Added, c.Removed), change: &c}
		if t == StateChange {
			e.Kind, e.Text = c.Table.Name, fmt.Sprintf("%s ~%d", e.Text, c.Changed)
		}
		return e
	}), err
}

func (q *inquiry) cutoverEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]Entry, error) {
	devices := chosen.devices
	if chosen.all { // also those that a cutover has replaced
		devices = nil
	} else if devices == nil {
		return nil, nil
	}
	steps, err := q.Cutovers.Events(ctx, devices, query.From, query.To)
	return each(steps, func(e cutover.Event) Entry {
		return Entry{At: e.At, Type: CutoverStep, Kind: e.Kind, Text: q.say(e.Text), Details: []string{some(e.Devices)}}
	}), err
}

// collectors are the tools whose commands are netx's own.
var collectors = []string{state.ScheduledTool, "refreshNetworkState"}

func (q *inquiry) commandEntries(ctx context.Context, chosen *choice, query TimelineQuery) ([]Entry, error) {
	var names []string
	if !chosen.all && len(chosen.devices) <= maxListed {
		names = each(chosen.devices, func(d *inventory.Device) string { return d.Name })
	}
	rows, err := q.Audit.Sent(ctx, names, collectors, query.From, query.To, MaxEntries)
	q.admitCut(len(rows) == MaxEntries)
	return each(rows, func(r audit.Entry) Entry {
		return Entry{At: r.At, Type: CommandRun, Device: r.Device, Text: brief(r.User + ": " + r.Arguments)}
	}), err
}

// addDetails gives each change its first lines or rows.
func (q *inquiry) addDetails(ctx context.Context, entries []Entry) (err error) {
	const mostRows, largeChange = 3, 1000
	for i := range entries {
		e, c := &entries[i], entries[i].change
		var rows []state.RowChange
		switch {
		case c == nil:
		case c.Table == state.Config:
			e.Details, err = q.changedLines(ctx, *c)
		case c.Added+c.Removed+c.Changed <= largeChange:
			rows, err = q.State.Rows(ctx, *c)
			e.Details = each(first(rows, mostRows), func(r state.RowChange) string { return brief(rowChange(c.Table, r)) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func rowChange(t *parse.Table, r state.RowChange) string {
	switch {
	case r.Before == nil:
		return "+ " + t.Key(r.After)
	case r.After == nil:
		return "- " + t.Key(r.Before)
	}
	return "~ " + t.Key(r.After) + ": " + strings.Join(each(r.Columns(), func(c *parse.Column) string {
		return c.Name + " " + c.Text(r.Before) + " → " + c.Text(r.After)
	}), ", ")
}
