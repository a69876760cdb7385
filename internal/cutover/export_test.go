package cutover

import (
	"context"
	"time"
)

func (s *Store) Prune(ctx context.Context, w *Wave, keep int, reach time.Duration) error {
	return s.prune(ctx, w, keep, reach)
}
