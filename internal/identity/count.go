package identity

import (
	"context"

	"netx/internal/db"
)

// Sessions counts the MCP sessions that are alive.
func (s *Service) Sessions(ctx context.Context) (n int, err error) {
	err = s.db.Get(ctx, &n, `SELECT COUNT(*) FROM mcp_sessions WHERE NOT ended AND used_at > ?`, db.Now().Add(-SessionIdle))
	return n, err
}
