package alarm

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"netx/internal/db"
)

// Outcome counts what some reports did.
type Outcome struct {
	Raised    int `json:"raised"`
	Repeated  int `json:"repeated"`
	Cleared   int `json:"cleared"`
	Events    int `json:"events,omitempty"`
	Unchanged int `json:"unchanged"` // late, known already, or the clear of something that wasn't raised
}

// Take stores reports, in order, all or none, and notes that the feed named source was heard.
// A call costs one write to disk, so give it all that has arrived, up to some thousands.
func (s *Store) Take(ctx context.Context, source string, reports []Report) (Outcome, error) {
	return s.TakeEach(ctx, source, each(reports))
}

// TakeEach is Take for reports that cost something to make. They are made in another goroutine, while the earlier
// ones are written. After an error, none is stored.
func (s *Store) TakeEach(ctx context.Context, source string, reports iter.Seq2[Report, error]) (Outcome, error) {
	parts := prepare(reports)
	defer parts.stop()
	return s.write(ctx, source, func(b *batch) error {
		n, err := b.takeParts(ctx, parts)
		if err != nil {
			return err
		}
		return b.heard(ctx, n)
	})
}

// Snapshot is all that a source finds wrong at one moment.
type Snapshot struct {
	// At is when the reading began. Whatever was reported since then stands.
	At db.Time
	// Reports has a Raise for each fault. It may have a Clear for each thing seen to be healthy: that closes
	// the alarm whichever source raised it, and costs nothing if there is none.
	Reports []Report
	// The source's own alarms that Reports lacks are cleared: those of this device and of these kinds, or
	// of all if empty, and none if the reading was Partial.
	DeviceID string
	Kinds    []Kind
	Partial  bool
}

// Reconcile makes the alarms agree with snapshots, in one transaction, and notes that the feed was heard.
func (s *Store) Reconcile(ctx context.Context, source string, snapshots ...Snapshot) (Outcome, error) {
	return s.write(ctx, source, func(b *batch) error {
		b.snapshot = true
		count := 0
		for _, snapshot := range snapshots {
			at := min(cmp.Or(snapshot.At, b.now), b.now)
			reports := slices.Clone(snapshot.Reports)
			for i := range reports {
				reports[i].At = at
			}
			// Raises go first, so that a healthy session can't be taken for a broken one to the same peer.
			slices.SortStableFunc(reports, func(a, b Report) int { return cmp.Compare(a.Action, b.Action) })
			b.raised, count = map[string]bool{}, count+len(reports)
			if err := b.take(ctx, reports); err != nil {
				return err
			}
			if !snapshot.Partial {
				var w db.Where
				w.Equal("source", source)
				w.Equal("node", snapshot.DeviceID)
				db.In(&w, "kind", snapshot.Kinds)
				if err := b.clearWhere(ctx, w, at); err != nil {
					return err
				}
			}
		}
		return b.heard(ctx, count)
	})
}

// batch is one transaction's work on the alarms.
type batch struct {
	Outcome
	store    *Store
	tx       *db.Tx
	source   string
	now      db.Time
	snapshot bool
	file     bool            // reading it again is not a repeat
	raised   map[string]bool // if not nil, gathers the keys of raises

	history []record
	counts  recount
	news    bool // it bumps FaultTopic
}

func (s *Store) write(ctx context.Context, source string, fn func(*batch) error) (Outcome, error) {
	if err := s.refresh(ctx); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	err := s.db.Change(ctx, Topic, func(tx *db.Tx) (err error) {
		outcome, err = s.within(ctx, tx, source, fn)
		return err
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}

// within runs a batch in a transaction that has bumped Topic.
func (s *Store) within(ctx context.Context, tx *db.Tx, source string, fn func(*batch) error) (Outcome, error) {
	b := &batch{store: s, tx: tx, source: source, now: db.Now(), counts: recount{}}
	if err := fn(b); err != nil {
		return Outcome{}, err
	}
	if b.news {
		if err := tx.Bump(ctx, FaultTopic); err != nil {
			return Outcome{}, err
		}
	}
	return b.Outcome, b.counts.write(ctx, tx)
}

func (b *batch) take(ctx context.Context, reports []Report) error {
	parts := prepare(each(reports))
	defer parts.stop()
	_, err := b.takeParts(ctx, parts)
	return err
}

// takeParts returns how many reports there were.
func (b *batch) takeParts(ctx context.Context, parts *prepared) (n int, err error) {
	for entries := range parts.ready {
		for i := range entries {
			entries[i].date(b.now)
		}
		if err := b.takeChunk(ctx, entries); err != nil {
			return 0, err
		}
		n += len(entries)
	}
	return n, parts.err
}

// many reports at once may make the tables grow faster than the database's own upkeep notices.
const many = 100

func (b *batch) takeChunk(ctx context.Context, entries []entry) error {
	var keys []string
	for i := range entries {
		if entries[i].Action != Note {
			keys = append(keys, entries[i].key)
		}
	}
	set := workingSet{byKey: make(map[string]*record, len(keys)), sessions: map[sessionGroup][]*record{}}
	if err := set.load(ctx, b.tx, keys); err != nil {
		return err
	}
	var events []*entry
	nodes := map[string]string{} // those that may be new, and their reported names
	for i := range entries {
		e := &entries[i]
		if e.Action == Note {
			events, nodes[e.node] = append(events, e), e.Host
			continue
		}
		r, err := set.find(ctx, b.tx, e)
		if err != nil {
			return err
		}
		if b.raised != nil && e.Action == Raise {
			b.raised[r.Key] = true
		} else if b.snapshot && b.raised[r.Key] {
			continue
		}
		if b.apply(r, e); r.change == rewritten && r.Node == e.node {
			nodes[e.node] = cmp.Or(e.Host, nodes[e.node])
		}
	}
	b.Events += len(events)
	if err := b.addNodes(ctx, nodes); err != nil {
		return err
	}
	if err := b.save(ctx, set.records, events); err != nil || len(entries) < many {
		return err
	}
	return b.tx.Measure(ctx, "alarms", "alarm_history", "alarm_events", "alarm_nodes")
}

// clearWhere clears the current alarms that fit w, unless this batch raised them or they are newer than at.
func (b *batch) clearWhere(ctx context.Context, w db.Where, at db.Time) error {
	w.Add("cleared_at = 0 AND as_of <= ?", at)
	var keys []string
	if err := b.tx.Select(ctx, &keys, `SELECT alarm_key FROM alarms`+w.SQL(), w.Args...); err != nil {
		return err
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return b.raised[key] })
	for part := range slices.Chunk(keys, chunk) {
		entries := make([]entry, len(part))
		for i, key := range part {
			entries[i] = entry{Report: Report{Action: Clear, Key: key, At: at, lastSeen: b.now}, key: key, inferred: true}
		}
		if err := b.takeChunk(ctx, entries); err != nil {
			return err
		}
	}
	return nil
}

// TakeStrays stores events from senders that are no device. They don't show that the feed is alive.
func (s *Store) TakeStrays(ctx context.Context, source string, events []Report) error {
	_, err := s.write(ctx, source, func(b *batch) error { return b.take(ctx, events) })
	return err
}
