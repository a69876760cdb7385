package alarm

import (
	"errors"
	"fmt"
	"testing"
)

func TestAnErrorAfterManyReportsStoresNone(t *testing.T) {
	eachEngine(t, func(s story) {
		bad := errors.New("malformed")
		_, err := s.TakeEach(s.t.Context(), "test", func(yield func(Report, error) bool) {
			for i := range 3 * firstChunk {
				if !yield(link(Raise, fmt.Sprint("p", i), 0), nil) {
					return
				}
			}
			yield(Report{}, bad)
		})
		s.want("the error", err, bad)
		s.want("the alarms", len(s.now()), 0)
	})
}

func TestAnAlarmKeepsItsNumberWhenItIsRewritten(t *testing.T) {
	eachEngine(t, func(s story) {
		s.send("test", link(Raise, "p1", 0))
		number, worse := s.now()[0].ID, link(Raise, "p1", 0)
		worse.Severity = Critical
		s.send("test", link(Raise, "p2", 0), worse)
		now := s.now()
		s.want("the gravest of two", []any{len(now), now[0].Port, now[0].ID, now[0].Count}, []any{2, "p1", number, 2})
	})
}
