package workspace

import (
	"context"
	"math"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/db"
)

// Action is what happened to an item.
type Action string

// The actions.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Deleted   Action = "deleted"
	Restored  Action = "restored"
	Published Action = "published"
)

// Activity is one change to a workspace.
type Activity struct {
	At     db.Time `json:"at" db:"changed_at"`
	Seq    int64   `json:"-" db:"seq"`
	Action Action  `json:"action" db:"action"`
	ItemID string  `json:"item_id" db:"item_id"`
	Title  string  `json:"title" db:"title"`
	Fields string  `json:"fields,omitempty" db:"fields"` // the comma list of those that an update changed
}

const activityColumns = `changed_at, seq, action, item_id, title, fields`

func (c *change) log(action Action, r record, f fields, changed string) {
	c.changes++
	c.activity = append(c.activity, Activity{db.At(c.now), c.changes, action, r.ID, f.facts().label(), changed})
}

// ActivityFilter chooses changes.
type ActivityFilter struct {
	ItemID string `json:"item_id" doc:"Only those of this item."`
	Action Action `json:"action" enum:"created,updated,deleted,restored,published" doc:"Only changes of this sort."`
	Since  string `json:"since" doc:"Only changes from this day or time on, such as yesterday or -2h."`
}

// Activity lists changes, newest first.
func (w *Space) Activity(ctx context.Context, f ActivityFilter, paging Paging) (Page[Activity], error) {
	after, err := paging.after()
	if err != nil {
		return Page[Activity]{}, err
	}
	if after == nil {
		after = &place{Moment: math.MaxInt64}
	}
	rest, args := `AND (changed_at, seq) < (?, ?)`, []any{after.Moment, int64(after.Seq)}
	if f.Since != "" {
		now, err := w.Now(ctx)
		if err != nil {
			return Page[Activity]{}, err
		}
		since, _, err := readTime(f.Since, now)
		if err != nil {
			return Page[Activity]{}, err
		}
		rest, args = rest+` AND changed_at >= ?`, append(args, db.At(since))
	}
	if f.ItemID != "" {
		if _, err := w.find(ctx, "", f.ItemID); err != nil {
			return Page[Activity]{}, err
		}
		rest, args = rest+` AND item_id = ?`, append(args, f.ItemID)
	}
	if f.Action != "" {
		rest, args = rest+` AND action = ?`, append(args, f.Action)
	}
	var rows []Activity
	err = w.own(ctx, &rows, `SELECT `+activityColumns+` FROM workspace_activity`, rest+` ORDER BY changed_at DESC, seq DESC LIMIT ?`, append(args, paging.limit()+1)...)
	if err != nil {
		return Page[Activity]{}, err
	}
	return cut(rows, paging, func(i int) place { return place{Moment: rows[i].At, Seq: uint32(rows[i].Seq)} })
}

// Summary is a workspace at a glance.
type Summary struct {
	Now      time.Time         `json:"now"`
	TimeZone string            `json:"time_zone"`
	Items    map[string]uint64 `json:"items"` // by kind
	Tasks    map[string]uint64 `json:"tasks"` // by status
	Overdue  int               `json:"tasks_overdue"`
	DueToday int               `json:"tasks_due_today"`
	// The rest covers the days from Since to today.
	Since   string `json:"since"`
	Closed  int    `json:"tasks_closed"`
	Minutes int64  `json:"minutes_logged"`
}

// Summary counts what the workspace holds, and what was done in the last days, today included.
func (w *Space) Summary(ctx context.Context, days int) (Summary, error) {
	now, err := w.Now(ctx)
	if err != nil {
		return Summary{}, err
	}
	today, first := db.At(dayOf(now)), dayOf(now).AddDate(0, 0, 1-days)
	s := Summary{Now: now.Truncate(time.Second), TimeZone: now.Location().String(), Since: first.Format(time.DateOnly),
		Items: map[string]uint64{}, Tasks: map[string]uint64{}}
	statuses := []string{"todo", "in_progress", "blocked", "done", "cancelled"}
	var terms []string
	for kind := range blanks {
		terms = append(terms, kindTerm(kind))
	}
	for _, status := range statuses {
		terms = append(terms, "status:"+status)
	}
	sets, err := w.sets(ctx, terms...)
	if err != nil {
		return s, err
	}
	for kind := range blanks {
		s.Items[kind] = sets.any(kindTerm(kind)).GetCardinality()
	}
	for _, status := range statuses {
		s.Tasks[status] = sets.any("status:" + status).AndCardinality(sets.any(kindTerm(string(Tasks))))
	}
	const inLane = `AND lane = ? AND moment BETWEEN ? AND ?`
	// Whole days are counted from their terms, and only the rest of the period's first day task by task.
	since := inZone(first, now.Location())
	firstWhole := db.At(since.Add(day - time.Millisecond).Truncate(day))
	var closedEarly []int
	if err := w.own(ctx, &closedEarly, `SELECT COUNT(*) FROM workspace_items`, inLane, closedLane, db.At(since), firstWhole-1); err != nil {
		return s, err
	}
	s.Closed = closedEarly[0]
	for count, span := range map[*int][2]string{
		&s.Overdue:  {dayTerm(dueLane, 0), dayTerm(dueLane, today-1)},
		&s.DueToday: {dayTerm(dueLane, today), dayTerm(dueLane, today)},
		&s.Closed:   {dayTerm(closedLane, firstWhole), dayTerm(closedLane, forever)},
	} {
		set, err := w.spanning(ctx, span[0], span[1])
		if err != nil {
			return s, err
		}
		*count += int(set.GetCardinality()) //nolint:gosec // a set holds 32-bit numbers
	}
	var entries []string
	err = w.own(ctx, &entries, `SELECT data FROM workspace_items`, inLane, timeLane, db.At(first), today)
	for _, data := range entries {
		s.Minutes += gjson.Get(data, "minutes").Int()
	}
	return s, err
}
