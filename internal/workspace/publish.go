package workspace

import (
	"context"
	"crypto/rand"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/redact"
	"netx/rbac"
)

const (
	publicationsTopic = "workspace publications"
	maxPublications   = 200 // for each user
)

// Publication is a copy of a window or a note that everyone who reads alarms may see.
type Publication struct {
	ID          string  `json:"id" db:"id"`
	Kind        string  `json:"kind" db:"kind"` // window or note
	Author      string  `json:"author" db:"author"`
	PublishedAt db.Time `json:"published_at" db:"published_at"`
	ExpiresAt   db.Time `json:"expires_at,omitempty" db:"expires_at"` // zero for a window that repeats for ever
	Content     `db:"-"`

	Owner       int64            `json:"-" db:"owner"`
	ItemID      string           `json:"-" db:"item_id"`
	ItemVersion int64            `json:"-" db:"item_version"`
	Stored      db.JSON[Content] `json:"-" db:"content"`
}

// Content is all that a copy takes from its item: not its project, tags, comments or links.
type Content struct {
	Title    string `json:"title"`
	Text     string `json:"text,omitempty"`
	Selector string `json:"selector,omitempty"`
	*Schedule
}

func (s *Store) loadPublications(ctx context.Context) (all []Publication, err error) {
	err = s.db.Select(ctx, &all, `SELECT p.*, u.name AS author FROM workspace_publications p JOIN users u ON u.id = p.owner
		ORDER BY p.published_at DESC, p.id`)
	for i := range all {
		if all[i].Content = all[i].Stored.V; all[i].ExpiresAt == forever {
			all[i].ExpiresAt = 0
		}
	}
	return all, err
}

// inForce is the publications, less the windows of disabled users, who can no longer withdraw them.
func (s *Store) inForce(ctx context.Context) ([]Publication, error) {
	all, err := s.published.Get(ctx)
	if err != nil || !slices.ContainsFunc(all, func(p Publication) bool { return p.Schedule != nil }) {
		return all, err
	}
	var disabled []int64
	err = s.db.Select(ctx, &disabled, `SELECT id FROM users WHERE disabled`)
	return slices.DeleteFunc(slices.Clone(all), func(p Publication) bool { return p.Schedule != nil && slices.Contains(disabled, p.Owner) }), err
}

// Publish shares a copy of a window until it ends, or of a note for so many days. It replaces an earlier copy.
// Secrets in pasted configuration are masked.
func (w *Space) Publish(ctx context.Context, id string, days int) (Publication, error) {
	if err := w.need(rbac.OpsWrite); err != nil {
		return Publication{}, err
	}
	var p Publication
	err := w.change(ctx, func(c *change) error {
		r, err := c.live(ctx, "", id)
		if err != nil {
			return err
		}
		f, err := r.decode()
		if err != nil {
			return err
		}
		now := db.At(c.now)
		p = Publication{Author: c.caller.User, PublishedAt: now}
		if note, ok := f.(*Note); ok {
			p.Kind, p.ExpiresAt, p.Content = "note", now.Add(time.Duration(days)*day), Content{Title: note.Title, Text: note.Body}
		} else if e, ok := f.(*Event); ok && e.Selector != "" && r.Moment > now {
			p.Kind, p.ExpiresAt, p.Content = "window", r.Moment, Content{e.Title, e.Description, e.Selector, &e.Schedule}
		} else {
			return fault.Invalid("not_publishable", "%s is neither a note nor a maintenance window that has yet to end.", id).
				Hint("An event becomes a window when it has a selector.")
		}
		p.Title, p.Text = redact.Mask(nil, p.Title), redact.Mask(nil, p.Text)
		var others []string
		if err := c.own(ctx, &others, `SELECT id FROM workspace_publications`, `AND item_id <> ? AND expires_at > ?`, id, now); err != nil {
			return err
		}
		if len(others) >= maxPublications {
			return fault.Conflict("too_many_publications", "You have %d publications, which is the most.", len(others)).Hint("Withdraw one first.")
		}
		c.log(Published, r, f, "")
		if err := c.tx.Bump(ctx, publicationsTopic); err != nil {
			return err
		}
		return c.tx.Get(ctx, &p.ID, `INSERT INTO workspace_publications (id, owner, item_id, item_version, kind, published_at, expires_at, content)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (item_id) DO UPDATE SET item_version = excluded.item_version,
			published_at = excluded.published_at, expires_at = excluded.expires_at, content = excluded.content RETURNING id`,
			"publication-"+strings.ToLower(rand.Text()[:12]), c.caller.UserID, id, r.Version, p.Kind, now, p.ExpiresAt, db.JSON[Content]{V: p.Content})
	})
	if p.ExpiresAt == forever {
		p.ExpiresAt = 0
	}
	return p, err
}

