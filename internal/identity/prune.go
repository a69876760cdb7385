package identity

import (
	"context"

	"netx/internal/db"
)

// PruneKeys forgets the keys that were revoked, or that expired, before a time.
func (s *Service) PruneKeys(ctx context.Context, before db.Time) error {
	_, err := s.db.Exec(ctx, `DELETE FROM api_keys WHERE revoked_at BETWEEN 1 AND ? OR expires_at BETWEEN 1 AND ?`, before, before)
	return err
}
