// Package db opens netx's database, on SQLite or PostgreSQL, and hides the little that differs.
//
// Queries are written once, with ? for arguments. A write that returns has reached the disk. Text
// sorts by its bytes on both engines, and text that PostgreSQL would refuse is mended on both.
package db

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
	"github.com/ncruces/go-sqlite3/driver"

	"netx/internal/fault"
)

// File is the name of SQLite's file in the data directory.
const File = "netx.db"

// ErrNoRows is what Get returns when nothing matches.
var ErrNoRows = sql.ErrNoRows

// Reader is a DB or a Tx.
type Reader interface {
	Get(ctx context.Context, dest any, query string, args ...any) error
	Select(ctx context.Context, dest any, query string, args ...any) error
}

// DB is an open, migrated database.
type DB struct {
	// SQLite takes one writer at a time, so writers queue for one connection and readers never wait.
	read, write *sqlx.DB
	postgres    bool
	path        string // of SQLite's file

	prepared      sync.Map // query → *sqlx.Stmt; pgx keeps its own
	preparedCount atomic.Int32
	smallWrites   atomic.Int64
	bumps         atomic.Int64 // revisions that this process has committed
}

// maxPrepared bounds the statement cache, since filters build queries in many shapes.
const maxPrepared = 256

// Open opens PostgreSQL at databaseURL or, if that is empty, SQLite in dataDir, and migrates it.
func Open(ctx context.Context, dataDir, databaseURL string) (*DB, error) {
	return OpenAt(ctx, dataDir, databaseURL, Format())
}

// OpenAt is Open, but migrates no further than format, so that data of that format can be loaded.
func OpenAt(ctx context.Context, dataDir, databaseURL string, format int64) (*DB, error) {
	if databaseURL != "" {
		d, err := openPostgres(ctx, databaseURL, format)
		return d, Explain(err)
	}
	d, err := openSQLite(ctx, dataDir, format)
	return d, Explain(err)
}

func openPostgres(ctx context.Context, databaseURL string, format int64) (*DB, error) {
	config, err := pgx.ParseConfig(databaseURL)
	if err != nil { // its text can quote the password
		return nil, fault.Invalid("database_url_invalid", "NETX_DATABASE_URL is not a PostgreSQL URL.").
			Hint("Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, or unset it to use SQLite.")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	pool := sqlx.NewDb(stdlib.OpenDB(*config, stdlib.OptionAfterConnect(raiseWorkMemory)), "pgx")
	limit(pool, 24)
	d := &DB{read: pool, write: pool, postgres: true}
	if err := d.migrate(ctx, format); err != nil {
		if refusal, ok := errors.AsType[*pgconn.ConnectError](err); ok { // it names the user and the host, and no password
			err = fault.Failed("database_unavailable", "netx can't connect to PostgreSQL: %s", strings.Join(strings.Fields(refusal.Error()), " ")).
				Hint("Check that it is running, and the host, user, password and database in NETX_DATABASE_URL.")
		}
		return nil, errors.Join(fmt.Errorf("opening PostgreSQL: %w", err), d.Close())
	}
	return d, nil
}

// raiseWorkMemory lets a count over a million alarms be made in memory, unless the operator has chosen a size.
func raiseWorkMemory(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SELECT set_config(name, '32MB', false) FROM pg_settings WHERE name = 'work_mem' AND source = 'default'`)
	return err
}

func openSQLite(ctx context.Context, dataDir string, format int64) (*DB, error) {
	path, err := filepath.Abs(filepath.Join(dataDir, File))
	if err != nil {
		return nil, err
	}
	if err := refuseMoved(dataDir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	// A server and a command may both find the directory new.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600) // SQLite would let everyone read it
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	open := func(conns int, pragmas ...string) (*sqlx.DB, error) {
		query := url.Values{"_pragma": pragmas, "modeof": {path}}
		name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path),
			RawQuery: strings.ReplaceAll(query.Encode(), "+", "%20")}
		pool, err := driver.Open(name.String())
		if err != nil {
			return nil, err
		}
		x := sqlx.NewDb(pool, "sqlite3")
		limit(x, conns)
		return x, nil
	}
	d := &DB{path: path}
	if d.write, err = open(1, "journal_mode(wal)", "synchronous(full)", "foreign_keys(on)", "journal_size_limit(67108864)", "cache_size(-16384)", "wal_autocheckpoint(8000)"); err != nil {
		return nil, err
	}
	if d.read, err = open(max(4, runtime.GOMAXPROCS(0)), "query_only(on)"); err != nil {
		return nil, err
	}
	if err := d.migrate(ctx, format); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), d.Close())
	}
	return d, nil
}

func limit(pool *sqlx.DB, conns int) {
	pool.SetMaxOpenConns(conns)
	pool.SetMaxIdleConns(conns)
	pool.SetConnMaxIdleTime(time.Minute)
}

// Postgres reports whether the engine is PostgreSQL, which several replicas may share.
func (d *DB) Postgres() bool { return d.postgres }

// Pool is the connection pool for writes, for a library that brings its own SQL.
func (d *DB) Pool() *sql.DB { return d.write.DB }

// Close closes the database.
func (d *DB) Close() error { return errors.Join(d.read.Close(), d.write.Close()) }

// Get scans one row into dest, a struct with db tags or a single value.
func (d *DB) Get(ctx context.Context, dest any, query string, args ...any) error {
	if stmt := d.statement(ctx, query); stmt != nil {
		return Explain(stmt.GetContext(ctx, dest, mend(args)...))
	}
	return Explain(d.read.GetContext(ctx, dest, d.read.Rebind(query), mend(args)...))
}

// Select scans every row into dest, a pointer to a slice.
func (d *DB) Select(ctx context.Context, dest any, query string, args ...any) error {
	if stmt := d.statement(ctx, query); stmt != nil {
		return Explain(stmt.SelectContext(ctx, dest, mend(args)...))
	}
	return Explain(d.read.SelectContext(ctx, dest, d.read.Rebind(query), mend(args)...))
}

// statement returns the cached form of a query, or nil if it is to be run unprepared.
func (d *DB) statement(ctx context.Context, query string) *sqlx.Stmt {
	if stmt, ok := d.prepared.Load(query); ok {
		return stmt.(*sqlx.Stmt)
	}
	if d.postgres || d.preparedCount.Load() >= maxPrepared {
		return nil
	}
	stmt, err := d.read.PreparexContext(ctx, query)
	if err != nil {
		return nil // running it reports the same error
	}
	if first, raced := d.prepared.LoadOrStore(query, stmt); raced {
		_ = stmt.Close()
		return first.(*sqlx.Stmt)
	}
	d.preparedCount.Add(1)
	return stmt
}

// Exec runs one write by itself and returns the number of rows that it touched.
func (d *DB) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	return affected(d.write.ExecContext(ctx, d.write.Rebind(query), mend(args)...))
}

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, Explain(err)
	}
	return result.RowsAffected()
}

// mend replaces NUL and invalid UTF-8 in text arguments, which PostgreSQL refuses and SQLite keeps.
func mend(args []any) []any {
	for i, a := range args {
		s, ok := a.(string)
		if _, converts := a.(sqldriver.Valuer); !ok && !converts {
			if v := reflect.ValueOf(a); v.Kind() == reflect.String {
				s, ok = v.String(), true
			}
		}
		if ok && (strings.IndexByte(s, 0) >= 0 || !utf8.ValidString(s)) {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
		}
	}
	return args
}
