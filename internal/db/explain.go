package db

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/ncruces/go-sqlite3"

	"netx/internal/fault"
)

// Explain puts a fault in front of a storage error that an operator can mend. Any other is returned as it is.
func Explain(err error) error {
	if err == nil || errors.Is(err, ErrNoRows) || fault.From(err).Code != fault.Internal {
		return err
	}
	var state string // PostgreSQL's SQLSTATE
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		state = e.Code
	}
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, cut := errors.AsType[*net.OpError](err)
	var f *fault.Error
	switch {
	case state == "53100", errors.Is(err, sqlite3.FULL), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT),
		errors.Is(err, syscall.EFBIG), errors.Is(err, sqlite3.IOERR_SHMSIZE):
		f = fault.Failed("disk_full", "The disk that netx writes to is full, so nothing was saved.").
			Hint("The operator must free some space. Then try again; netx needs no restart.")
		f.Status = http.StatusInsufficientStorage
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		f = fault.Failed("database_damaged", "The database file is damaged, or is not a database.").
			Hint("Move it aside, and run netx restore with the latest backup.")
		f.Status = http.StatusInternalServerError
	case refused, cut, strings.HasPrefix(state, "57P"), errors.Is(err, driver.ErrBadConn), errors.Is(err, io.ErrUnexpectedEOF),
		errors.Is(err, pgconn.ErrConnClosed),
		errors.Is(err, sqlite3.BUSY):
		f = fault.Failed("database_unavailable", "netx can't use its database just now.").
			Hint("Try again shortly; a change under way may or may not have been saved. If it persists, the operator should run netx doctor.")
		f.Status = http.StatusServiceUnavailable
	default:
		return err
	}
	return fmt.Errorf("%w (%w)", f, err)
}
