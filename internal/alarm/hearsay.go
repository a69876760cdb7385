package alarm

import (
	"context"

	"netx/internal/db"
)

// TakeStrays stores events from senders that are no device. They don't show that the feed is alive.
func (s *Store) TakeStrays(ctx context.Context, source string, events []Report) error {
	_, err := s.write(ctx, source, func(b *batch) error { return b.take(ctx, events) })
	return err
}

// Lost records messages that a feed which doesn't pulse is known to have missed.
func (s *Store) Lost(ctx context.Context, feed string, messages int64) error {
	_, err := s.db.Exec(ctx, `UPDATE alarm_feeds SET dropped = dropped + ?, dropped_at = ? WHERE name = ?`, messages, db.Now(), feed)
	return err
}
