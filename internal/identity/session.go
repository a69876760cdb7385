package identity

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
)

// SessionIdle is how long an unused MCP session lasts.
const SessionIdle = time.Hour

// NewSession returns a session's id. The id is signed and nothing is stored until a user comes with it,
// so anyone may ask for one.
func (s *Service) NewSession() string {
	return s.sessions.Sign(strconv.FormatInt(int64(db.Now()), 36) + "." + rand.Text())
}

// UseSession checks that a session is alive and the caller's. Its first user makes it theirs.
func (s *Service) UseSession(ctx context.Context, id string, caller Caller) error {
	gone := fault.NotFound("session_not_found", "The session has ended, or isn't yours.").Hint("Send initialize again, with no Mcp-Session-Id.")
	if _, ok := s.sessions.Open(id); !ok {
		return gone
	}
	var row struct {
		UserID int64   `db:"user_id"`
		UsedAt db.Time `db:"used_at"`
		Ended  bool    `db:"ended"`
	}
	now := db.Now()
	err := s.db.Get(ctx, &row, `SELECT user_id, used_at, ended FROM mcp_sessions WHERE id = ?`, id)
	if errors.Is(err, db.ErrNoRows) {
		stamp, _, _ := strings.Cut(id, ".")
		if issued, _ := strconv.ParseInt(stamp, 36, 64); now.Sub(db.Time(issued)) > SessionIdle {
			return gone
		}
		err = s.db.Tx(ctx, func(tx *db.Tx) error {
			// By the time a row goes, its id is too old to be claimed again.
			if _, err := tx.Exec(ctx, `DELETE FROM mcp_sessions WHERE used_at < ?`, now.Add(-2*SessionIdle)); err != nil {
				return err
			}
			return tx.Get(ctx, &row, `INSERT INTO mcp_sessions (id, user_id, used_at, ended) VALUES (?, ?, ?, FALSE)
				ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING user_id, used_at, ended`, id, caller.UserID, now)
		})
	}
	switch idle := now.Sub(row.UsedAt); {
	case err != nil:
	case row.Ended || row.UserID != caller.UserID || idle > SessionIdle:
		err = gone
	case idle > 10*time.Second: // a busy session doesn't cost a write on each call
		_, err = s.db.Exec(ctx, `UPDATE mcp_sessions SET used_at = ? WHERE id = ?`, now, id)
	}
	return err
}

// EndSession ends the caller's session.
func (s *Service) EndSession(ctx context.Context, id string, caller Caller) error {
	if err := s.UseSession(ctx, id, caller); err != nil {
		return err
	}
	_, err := s.db.Exec(ctx, `UPDATE mcp_sessions SET ended = TRUE WHERE id = ?`, id)
	return err
}

// Sessions counts the MCP sessions that are alive.
func (s *Service) Sessions(ctx context.Context) (n int, err error) {
	err = s.db.Get(ctx, &n, `SELECT COUNT(*) FROM mcp_sessions WHERE NOT ended AND used_at > ?`, db.Now().Add(-SessionIdle))
	return n, err
}
