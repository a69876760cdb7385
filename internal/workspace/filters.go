package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
)

// Filter chooses among the items of a kind. Its empty fields choose everything.
type Filter interface {
	narrow(context.Context, *Space, *query) error
}

// TextFilter chooses by words.
type TextFilter struct {
	Query string `json:"query" doc:"Words that must all be in the title or text."`
}

func (f TextFilter) narrow(_ context.Context, _ *Space, q *query) error {
	if err := within("query", f.Query, maxTitle); err != nil {
		return err
	}
	terms := searchTerms(f.Query)
	if len(terms) == 0 && strings.TrimSpace(f.Query) != "" {
		return fault.Invalid("invalid_argument", "The query has no letters or digits.").Hint("Search for a word, or leave the query out.")
	}
	for _, term := range slices.Compact(slices.Sorted(slices.Values(terms))) {
		q.require(term)
	}
	return nil
}

// TagFilter chooses by words and a tag.
type TagFilter struct {
	TextFilter
	Tag string `json:"tag" doc:"Only those with this tag."`
}

func (f TagFilter) narrow(ctx context.Context, w *Space, q *query) error {
	if f.Tag != "" {
		tags, err := w.having(ctx, tagNameTerm(f.Tag))
		if err != nil {
			return err
		}
		if len(tags) == 0 {
			return fault.NotFound("tag_not_found", "You have no tag %q.", clip.Runes(f.Tag, maxTagName)).Hint("list_tags lists yours.")
		}
		q.require(refTerm(tags[0].ID))
	}
	return f.TextFilter.narrow(ctx, w, q)
}

// FiledFilter chooses among items that a project can hold.
type FiledFilter struct {
	TagFilter
	ProjectID string `json:"project_id" doc:"Only those of this project."`
}

func (f FiledFilter) narrow(ctx context.Context, w *Space, q *query) error {
	return cmp.Or(w.tiedTo(ctx, q, string(Projects), f.ProjectID, childTerm), f.TagFilter.narrow(ctx, w, q))
}

// tiedTo requires a reference to an item, which must exist: a slip is not an empty list.
func (w *Space) tiedTo(ctx context.Context, q *query, kind, id string, term func(string) string) error {
	if id == "" {
		return nil
	}
	q.require(term(id))
	_, err := w.live(ctx, kind, id)
	return err
}

func (q *query) equal(name, value string) {
	if value != "" {
		q.require(name + ":" + value)
	}
}

// ProjectFilter chooses projects.
type ProjectFilter struct {
	TagFilter
	Status string `json:"status" enum:"active,on_hold,done,archived" doc:"Only those with this status."`
}

func (f ProjectFilter) narrow(ctx context.Context, w *Space, q *query) error {
	q.equal("status", f.Status)
	return f.TagFilter.narrow(ctx, w, q)
}

// TaskFilter chooses tasks.
type TaskFilter struct {
	FiledFilter
	Status      string `json:"status" enum:"open,todo,in_progress,blocked,done,cancelled" doc:"Only those with this status. open is todo, in_progress or blocked."`
	Priority    string `json:"priority" enum:"low,medium,high,urgent" doc:"Only those with this priority."`
	MilestoneID string `json:"milestone_id" doc:"Only those of this milestone."`
	DueFrom     string `json:"due_from" doc:"Only open tasks due on or after this day, soonest first."`
	DueUntil    string `json:"due_until" doc:"Only open tasks due on or before this day, soonest first. today gives today's and the overdue."`
	ClosedSince string `json:"closed_since" doc:"Only tasks done or cancelled on or after this day."`
}

func (f TaskFilter) narrow(ctx context.Context, w *Space, q *query) (err error) {
	q.equal("status", f.Status)
	q.equal("priority", f.Priority)
	switch byDue, closed := f.DueFrom != "" || f.DueUntil != "", isClosed(f.Status); {
	case byDue && (closed || f.ClosedSince != ""), f.ClosedSince != "" && f.Status != "" && !closed:
		return fault.Invalid("invalid_argument", "No task can fit both of these filters.").
			Hint("due_from and due_until choose among open tasks, and closed_since among the done and cancelled.")
	case byDue:
		err = w.between(ctx, q, dueLane, f.DueFrom, f.DueUntil)
	case f.ClosedSince != "":
		var now, first time.Time
		if now, err = w.Now(ctx); err == nil {
			first, err = readDay(f.ClosedSince, now)
			q.lane, q.from = closedLane, db.At(inZone(first, now.Location()))
		}
	}
	return cmp.Or(err, w.tiedTo(ctx, q, string(Milestones), f.MilestoneID, refTerm), f.FiledFilter.narrow(ctx, w, q))
}

