package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"netx/internal/db"
	"netx/internal/fault"
)

// batchSize is how many items a large change holds in memory at once.
const batchSize = 1024

// change is a write to one workspace. It holds that workspace's lock, so a check and a write are one step.
// What it stages is written when it ends, and its own reads don't see that before.
type change struct {
	*Space
	tx             *db.Tx
	now            time.Time // in the user's zone
	items, changes int64

	records  []record
	terms    map[termBlock]*termEdit
	activity []Activity
	tagIDs   map[string]string // by folded name, for tags that this change has met
}

func (w *Space) change(ctx context.Context, fn func(*change) error) error {
	if err := w.store.writers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.store.writers.Release(1)
	return w.store.db.Tx(ctx, func(tx *db.Tx) error {
		var row struct {
			Zone    string `db:"time_zone"`
			Items   int64  `db:"items"`
			Changes int64  `db:"changes"`
		}
		err := tx.Get(ctx, &row, `INSERT INTO workspaces (owner, time_zone, items, changes) VALUES (?, 'UTC', 0, 0)
			ON CONFLICT (owner) DO UPDATE SET items = workspaces.items RETURNING time_zone, items, changes`, w.caller.UserID)
		if err != nil {
			return err
		}
		zone, err := loadZone(row.Zone)
		if err != nil {
			return err
		}
		c := &change{Space: &Space{w.store, w.caller, tx}, tx: tx, now: w.store.now().In(zone), items: row.Items, changes: row.Changes,
			terms: map[termBlock]*termEdit{}, tagIDs: map[string]string{}}
		if err := fn(c); err != nil {
			return err
		}
		return c.finish(ctx)
	})
}

func (c *change) finish(ctx context.Context) error {
	if err := c.writeRecords(ctx); err != nil {
		return err
	}
	if err := c.writeTerms(ctx); err != nil {
		return err
	}
	err := c.tx.Insert(ctx, `workspace_activity (owner, `+activityColumns+`)`, "", len(c.activity), func(args []any, i int) []any {
		a := &c.activity[i]
		return append(args, c.caller.UserID, a.At, a.Seq, a.Action, a.ItemID, a.Title, a.Fields)
	})
	if err == nil {
		_, err = c.tx.Exec(ctx, `UPDATE workspaces SET time_zone = ?, items = ?, changes = ? WHERE owner = ?`,
			c.now.Location().String(), c.items, c.changes, c.caller.UserID)
	}
	return err
}

func (c *change) writeRecords(ctx context.Context) error {
	records := c.records
	c.records = nil
	return c.tx.Insert(ctx, `workspace_items (owner, `+recordColumns+`)`, `ON CONFLICT (owner, seq) DO UPDATE SET
		version = excluded.version, updated_at = excluded.updated_at, deleted_at = excluded.deleted_at, deleted_with = excluded.deleted_with,
		lane = excluded.lane, moment = excluded.moment, since = excluded.since, data = excluded.data`, len(records), func(args []any, i int) []any {
		r := &records[i]
		return append(args, c.caller.UserID, int64(r.Seq), r.ID, r.Kind, r.Version, r.CreatedAt, r.UpdatedAt, r.DeletedAt, int64(r.DeletedWith),
			r.Lane, r.Moment, r.Since, r.Data)
	})
}

// remove deletes rows of the owner.
func (c *change) remove(ctx context.Context, table, condition string, args ...any) error {
	_, err := c.tx.Exec(ctx, `DELETE FROM `+table+` WHERE owner = ? AND `+condition, append([]any{c.caller.UserID}, args...)...)
	return err
}

// maxItems stops a client that loops from filling the disk.
const maxItems = 500_000

func (c *change) checkRoom(ctx context.Context) error {
	if c.items < maxItems { // fewer than that were ever made
		return nil
	}
	var held int64
	err := c.tx.Get(ctx, &held, `SELECT COUNT(*) FROM workspace_items WHERE owner = ?`, c.caller.UserID)
	if err == nil && held >= maxItems {
		return fault.Conflict("workspace_full", "Your workspace has %d items, which is the limit.", held).Hint("Delete some. They make room when they leave the trash.")
	}
	return err
}

// create checks and stages a new item.
func (c *change) create(ctx context.Context, kind string, f fields) (record, error) {
	if err := f.settle(ctx, c); err != nil {
		return record{}, err
	}
	if err := c.checkTies(ctx, f.facts(), facts{}); err != nil {
		return record{}, err
	}
	if err := c.checkRoom(ctx); err != nil {
		return record{}, err
	}
	c.items++
	r := record{Meta: Meta{ID: newID(kind, uint32(c.items)), CreatedAt: db.At(c.now)}, Kind: kind, place: place{Seq: uint32(c.items)}}
	c.log(Created, r, f, "")
	return c.put(r, f)
}

// checkTies checks what is new about an item's references, selector and unique term. An old reference may lead
// to a deleted milestone, and stays for the day that it is restored.
func (c *change) checkTies(ctx context.Context, now, before facts) error {
	for i, r := range now.refs {
		if r.id != "" && (i >= len(before.refs) || before.refs[i] != r) {
			if _, err := c.live(ctx, r.kind, r.id); err != nil {
				return err
			}
		}
	}
	if now.selector != before.selector {
		if err := c.checkSelector(ctx, now.selector); err != nil {
			return err
		}
	}
	if now.unique == "" || now.unique == before.unique {
		return nil
	}
	twins, err := c.having(ctx, now.unique)
	if err == nil && len(twins) > 0 {
		err = fault.Conflict("item_exists", "%q exists already, as %s.", now.title, twins[0].ID).Hint("Use that one, or delete it first.")
	}
	return err
}

// put stages the next version of an item, whose old one is already out of the index.
func (c *change) put(r record, f fields) (record, error) {
	data, err := json.Marshal(f)
	facts := f.facts()
	r.Version, r.UpdatedAt, r.Data = r.Version+1, db.At(c.now), string(data)
	if r.Lane, r.Moment, r.Since = facts.lane, facts.moment, facts.since; r.DeletedAt != 0 {
		r.Lane = ""
	}
	c.index(r, facts, true)
	c.records = append(c.records, r)
	return r, err
}

func checkVersion(r record, version int64) error {
	if r.Version == version {
		return nil
	}
	return fault.Conflict("stale_version", "%s is at version %d, not %d, so nothing was changed.", r.ID, r.Version, version).
		Hint("Read it again, check that your change still makes sense, and give the new version.")
}

// Limits of text, in characters.
const (
	maxTitle = 200
	maxShort = 2000
	maxBody  = 50000
)

// line checks a required text of one line, and tidies its spaces.
func line(name string, text *string, most int) error {
	*text = strings.Join(strings.Fields(*text), " ")
	return cmp.Or(given(name, *text), within(name, *text, most))
}

func given(name, text string) error {
	if strings.TrimSpace(text) == "" {
		return fault.Invalid("invalid_argument", "%s can't be empty.", name).Hint("Give it a value.")
	}
	return nil
}

func within(name, text string, most int) error {
	if strings.ContainsRune(text, 0) {
		return fault.Invalid("invalid_argument", "%s has a NUL character.", name).Hint("Give plain text.")
	}
	if utf8.RuneCountInString(text) > most {
		return fault.Invalid("invalid_argument", "%s is longer than %d characters.", name, most).Hint("Shorten it, or split it among notes.")
	}
	return nil
}
