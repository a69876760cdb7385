package alarm

import (
	"context"
	"strconv"

	"netx/internal/fault"
)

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
