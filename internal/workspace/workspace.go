// Package workspace owns each user's projects, tasks, notes and calendar, and the copies that users publish.
//
// Every kind of item is a struct that one mechanism, Kind, stores, versions, indexes, deletes and restores.
// Items are reached only through a Space, which is one user's, and an id of another user's is not found
// just as one that never existed. Filters and words are bitmaps, so a page costs about the same at any size.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"netx/internal/db"
	"netx/internal/identity"
	"netx/internal/inventory"
	"netx/rbac"
)

const (
	day = 24 * time.Hour
	// UndoPeriod is how long a deleted item can be restored.
	UndoPeriod = 30 * day
	// activityPeriod is how long a change stays in the activity.
	activityPeriod = 90 * day
)

// Store is every user's workspace.
type Store struct {
	// Resolvers finds what links lead to, by kind of target. Features add theirs before the first call.
	Resolvers map[TargetKind]Resolver

	db        *db.DB
	inventory *inventory.Store
	published *db.Cached[[]Publication]
	now       func() time.Time
	// writers is well below the pool of connections, since a change may need a second one to resolve a link.
	writers *semaphore.Weighted
}

// New returns the store, which can link to devices.
func New(d *db.DB, devices *inventory.Store) *Store {
	s := &Store{db: d, inventory: devices, now: time.Now, writers: semaphore.NewWeighted(8)}
	s.Resolvers = map[TargetKind]Resolver{DeviceTarget: {rbac.DevicesRead, s.resolveDevice}}
	s.published = db.NewCached(d, publicationsTopic, s.loadPublications)
	return s
}

// Space is one user's workspace.
type Space struct {
	store  *Store
	caller identity.Caller
	reader db.Reader
}

// Of returns a caller's workspace.
func (s *Store) Of(caller identity.Caller) *Space { return &Space{s, caller, s.db} }

// own fetches rows of the owner. It is the only way by which a Space reads its tables.
// from is "SELECT … FROM table", and rest continues the WHERE clause.
func (w *Space) own(ctx context.Context, dest any, from, rest string, args ...any) error {
	return w.reader.Select(ctx, dest, from+" WHERE owner = ? "+rest, append([]any{w.caller.UserID}, args...)...)
}

// Now is the present moment in the user's time zone, which is UTC until they set one.
func (w *Space) Now(ctx context.Context) (time.Time, error) {
	var names []string
	if err := w.own(ctx, &names, `SELECT time_zone FROM workspaces`, ""); err != nil {
		return time.Time{}, err
	}
	zone, err := loadZone(cmp.Or(strings.Join(names, ""), "UTC"))
	if err != nil {
		return time.Time{}, err
	}
	return w.store.now().In(zone), nil
}

// SetTimeZone sets the zone that decides the user's "today", and returns the present moment in it.
func (w *Space) SetTimeZone(ctx context.Context, name string) (time.Time, error) {
	zone, err := loadZone(name)
	if err != nil {
		return time.Time{}, err
	}
	return w.store.now().In(zone), w.change(ctx, func(c *change) error {
		c.now = c.now.In(zone)
		return nil
	})
}

// Purge removes what can no longer be restored, old activity and expired publications.
func (s *Store) Purge(ctx context.Context) error {
	now := db.At(s.now())
	var owners []int64
	err := s.db.Select(ctx, &owners, `SELECT owner FROM workspaces`)
	for _, owner := range owners {
		err = errors.Join(err, s.Of(identity.Caller{UserID: owner}).purge(ctx, now))
	}
	return errors.Join(err, s.db.Change(ctx, publicationsTopic, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM workspace_publications WHERE expires_at < ?`, now.Add(-UndoPeriod))
		return err
	}))
}

func (w *Space) purge(ctx context.Context, now db.Time) error {
	for more := true; more; {
		err := w.change(ctx, func(c *change) error {
			var expired []record
			err := c.own(ctx, &expired, selectRecords, `AND deleted_at > 0 AND deleted_at < ? LIMIT ?`, now.Add(-UndoPeriod), batchSize)
			if more = len(expired) == batchSize; err != nil {
				return err
			}
			for _, r := range expired {
				fields, err := r.decode()
				if err != nil {
					return err
				}
				c.index(r, fields.facts(), false)
				if err := cmp.Or(c.remove(ctx, "workspace_items", "seq = ?", r.Seq), c.remove(ctx, "workspace_activity", "item_id = ?", r.ID)); err != nil {
					return err
				}
			}
			return c.remove(ctx, "workspace_activity", "changed_at < ?", now.Add(-activityPeriod))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
