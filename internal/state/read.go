package state

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Query chooses devices and a moment. With none of At, Previous and Snapshot, the moment is now.
type Query struct {
	Devices  []*inventory.Device
	At       db.Time // as it was known then; samples that have expired are unknown
	Previous bool    // as it was just before each device's last successful collection
	Snapshot string  // as it was pinned; a table that failed in it has no rows
	// Holding, if set, leaves out the rows that have none of these texts in any value. It saves decoding them.
	Holding []string
}

func (q Query) past() bool { return q.Snapshot == "" && (q.At != 0 || q.Previous) }

// Reading is one table of one device.
type Reading[R parse.Row] struct {
	Status
	Rows []R // in the device's order, and the caller's to change
}

// Read returns a table for each device, in the query's order, as in Read[*parse.Interface](ctx, store, query).
func Read[R parse.Row](ctx context.Context, s *Store, q Query) ([]Reading[R], error) {
	var none R
	t := parse.TableOf(none)
	readings := make([]Reading[R], 0, len(q.Devices))
	err := s.sheets(ctx, t, q, func(status Status, content sheet) error {
		readings = append(readings, Reading[R]{status, decode[R](t, content)})
		return nil
	})
	return readings, err
}

// Each is Read for any table, one device at a time. An error from fn ends it.
func (s *Store) Each(ctx context.Context, t *parse.Table, q Query, fn func(Reading[parse.Row]) error) error {
	return s.sheets(ctx, t, q, func(status Status, content sheet) error {
		return fn(Reading[parse.Row]{status, decode[parse.Row](t, content)})
	})
}

// Statuses says how a table, or Config, stands on each device, without reading it. For a past time, Count is zero.
func (s *Store) Statuses(ctx context.Context, t *parse.Table, q Query) ([]Status, error) {
	statuses := make([]Status, 0, len(q.Devices))
	err := s.moments(ctx, t, q, "", func(m moment) error {
		statuses = append(statuses, m.Status)
		return nil
	})
	return statuses, err
}

func (s *Store) sheets(ctx context.Context, t *parse.Table, q Query, fn func(Status, sheet) error) error {
	return s.moments(ctx, t, q, ", content", func(m moment) error {
		if !m.Known() {
			return fn(m.Status, "")
		}
		content, err := unpackSheet(t, m.head.Content)
		if err == nil && m.rewound {
			content, err = s.rewind(ctx, &m, content)
		}
		if err != nil {
			return err
		}
		if q.Holding != nil {
			content = content.holding(q.Holding)
		}
		return fn(m.Status, content)
	})
}

// A moment is a table's status at the time asked for, and its stored row.
type moment struct {
	Status
	head    head
	rewound bool // the head is from a later collection, and ChangedAt names the version that held then
}

