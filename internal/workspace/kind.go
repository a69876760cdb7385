package workspace

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/redact"
)

// Kind is a kind of item, whose fields are T. A field with a doc tag is one that users set.
type Kind[T any] string

// The kinds.
const (
	Projects    Kind[Project]   = "project"
	Tasks       Kind[Task]      = "task"
	Checklists  Kind[Checklist] = "checklist"
	Comments    Kind[Comment]   = "comment"
	Notes       Kind[Note]      = "note"
	Tags        Kind[Tag]       = "tag"
	Milestones  Kind[Milestone] = "milestone"
	Events      Kind[Event]     = "event"
	TimeEntries Kind[TimeEntry] = "time_entry"
	Links       Kind[Link]      = "link"
)

var blanks = map[string]func() fields{
	string(Projects): Projects.blank, string(Tasks): Tasks.blank, string(Checklists): Checklists.blank, string(Comments): Comments.blank,
	string(Notes): Notes.blank, string(Tags): Tags.blank, string(Milestones): Milestones.blank, string(Events): Events.blank,
	string(TimeEntries): TimeEntries.blank, string(Links): Links.blank,
}

func (Kind[T]) blank() fields { return any(new(T)).(fields) }

// Item is one item. Its JSON is one flat object.
type Item[T any] struct {
	Meta
	Fields T
	// Warnings is what its owner should know about it now, such as a selector that fits no device.
	Warnings []i18n.Msg
}

// MarshalJSON implements json.Marshaler. It leaves out the warnings, which need a language.
func (i Item[T]) MarshalJSON() ([]byte, error) {
	meta, err := json.Marshal(i.Meta)
	if err != nil {
		return nil, err
	}
	rest, err := json.Marshal(i.Fields)
	if err != nil {
		return nil, err
	}
	return append(append(meta[:len(meta)-1], ','), rest[1:]...), nil
}

// Create adds an item.
func (k Kind[T]) Create(ctx context.Context, w *Space, item T) (Item[T], error) {
	var r record
	err := w.change(ctx, func(c *change) (err error) {
		r, err = c.create(ctx, string(k), any(&item).(fields))
		return err
	})
	if err != nil {
		return Item[T]{}, err
	}
	return k.one(ctx, w, r)
}

// CreateAll adds items, all or none.
func (k Kind[T]) CreateAll(ctx context.Context, w *Space, items []T) error {
	return w.change(ctx, func(c *change) error {
		for _, item := range items {
			if _, err := c.create(ctx, string(k), any(&item).(fields)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Get returns an item in full.
func (k Kind[T]) Get(ctx context.Context, w *Space, id string) (Item[T], error) {
	r, err := w.live(ctx, string(k), id)
	if err != nil {
		return Item[T]{}, err
	}
	return k.one(ctx, w, r)
}

// Update lets edit change an item's fields, unless the item has moved on from version.
// edit replaces a slice, and doesn't write into it.
func (k Kind[T]) Update(ctx context.Context, w *Space, id string, version int64, edit func(*T) error) (Item[T], error) {
	var r record
	err := w.change(ctx, func(c *change) (err error) {
		if r, err = c.live(ctx, string(k), id); err != nil {
			return err
		}
		if err := checkVersion(r, version); err != nil {
			return err
		}
		old, err := r.decode()
		if err != nil {
			return err
		}
		shown, err := k.show(ctx, c.Space, []record{r})
		if err != nil {
			return err
		}
		next := any(&shown[0].Fields).(fields)
		if err := edit(&shown[0].Fields); err != nil {
			return err
		}
		if err := next.settle(ctx, c); err != nil {
			return err
		}
		r, err = c.update(ctx, r, old, next)
		return err
	})
	if err != nil {
		return Item[T]{}, err
	}
	return k.one(ctx, w, r)
}

func (c *change) update(ctx context.Context, r record, old, next fields) (record, error) {
	data, err := json.Marshal(next)
	if err != nil || string(data) == r.Data {
		return r, err
	}
	marks := func(text string) int { return strings.Count(text, redact.Mark) }
	if marks(string(data)) > marks(r.Data) && marks(string(redact.JSON([]byte(r.Data)))) > marks(r.Data) {
		return r, fault.Conflict("masked_text", "The new text has %s where the stored text has something else, which saving would lose.", redact.Mark).
			Hint("Answers mask what looks like a password. Add a comment instead, or edit the text in the console, which shows it whole.")
	}
	if err := c.checkTies(ctx, next.facts(), old.facts()); err != nil {
		return r, err
	}
	c.log(Updated, r, next, differences(r.Data, string(data)))
	c.index(r, old.facts(), false)
	return c.put(r, next)
}

// differences names the fields in which two JSON objects differ.
func differences(a, b string) string {
	var names []string
	for _, doc := range []string{b, a} {
		for key := range gjson.Parse(doc).ForEach {
			if gjson.Get(a, key.Str).Raw != gjson.Get(b, key.Str).Raw && !slices.Contains(names, key.Str) {
				names = append(names, key.Str)
			}
		}
	}
	return strings.Join(names, ",")
}

// List returns a page of the items that fit a filter. Long texts are cut short, and Get has them whole.
func (k Kind[T]) List(ctx context.Context, w *Space, filter Filter, paging Paging) (Page[Item[T]], error) {
	q := query{all: [][]string{{kindTerm(string(k))}}}
	if err := filter.narrow(ctx, w, &q); err != nil {
		return Page[Item[T]]{}, err
	}
	return page(ctx, w, q, paging, func(records []record) ([]Item[T], error) {
		items, err := k.show(ctx, w, records)
		for i := range items {
			if long, ok := any(&items[i].Fields).(interface{ body() *string }); ok {
				*long.body() = clip.Runes(*long.body(), 160)
			}
			if link, ok := any(&items[i].Fields).(*Link); ok && err == nil {
				err = link.describe(ctx, w)
			}
		}
		return items, err
	})
}

func (k Kind[T]) one(ctx context.Context, w *Space, r record) (Item[T], error) {
	items, err := k.show(ctx, w, []record{r})
	if err != nil {
		return Item[T]{}, err
	}
	item := items[0]
	switch f := any(&item.Fields).(type) {
	case *Link:
		err = f.describe(ctx, w)
	case *Note:
		item.Warnings, err = w.outdatedCopy(ctx, r)
	case *Event:
		item.Warnings, err = w.outdatedCopy(ctx, r)
		if miss := w.checkSelector(ctx, f.Selector); miss != nil { // a device has gone since
			item.Warnings = append(item.Warnings, fault.From(miss).Cause)
		}
	}
	return item, err
}

// show decodes records, and gives their tags by name.
func (Kind[T]) show(ctx context.Context, w *Space, records []record) ([]Item[T], error) {
	items := make([]Item[T], len(records))
	var tagged []*Tagged
	for i, r := range records {
		items[i].Meta = r.Meta
		if err := json.Unmarshal([]byte(r.Data), &items[i].Fields); err != nil {
			return nil, err
		}
		if t, ok := any(&items[i].Fields).(interface{ tagged() *Tagged }); ok {
			tagged = append(tagged, t.tagged())
		}
	}
	return items, w.nameTags(ctx, tagged)
}
