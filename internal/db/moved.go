package db

import (
	"os"
	"path/filepath"

	"netx/internal/fault"
)

const movedFile = "moved-to-postgresql"

// MarkMoved keeps SQLite's file from being opened again. A command that lacked NETX_DATABASE_URL would
// otherwise seem to work, and revoke a key in a database that no server reads.
func (d *DB) MarkMoved() error {
	return Explain(os.WriteFile(filepath.Join(filepath.Dir(d.path), movedFile), nil, 0o600))
}

func refuseMoved(dataDir string) error {
	mark := filepath.Join(dataDir, movedFile)
	if _, err := os.Stat(mark); err == nil {
		return fault.Conflict("database_moved", "This installation has moved to PostgreSQL.").
			Hint("Set NETX_DATABASE_URL. To go back to SQLite as it was before the move, delete %s.", mark)
	}
	return nil
}