// moments calls fn for each device. extra is the further columns to read, each after a comma.
func (s *Store) moments(ctx context.Context, t *parse.Table, q Query, extra string, fn func(moment) error) error {
	batch := 128
	if t == parse.Routes && extra != "" {
		batch = 4
	}
	read := func(devices []*inventory.Device) (map[string]*head, error) {
		return s.heads(ctx, t, q.Snapshot, extra, devices)
	}
	if extra == "" && q.Snapshot == "" && len(q.Devices) > batch {
		m, err := s.memo.Latest(ctx)
		if err != nil {
			return err
		}
		read = m.remembering(t, read)
	}
	batches := slices.Collect(slices.Chunk(q.Devices, batch))
	var ahead func() (map[string]*head, error)
	for i, devices := range batches {
		if ahead == nil {
			ahead = func() (map[string]*head, error) { return read(devices) }
		}
		heads, err := ahead()
		if ahead = nil; err != nil {
			return err
		}
		if extra != "" && t != parse.Routes && i+1 < len(batches) { // the next batch is read while this one is unpacked
			ahead = sync.OnceValues(func() (map[string]*head, error) { return read(batches[i+1]) })
			go ahead() //nolint:errcheck // the next call gives the same error
		}
		turns, err := s.turns(ctx, t, q, heads)
		if err != nil {
			return err
		}
		for _, d := range devices {
			m, err := s.moment(ctx, d, t, q, heads[d.ID], turns)
			if err == nil {
				err = fn(m)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// heads reads the stored rows of those devices that have one, by id.
func (s *Store) heads(ctx context.Context, t *parse.Table, snapshot, extra string, devices []*inventory.Device) (map[string]*head, error) {
	var w db.Where
	query := "SELECT " + headColumns + extra + " FROM state_tables"
	if snapshot != "" {
		query = "SELECT device_id, attempted_at, failure, collected_at, row_count" + extra + " FROM state_snapshots"
		w.Add("snapshot = ?", snapshot)
	}
	w.Add("tbl = ?", t.Name)
	among(&w, devices)
	rows := make([]head, 0, len(devices))
	err := s.db.Select(ctx, &rows, query+w.SQL(), w.Args...)
	heads := make(map[string]*head, len(rows))
	for i := range rows {
		heads[rows[i].DeviceID] = &rows[i]
	}
	return heads, err
}

// among limits a query to devices, of which there may be none.
func among(w *db.Where, devices []*inventory.Device) {
	in, ids := db.List(inventory.IDs(devices))
	w.Add("device_id"+in, ids...)
}

// asOf is the time that a query asks about, for one device.
func (q Query) asOf(h *head) db.Time {
	if q.Previous {
		return h.CollectedAt - 1
	}
	return q.At
}

// A turn is the first version after some time, and when the one before it began, which is zero if there was none.
type turn struct {
	version
	Began db.Time `db:"began"`
}

// turns reads, by device, those of the tables that have changed since the query's time.
func (s *Store) turns(ctx context.Context, t *parse.Table, q Query, heads map[string]*head) (map[string]turn, error) {
	if !q.past() {
		return nil, nil
	}
	changed, turns := map[db.Time][]string{}, map[string]turn{}
	for id, h := range heads {
		if h != nil && q.asOf(h) < h.ChangedAt {
			changed[q.asOf(h)] = append(changed[q.asOf(h)], id)
		}
	}
	for at, ids := range changed {
		const own = ` FROM state_versions WHERE device_id = h.device AND tbl = ? AND at `
		in, args := db.List(ids)
		var rows []turn
		err := s.db.Select(ctx, &rows, `SELECT `+versionColumns+`, (SELECT COALESCE(MAX(at), 0)`+own+`<= ?) AS began
			FROM (SELECT device_id AS device FROM state_tables WHERE tbl = ? AND device_id`+in+`) h CROSS JOIN state_versions
			WHERE device_id = h.device AND tbl = ? AND at = (SELECT MIN(at)`+own+`> ?)`, slices.Concat([]any{t.Name, at, t.Name}, args, []any{t.Name, t.Name, at})...)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			turns[row.DeviceID] = row
		}
	}
	return turns, nil
}

func (s *Store) moment(ctx context.Context, d *inventory.Device, t *parse.Table, q Query, h *head, turns map[string]turn) (moment, error) {
	if h == nil {
		return moment{Status: unknown(d, t)}, nil
	}
	m := moment{head: *h, Status: Status{d, t, h.AttemptedAt, h.Failure.V, h.CollectedAt, h.ChangedAt, h.Count}}
	at := q.asOf(h)
	if !q.past() || at >= h.AttemptedAt {
		return m, nil
	}
	// What ended the version that held at that time says how long it was seen, and whether an outage followed.
	end := version{PriorAt: h.CollectedAt, PriorFailure: h.Failure, PriorFailingSince: h.FailingSince}
	if at < h.ChangedAt {
		end, m.ChangedAt = turns[d.ID].version, turns[d.ID].Began
	}
	switch {
	case m.ChangedAt == 0:
		m.Status = unknown(d, t)
	case end.PriorAt <= at:
		m.CollectedAt = end.PriorAt
	case len(layouts[t][2]) == 0: // the table has no samples
		m.CollectedAt = at
	default:
		// The rows were the same before and after, so the time of the collection matters only to samples.
		err := s.db.Get(ctx, &m.CollectedAt, `SELECT COALESCE(MAX(at), ?) FROM state_samples WHERE device_id = ? AND tbl = ? AND at BETWEEN ? AND ?`,
			at, d.ID, t.Name, m.ChangedAt, at)
		if err != nil {
			return m, err
		}
	}
	if m.Known() {
		m.AttemptedAt, m.Failure, m.rewound = m.CollectedAt, nil, m.CollectedAt < h.CollectedAt
	}
	if m.rewound {
		m.Count = 0
	}
	if since := end.PriorFailingSince; since != 0 && since <= at {
		m.AttemptedAt, m.Failure = since, end.PriorFailure.V
	}
	return m, nil
}

// rewind undoes the changes since a moment, and puts back the samples of its collection if they are still kept.
func (s *Store) rewind(ctx context.Context, m *moment, present sheet) (sheet, error) {
	var later []version
	err := s.db.Select(ctx, &later, `SELECT old_content, new_content FROM state_versions
		WHERE device_id = ? AND tbl = ? AND at > ? AND at <= ? AND added + removed + changed > 0 ORDER BY at`,
		m.Device.ID, m.Table.Name, m.ChangedAt, m.head.ChangedAt)
	if err != nil {
		return "", err
	}
	// The first change to touch a key says what it was: a line, or none.
	was := map[string]string{}
	var keys []string
	for _, v := range later {
		for side, packed := range [][]byte{v.Old, v.New} {
			content, err := unpackSheet(m.Table, packed)
			if err != nil {
				return "", err
			}
			_, body := content.split()
			for line := range strings.Lines(body) {
				if _, touched := was[keyOf(line)]; touched {
					continue
				}
				line = strings.Clone(line) // or it would keep the whole change in memory
				if was[keyOf(line)] = ""; side == 0 {
					was[keyOf(line)], keys = line, append(keys, keyOf(line))
				}
			}
		}
	}
	samples, err := s.samplesAt(ctx, m)
	if err != nil {
		return "", err
	}
	header, body := present.split()
	none := strings.Repeat(string(cellEnd), len(layouts[m.Table][2])) + "\n"
	var b strings.Builder
	b.Grow(len(present))
	b.WriteString(header)
	put := func(line string) {
		if line == "" {
			return
		}
		sample, kept := samples[keyOf(line)]
		if !kept {
			sample = none
		}
		b.WriteString(stableOf(line))
		b.WriteString(sample)
		m.Count++
	}
	for line := range strings.Lines(body) {
		if old, touched := was[keyOf(line)]; touched {
			delete(was, keyOf(line))
			line = old
		}
		put(line)
	}
	for _, key := range keys {
		put(was[key])
	}
	return sheet(b.String()), nil
}

// samplesAt returns the end of each row's line in a moment's collection, by key.
func (s *Store) samplesAt(ctx context.Context, m *moment) (map[string]string, error) {
	var packed []byte
	err := s.db.Get(ctx, &packed, `SELECT content FROM state_samples WHERE device_id = ? AND tbl = ? AND at = ?`, m.Device.ID, m.Table.Name, m.CollectedAt)
	samples := map[string]string{}
	if errors.Is(err, db.ErrNoRows) {
		return samples, nil
	} else if err != nil {
		return nil, err
	}
	content, err := unpackSheet(m.Table, packed)
	_, body := content.split()
	for line := range strings.Lines(body) {
		samples[keyOf(line)] = line[len(stableOf(line)):]
	}
	return samples, err
}
