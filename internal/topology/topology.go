// Package topology owns the fabric, which is the one graph of what is connected to what, and the views that draw parts of it.
//
// Every process keeps the whole fabric in memory as a Graph, and reads only the rows that changed. Every write
// is one transaction. A link that vanishes is kept as missing, and a device that wasn't read changes nothing.
package topology

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/inventory"
)

const topic = "fabric"

// Store is the fabric and its views.
type Store struct {
	db        *db.DB
	inventory *inventory.Store
	alarms    *alarm.Store

	cache     *db.Cached[*Graph]
	loading   sync.Mutex
	latest    *Graph
	joined    atomic.Pointer[inventory.Fleet] // the fleet that the nodes were last made to agree with
	joinedNEs atomic.Pointer[alarm.Directory]
	coverage  *db.Cached[Coverage]
	census    *db.Cached[Census]
}

// New returns the store.
func New(d *db.DB, devices *inventory.Store, alarms *alarm.Store) *Store {
	s := &Store{db: d, inventory: devices, alarms: alarms, latest: emptyGraph()}
	s.coverage = db.NewCached(d, topic, s.readCoverage)
	s.census = db.NewCached(d, topic, s.readCensus)
	s.cache = db.NewCached(d, topic, func(ctx context.Context) (*Graph, error) { return s.catchUp(ctx, d) })
	return s
}

// Graph returns the fabric as of now, in which every device and NE of the inventories has a node.
func (s *Store) Graph(ctx context.Context) (*Graph, error) {
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	if s.joined.Load() != fleet {
		if err := s.join(ctx, fleet); err != nil {
			return nil, err
		}
		s.joined.Store(fleet)
	}
	directory, err := s.alarms.Directory(ctx)
	if err != nil {
		return nil, err
	}
	if s.joinedNEs.Load() != directory {
		g, err := s.cache.Get(ctx)
		if err == nil && !g.agrees(directory) {
			err = s.change(ctx, func(w *writer) error { return w.joinNEs(ctx, directory) })
		}
		if err != nil {
			return nil, err
		}
		s.joinedNEs.Store(directory)
	}
	return s.cache.Get(ctx)
}

// errUnchanged rolls back a change that wrote nothing, so that no process looks for news.
var errUnchanged = errors.New("nothing changed")

// change runs fn on the newest fabric and stores what it did, in one transaction.
func (s *Store) change(ctx context.Context, fn func(*writer) error) error {
	if _, err := s.cache.Get(ctx); err != nil { // a long first load must not hold the write lock
		return err
	}
	err := s.db.Change(ctx, topic, func(tx *db.Tx) error {
		g, err := s.catchUp(ctx, tx)
		if err != nil {
			return err
		}
		w := newWriter(g, tx)
		if err := fn(w); err != nil {
			return err
		}
		return w.flush(ctx)
	})
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}
