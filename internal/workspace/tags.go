package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const maxTagName = 50

// Tag is a label. Items hold its id, so that renaming, deleting or restoring it rewrites none of them.
type Tag struct {
	Name        string `json:"name" required:"true" doc:"Its name."`
	Description string `json:"description,omitempty" doc:"What it is for."`
}

func (t *Tag) settle(context.Context, *change) error {
	return cmp.Or(line("name", &t.Name, maxTagName), within("description", t.Description, maxTitle))
}

func (t *Tag) facts() facts {
	return facts{title: t.Name, text: t.Description, unique: tagNameTerm(t.Name)}
}

func tagNameTerm(name string) string { return "tag:" + fold(strings.Join(strings.Fields(name), " ")) }

// Tagged is the field of an item that takes tags.
type Tagged struct {
	// Tags is names outside the store, and ids inside it.
	Tags    []string `json:"tags,omitempty" max:"20" list:"true" doc:"All of its tags, by name. A new name makes a tag."`
	deleted []string // ids of tags that may yet be restored
}

func (t *Tagged) tagged() *Tagged { return t }

func (t *Tagged) terms(more ...string) []string {
	for _, id := range t.Tags {
		more = append(more, refTerm(id))
	}
	return more
}

// settleTags turns names into ids.
func (t *Tagged) settleTags(ctx context.Context, c *change) error {
	ids := t.deleted
	for _, name := range t.Tags {
		term := tagNameTerm(name)
		if c.tagIDs[term] == "" {
			known, err := c.having(ctx, term)
			if err == nil && len(known) == 0 {
				known = make([]record, 1)
				known[0], err = c.create(ctx, string(Tags), &Tag{Name: name})
			}
			if err != nil {
				return err
			}
			c.tagIDs[term] = known[0].ID
		}
		ids = append(ids, c.tagIDs[term])
	}
	slices.Sort(ids)
	t.Tags = slices.Compact(ids)
	return nil
}

// nameTags turns ids into names.
func (w *Space) nameTags(ctx context.Context, items []*Tagged) error {
	var seqs []uint32
	for _, t := range items {
		for _, id := range t.Tags {
			seqs = append(seqs, seqOf(id))
		}
	}
	slices.Sort(seqs)
	tags, err := bySeq[record](ctx, w, selectRecords, slices.Compact(seqs))
	if err != nil {
		return err
	}
	byID := make(map[string]record, len(tags))
	for _, r := range tags {
		byID[r.ID] = r
	}
	for _, t := range items {
		var names []string
		for _, id := range t.Tags {
			if r, ok := byID[id]; r.DeletedAt != 0 {
				t.deleted = append(t.deleted, id)
			} else if ok {
				names = append(names, gjson.Get(r.Data, "name").Str)
			}
		}
		slices.Sort(names)
		t.Tags = names
	}
	return nil
}