// Withdraw removes a publication, given its id or its item's. An admin may remove anyone's, by its own id.
func (w *Space) Withdraw(ctx context.Context, id string) error {
	return w.store.db.Change(ctx, publicationsTopic, func(tx *db.Tx) error {
		n, err := tx.Exec(ctx, `DELETE FROM workspace_publications WHERE id = ? AND (owner = ? OR ?) OR item_id = ? AND owner = ?`,
			id, w.caller.UserID, w.caller.Scopes.Has(rbac.UsersAdmin), id, w.caller.UserID)
		if err == nil && n == 0 {
			err = fault.NotFound("publication_not_found", "You have published nothing with the id %q.", clip.Runes(id, 60)).Hint("list_publications lists what is published.")
		}
		return err
	})
}

// withdrawDeleted keeps a cancelled window from explaining anyone's alarms.
func (c *change) withdrawDeleted(ctx context.Context) error {
	var published []string
	if err := c.own(ctx, &published, `SELECT item_id FROM workspace_publications`, ""); err != nil {
		return err
	}
	for _, id := range published {
		_, err := c.live(ctx, "", id)
		if err != nil && isMiss(err) {
			if err = c.tx.Bump(ctx, publicationsTopic); err == nil {
				err = c.remove(ctx, "workspace_publications", "item_id = ?", id)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PublicationFilter chooses publications.
type PublicationFilter struct {
	Kind  string `json:"kind" enum:"window,note" doc:"Only windows, or only notes."`
	ID    string `json:"id" doc:"Only this publication."`
	Whole bool   `json:"whole" doc:"Give whole texts, not their first 2,000 characters."`
}

// Publications lists what is published and has not expired, newest first. A caller who doesn't read alarms sees only their own.
func (w *Space) Publications(ctx context.Context, f PublicationFilter, paging Paging) (Page[Publication], error) {
	after, err := paging.after()
	if err != nil {
		return Page[Publication]{}, err
	}
	all, err := w.store.inForce(ctx)
	if err != nil {
		return Page[Publication]{}, err
	}
	now := db.At(w.store.now())
	var found []Publication
	for _, p := range all {
		if w.sees(p) && (p.ExpiresAt == 0 || p.ExpiresAt > now) && (f.Kind == "" || f.Kind == p.Kind) && (f.ID == "" || f.ID == p.ID) &&
			(after == nil || p.place().compare(*after) < 0) {
			if !f.Whole {
				p.Text = clip.Runes(p.Text, maxShort)
			}
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b Publication) int { return b.place().compare(a.place()) })
	return cut(found, paging, func(i int) place { return found[i].place() })
}

func (p Publication) place() place {
	return place{Moment: p.PublishedAt, Seq: crc32.ChecksumIEEE([]byte(p.ID))}
}

func (w *Space) sees(p Publication) bool {
	return p.Owner == w.caller.UserID || w.caller.Scopes.Has(rbac.AlarmsRead)
}

func (w *Space) outdatedCopy(ctx context.Context, r record) ([]i18n.Msg, error) {
	var outdated []string
	err := w.own(ctx, &outdated, `SELECT id FROM workspace_publications`, `AND item_id = ? AND item_version < ? AND expires_at > ?`,
		r.ID, r.Version, db.At(w.store.now()))
	if len(outdated) == 0 {
		return nil, err
	}
	return []i18n.Msg{i18n.M("Others still see the copy from before this change. Publish it again, or withdraw it.")}, err
}
