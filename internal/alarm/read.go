package alarm

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/parse"
)

// Scope chooses alarms or events for another domain. Empty fields choose all.
type Scope struct {
	DeviceIDs []string // managed devices; at most 20,000
	Nodes     []string // as in Origin.Node; at most 20,000
	Port      string   // in any spelling
	Kinds     []Kind
	// From and To, inclusive, choose the alarms that were current at some time between them, and the events within them.
	From, To db.Time
	Limit    int // zero is 10,000
}

func (sc Scope) limit() int { return cmp.Or(sc.Limit, 10_000) }

// ofNodes reports whether the scope is about some devices, whose alarms the index of nodes finds.
func (sc Scope) ofNodes() bool { return len(sc.DeviceIDs)+len(sc.Nodes) > 0 }

func (sc Scope) where() db.Where {
	var w db.Where
	if len(sc.DeviceIDs) > 0 {
		in, args := db.List(sc.DeviceIDs)
		w.Add("a.node IN (SELECT node FROM alarm_nodes WHERE device_id"+in+")", args...)
	}
	db.In(&w, "a.kind", sc.Kinds)
	db.In(&w, "a.node", sc.Nodes)
	w.Equal("a.port_key", parse.PortKey(sc.Port))
	return w
}

func between(w *db.Where, start, end string, from, to db.Time) {
	if from != 0 {
		w.Add(end+" >= ?", from)
	}
	if to != 0 {
		w.Add(start+" <= ?", to)
	}
}

const (
	withNode      = " a JOIN alarm_nodes n ON n.node = a.node"
	originColumns = "n.device_id, n.ne_id, n.host_name"
)

var shownColumns = "a." + strings.ReplaceAll(alarmColumns+", "+markColumns, ", ", ", a.") + ", " + originColumns

// read returns up to the scope's limit of rows, and whether there were more.
func read[T any](ctx context.Context, s *Store, sc Scope, query string, w db.Where, order string) (rows []T, more bool, err error) {
	if err := s.refresh(ctx); err != nil {
		return nil, false, err
	}
	limit := sc.limit()
	var found []*T // a growing slice of the rows themselves would copy each many times
	err = s.db.Select(ctx, &found, query+w.SQL()+" ORDER BY "+order+" LIMIT ?", append(w.Args, limit+1)...)
	rows = slices.Grow(rows, min(len(found), limit))
	for _, row := range found[:min(len(found), limit)] {
		rows = append(rows, *row)
	}
	return rows, len(found) > limit, err
}

// currentIn chooses a scope's current alarms, whatever their times.
func (s *Store) currentIn(sc Scope) db.Where {
	w := sc.where()
	if sc.ofNodes() {
		w.Add(s.current(byNodes))
	} else {
		w.Add(s.current(byRank))
	}
	return w
}

// Current returns the current alarms, gravest and then newest first, and whether the limit cut them. From and To play no part.
func (s *Store) Current(ctx context.Context, sc Scope) (alarms []Alarm, more bool, err error) {
	return s.alarms(ctx, sc, s.currentIn(sc), "a.severity DESC, a.raised_at DESC, a.alarm_key")
}

func (s *Store) alarms(ctx context.Context, sc Scope, w db.Where, order string) (alarms []Alarm, more bool, err error) {
	if alarms, more, err = read[Alarm](ctx, s, sc, "SELECT a.id, "+shownColumns+" FROM alarms"+withNode, w, order); err != nil {
		return nil, false, err
	}
	return alarms, more, s.mark(ctx, len(alarms), func(i int) *Alarm { return &alarms[i] })
}

// Events returns the events, newest first, and whether the limit cut them.
func (s *Store) Events(ctx context.Context, sc Scope) (events []Event, more bool, err error) {
	w := sc.where()
	between(&w, "a.at", "a.at", sc.From, sc.To)
	return read[Event](ctx, s, sc, "SELECT a.node, a.at, "+whatColumns+", "+originColumns+" FROM alarm_events"+withNode, w, "a.at DESC, a.id DESC")
}

// Flapping returns the alarms that flap now, those that happen to be clear among them, last raised first.
func (s *Store) Flapping(ctx context.Context, sc Scope) (alarms []Alarm, more bool, err error) {
	w := sc.where()
	w.Add("a.flapping_until > 0 AND a.flapping_until > ?", db.Now())
	return s.alarms(ctx, sc, w, "a.flapping_until DESC")
}

// Latest returns the last alarm, current or cleared, that has a key, or the current one that has a number.
func (s *Store) Latest(ctx context.Context, keyOrID string) (Alarm, error) {
	id, _ := strconv.ParseInt(keyOrID, 10, 64) // no alarm has the number 0
	for _, try := range []struct {
		table, condition string
		value            any
	}{{"alarms", "a.alarm_key = ?", keyOrID}, {"alarm_history", "a.alarm_key = ?", keyOrID}, {"alarms", "a.id = ?", id}} {
		var found []Alarm
		err := s.db.Select(ctx, &found, "SELECT "+shownColumns+" FROM "+try.table+withNode+" WHERE "+try.condition+" ORDER BY a.id DESC LIMIT 1", try.value)
		if err != nil {
			return Alarm{}, err
		}
		if len(found) > 0 {
			return found[0], nil
		}
	}
	return Alarm{}, fault.NotFound("alarm_not_found", "No alarm, current or past, has the key %q.", clean(keyOrID, 80)).Hint("Give the alarm_key of a listed alarm.")
}