// between chooses from a lane of days.
func (w *Space) between(ctx context.Context, q *query, lane, from, until string) error {
	now, err := w.Now(ctx)
	if err != nil {
		return err
	}
	if err := cmp.Or(settleDay(&from, now), settleDay(&until, now)); err != nil {
		return err
	}
	if q.lane, q.from, q.until = lane, dayMoment(from), dayMoment(until); until != "" && until < from {
		return backwards(from, until)
	}
	return nil
}

// PartFilter chooses checklists or comments.
type PartFilter struct {
	TextFilter
	ItemID string `json:"item_id" doc:"Only those of this item."`
}

func (f PartFilter) narrow(ctx context.Context, w *Space, q *query) error {
	return cmp.Or(w.tiedTo(ctx, q, "", f.ItemID, childTerm), f.TextFilter.narrow(ctx, w, q))
}

// TimeFilter chooses time entries.
type TimeFilter struct {
	PartFilter
	From  string `json:"from" doc:"The first day, as YYYY-MM-DD, today or -7d. The list then runs in order of time."`
	Until string `json:"until" doc:"The last day."`
}

func (f TimeFilter) narrow(ctx context.Context, w *Space, q *query) error {
	if f.From != "" || f.Until != "" {
		if err := w.between(ctx, q, timeLane, f.From, f.Until); err != nil {
			return err
		}
	}
	return f.PartFilter.narrow(ctx, w, q)
}

// SearchFilter chooses among items of every kind.
type SearchFilter struct {
	FiledFilter
	Kind    string `json:"kind" enum:"project,task,checklist,comment,note,tag,milestone,event,time_entry,link" doc:"Only items of this kind."`
	Deleted bool   `json:"deleted" doc:"Search the deleted items, which restore_item can bring back."`
}

// Hit is an item that a search found.
type Hit struct {
	Meta
	Kind     string `json:"kind"`
	Title    string `json:"title"`
	Excerpt  string `json:"excerpt,omitempty"`
	ParentID string `json:"parent_id,omitempty"`
}

// Search finds items of every kind, newest first.
func (w *Space) Search(ctx context.Context, f SearchFilter, paging Paging) (Page[Hit], error) {
	q := query{deleted: f.Deleted}
	q.equal("kind", f.Kind)
	if err := f.narrow(ctx, w, &q); err != nil {
		return Page[Hit]{}, err
	}
	if len(q.all) == 0 {
		q.require(anyItem)
	}
	words := phrases(f.Query)
	return page(ctx, w, q, paging, func(records []record) ([]Hit, error) {
		hits := make([]Hit, len(records))
		for i, r := range records {
			item, err := r.decode()
			if err != nil {
				return nil, err
			}
			facts := item.facts()
			hits[i] = Hit{Meta: r.Meta, Kind: r.Kind, Title: facts.label(), Excerpt: excerpt(facts.text, words)}
			if p := slices.IndexFunc(facts.refs, func(r ref) bool { return r.parent }); p >= 0 {
				hits[i].ParentID = facts.refs[p].id
			}
		}
		return hits, nil
	})
}

// label names an item, by the start of its text if it has no title.
func (f facts) label() string {
	return cmp.Or(f.title, clip.Runes(strings.Join(strings.Fields(f.text), " "), 60))
}

// excerpt is the part of text around the first of the words that it holds.
func excerpt(text string, words []phrase) string {
	text = strings.Join(strings.Fields(text), " ")
	lower := strings.ToLower(text) // which keeps the number of characters
	for _, p := range words {
		if before, _, found := strings.Cut(lower, p.units[0]); found {
			if skip := len([]rune(before)) - 40; skip > 0 {
				text = "…" + string([]rune(text)[skip:])
			}
			break
		}
	}
	return clip.Runes(text, 160)
}
