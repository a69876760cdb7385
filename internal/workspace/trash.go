package workspace

import (
	"context"
	"slices"

	"netx/internal/db"
	"netx/internal/fault"
)

// Moved says what a deletion or a restoration did.
type Moved struct {
	ID string `json:"id"`
	// Contents counts the items that went with it, such as a project's tasks and their comments.
	Contents        int     `json:"contents"`
	RestorableUntil db.Time `json:"restorable_until,omitempty"`
}

// Delete deletes an item with all that belongs to it, and withdraws their published copies.
func (k Kind[T]) Delete(ctx context.Context, w *Space, id string) (moved Moved, err error) {
	err = w.change(ctx, func(c *change) error {
		root, err := c.live(ctx, string(k), id)
		if err != nil {
			return err
		}
		if moved, err = c.move(ctx, root, Deleted); err != nil {
			return err
		}
		moved.RestorableUntil = db.At(c.now).Add(UndoPeriod)
		return c.withdrawDeleted(ctx)
	})
	return moved, err
}

// Restore undoes the deletion of an item of any kind, and of what went with it.
func (w *Space) Restore(ctx context.Context, id string) (moved Moved, err error) {
	err = w.change(ctx, func(c *change) error {
		root, err := c.find(ctx, "", id)
		if err != nil {
			return err
		}
		if root.DeletedAt == 0 {
			return fault.Conflict("item_not_deleted", "%s is not deleted.", id).Hint("search_workspace with deleted=true lists what is.")
		}
		f, err := root.decode()
		if err != nil {
			return err
		}
		ties := f.facts()
		ties.selector = ""
		ties.refs = slices.DeleteFunc(ties.refs, func(r ref) bool { return !r.parent })
		if err := c.checkTies(ctx, ties, facts{}); err != nil {
			return err
		}
		moved, err = c.move(ctx, root, Restored)
		return err
	})
	return moved, err
}

// move deletes or restores root and its descendants. Restoring leaves alone what was deleted by itself.
func (c *change) move(ctx context.Context, root record, action Action) (Moved, error) {
	from, at, with := "", db.At(c.now), root.Seq
	if action == Restored {
		from, at, with = deletedPrefix, 0, 0
	}
	// Most items have no children, so only those that do are asked for theirs.
	parents, err := c.parents(ctx, from)
	if err != nil {
		return Moved{}, err
	}
	count := 0
	for queue := []uint32{root.Seq}; len(queue) > 0; {
		n := min(len(queue), batchSize)
		records, err := bySeq[record](ctx, c.Space, selectRecords, queue[:n])
		if queue = queue[n:]; err != nil {
			return Moved{}, err
		}
		for _, r := range records {
			if r.DeletedWith != root.DeletedWith {
				continue
			}
			f, err := r.decode()
			if err != nil {
				return Moved{}, err
			}
			c.index(r, f.facts(), false)
			r.DeletedAt, r.DeletedWith = at, with
			if _, err := c.put(r, f); err != nil {
				return Moved{}, err
			}
			if count++; r.Seq == root.Seq {
				c.log(action, r, f, "")
			}
			if term := from + childTerm(r.ID); parents[term] {
				children, err := c.members(ctx, term)
				if err != nil {
					return Moved{}, err
				}
				queue = append(queue, children.ToArray()...)
			}
		}
		if err := c.writeRecords(ctx); err != nil {
			return Moved{}, err
		}
	}
	return Moved{ID: root.ID, Contents: count - 1}, nil
}

// parents returns the child terms that some item has.
func (c *change) parents(ctx context.Context, prefix string) (map[string]bool, error) {
	var terms []string
	prefix += childTerm("")
	err := c.own(ctx, &terms, `SELECT term FROM workspace_terms`, `AND term >= ? AND term < ?`, prefix, prefix+afterAll)
	set := make(map[string]bool, len(terms))
	for _, term := range terms {
		set[term] = true
	}
	return set, err
}
