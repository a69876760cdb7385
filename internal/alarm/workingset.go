package alarm

import (
	"context"
	"slices"

	"netx/internal/db"
)

// workingSet is the records that a chunk touches.
type workingSet struct {
	records  []*record
	byKey    map[string]*record
	sessions map[sessionGroup][]*record
}

type sessionGroup struct {
	node string
	kind Kind
}

// add returns the set's own record for r's key.
func (s *workingSet) add(r *record) *record {
	if s.byKey[r.Key] == nil {
		s.byKey[r.Key], s.records, r.storedCount, r.storedAs = r, append(s.records, r), r.Count, r.counted()
	}
	return s.byKey[r.Key]
}

func (s *workingSet) load(ctx context.Context, tx *db.Tx, keys []string) error {
	found, err := db.SelectIn[*record](ctx, tx, `SELECT * FROM alarms WHERE alarm_key`, keys)
	for _, r := range found {
		s.add(r)
	}
	return err
}

// find returns the record that e is about, which may be blank.
func (s *workingSet) find(ctx context.Context, tx *db.Tx, e *entry) (*record, error) {
	exact := s.byKey[e.key]
	if exact == nil {
		exact = s.add(&record{Alarm: Alarm{Key: e.key}})
	}
	if exact.current() || e.Key != "" || !e.Kind.adjacency() {
		return exact, nil
	}
	group := sessionGroup{e.node, e.Kind}
	sessions, ok := s.sessions[group]
	if !ok {
		if err := tx.Select(ctx, &sessions, `SELECT * FROM alarms WHERE node = ? AND kind = ? AND cleared_at = 0 ORDER BY id`, e.node, e.Kind); err != nil {
			return nil, err
		}
		for i, r := range sessions {
			sessions[i] = s.add(r)
		}
	}
	s.sessions[group] = sessions
	if i := slices.IndexFunc(sessions, func(r *record) bool { return r.sameAdjacency(e) }); i >= 0 {
		return sessions[i], nil
	}
	if e.Action == Raise {
		s.sessions[group] = append(sessions, exact)
	}
	return exact, nil
}
