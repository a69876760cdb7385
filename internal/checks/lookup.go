package checks

import (
	"cel.dev/cel-go/common/types/ref"

	"netx/internal/parse"
)

// index is a way to look a sheet's rows up.
type index int

const (
	byInterface index = iota
	byPortKey
	byBundle
	byKey
	byPeer
	indexCount
)

func (r *record) port() string { return r.sheet.table.Column("interface").Text(r.row) }

func (i index) of(r *record) string {
	switch i {
	case byInterface:
		return r.port()
	case byPortKey:
		return parse.PortKey(r.port())
	case byBundle:
		return r.row.(*parse.Interface).Bundle
	case byKey:
		return r.sheet.table.Key(r.row)
	}
	if peer := r.peer(); peer != nil {
		return peer.ID
	}
	return ""
}

func (s *sheet) lookUp(i index, key string) []*record {
	if len(s.rows) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.indexes[i] == nil {
		s.indexes[i] = make(map[string][]*record, len(s.rows))
		for at, r := range s.rows {
			if key := i.of(r); s.indexes[i][key] == nil {
				s.indexes[i][key] = s.rows[at : at+1 : at+1]
			} else {
				s.indexes[i][key] = append(s.indexes[i][key], r)
			}
		}
	}
	return s.indexes[i][key]
}

// on returns the rows of a port, however it is spelled.
func (s *sheet) on(port string) []*record {
	if rows := s.lookUp(byInterface, port); rows != nil || len(s.rows) == 0 {
		return rows
	}
	return s.lookUp(byPortKey, parse.PortKey(port))
}

// first is a field whose value is the first of some rows of the sheet.
func (s *sheet) first(rows []*record) (ref.Val, error) { return s.one(firstOf(rows)) }

func firstOf(rows []*record) *record {
	if len(rows) == 0 {
		return nil
	}
	return rows[0]
}

// one is a field whose value is a row of the sheet, which may be nil.
func (s *sheet) one(row *record) (ref.Val, error) {
	switch {
	case s.gap != nil:
		return nil, s.gap
	case row == nil:
		return nil, errAbsent
	}
	return row, nil
}

// all is a field whose value is some rows of the sheet.
func (s *sheet) all(rows []*record) (ref.Val, error) { return listOf(rows), s.gap }
