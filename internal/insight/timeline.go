package insight

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/clip"
	"netx/internal/db"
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

func (query TimelineQuery) wants(types ...EntryType) bool {
	return len(query.Types) == 0 || slices.ContainsFunc(types, func(t EntryType) bool { return slices.Contains(query.Types, t) })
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
	out.Entries = each(page(entries, query.Offset, query.Limit), func(e *Entry) Entry { return *e })
	if len(entries) == 0 && query.wants(AlarmRaised, AlarmCleared, EventLogged) && q.Scopes.Has(rbac.AlarmsRead) {
		q.doubtUnheard(chosen)
	}
	out.Conclusion, out.Unknown = q.say(q.hedge(q.sumUp(entries, out.Counts, query))), q.unknown
	return out, q.addDetails(ctx, out.Entries)
}

// sumUp counts the alarms, if they were read, and names the last change of configuration that an alarm on the same device followed.
func (q *inquiry) sumUp(entries []*Entry, counts map[EntryType]int, query TimelineQuery) i18n.Msg {
	if len(entries) == 0 {
		return i18n.M("Nothing is recorded for this period.")
	}
	sum := i18n.M("Items: %d.", len(entries))
	if query.wants(AlarmRaised) && query.wants(AlarmCleared) && q.Scopes.Has(rbac.AlarmsRead) {
		sum = i18n.M("Alarms raised: %d. Cleared: %d.", counts[AlarmRaised], counts[AlarmCleared])
	}
	if edits := only(entries, func(e *Entry) bool { return e.Type == ConfigEdit }); edits != nil {
		sum = i18n.M("%s Configuration changed on %s.", sum, some(distinct(each(edits, func(e *Entry) string { return e.Device }))))
	}
	followed := map[string]db.Time{} // each device's next alarm
	var last *Entry
	var next db.Time
	for _, e := range entries {
		if e.Type == AlarmRaised {
			followed[e.Device] = e.At
		} else if at := followed[e.Device]; e.Type == ConfigEdit && e.After == 0 && at != 0 && at.Sub(e.At) <= changeLead && last == nil {
			last, next = e, at
		}
	}
	if last != nil {
		sum = i18n.M("%s The change on %s at %s came %d s before an alarm there.", sum, last.Device, last.At, int(next.Sub(last.At).Seconds()))
	}
	return sum
}

// happenings reads the sources, folds bursts, and puts the newest first.
func (q *inquiry) happenings(ctx context.Context, chosen *choice, query TimelineQuery) (entries []*Entry, err error) {
	wanted := query.wants
	if wanted(AlarmRaised, AlarmCleared, EventLogged, ConfigEdit) && q.may(rbac.AlarmsRead, i18n.M("alarms")) {
		if err := q.admitFeeds(ctx); err != nil {
			return nil, err
		}
	}
	for _, source := range []struct {
		wanted bool
		read   func(context.Context, *choice, TimelineQuery) ([]*Entry, error)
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
		entries = append(entries, only(found, func(e *Entry) bool {
			return wanted(e.Type) && query.From <= e.At && e.At <= query.To && (e.Device == "" || chosen.has(e.Device))
		})...)
	}
	slices.SortFunc(entries, func(a, b *Entry) int {
		if a.At != b.At {
			return cmp.Compare(a.At, b.At)
		}
		return cmp.Or(slices.Index(EntryTypes, a.Type)-slices.Index(EntryTypes, b.Type), strings.Compare(a.Device, b.Device), strings.Compare(a.Text, b.Text),
			strings.Compare(a.Kind, b.Kind), cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.After, b.After))
	})
	entries = joinChanges(foldBursts(entries))
	slices.Reverse(entries)
	return entries, nil
}

// joinChanges makes one entry of a change that a collection found and the only one that its device logged in that time.
func joinChanges(oldestFirst []*Entry) (joined []*Entry) {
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

// foldBursts makes one entry of like alarms or events on a device, and of a change that was logged in the same words twice.
func foldBursts(oldestFirst []*Entry) (folded []*Entry) {
	open := map[[3]string]*Entry{}
	for _, e := range oldestFirst {
		key := [3]string{string(e.Type), e.Device, e.Kind}
		if e.Type == ConfigEdit {
			key[2] = e.Text
		}
		switch begun := open[key]; {
		case e.change != nil, e.Type == CutoverStep, e.Type == CommandRun:
			folded = append(folded, e)
		case begun == nil || e.At.Sub(begun.At) > burstLength:
			open[key], folded = e, append(folded, e)
		default:
			begun.Count, begun.Severity = max(begun.Count, 1)+1, max(begun.Severity, e.Severity)
		}
	}
	return folded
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
			e.Details = each(clip.First(rows, mostRows), func(r state.RowChange) string { return brief(rowChange(c.Table, r)) })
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
