package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/stdlib"
)

// PostgreSQL frees the locks of a holder that is silent for lockSilence. The holder speaks every
// lockPing and waits as long for the answer, so one that is cut off gives up before its successor starts.
const (
	lockPing    = 4 * time.Second
	lockSilence = "15s"
)

// Lock is a name that one process holds, among all that share the database. The operating system
// (on SQLite) or PostgreSQL frees it the moment its holder dies.
type Lock struct {
	// Held ends when the lock is lost or released, or with the context that took it.
	Held context.Context
	// Release frees the lock. It must be called, even after Held has ended.
	Release func()
}

// TryLock takes a lock, or returns nil if another holds it. On PostgreSQL each costs a connection.
func (d *DB) TryLock(ctx context.Context, name string) (*Lock, error) {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	take := d.lockFile
	if d.postgres {
		take = d.lockSession
	}
	lock, err := take(ctx, int64(hash.Sum64()))
	return lock, Explain(err)
}

// Lock waits for a lock.
func (d *DB) Lock(ctx context.Context, name string) (*Lock, error) {
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		if lock, err := d.TryLock(ctx, name); lock != nil || err != nil {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

func (d *DB) lockFile(ctx context.Context, key int64) (*Lock, error) {
	dir := filepath.Join(filepath.Dir(d.path), "locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(dir, fmt.Sprintf("%016x", uint64(key))))
	if ok, err := file.TryLock(); !ok {
		return nil, err
	}
	held, end := context.WithCancel(ctx)
	return &Lock{held, func() { end(); _ = file.Close() }}, nil
}

func (d *DB) lockSession(ctx context.Context, key int64) (*Lock, error) {
	conn, err := d.write.Conn(ctx)
	if err != nil {
		return nil, err
	}
	// Ending the session is the one sure way to leave no lock on a pooled connection.
	hangUp := func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }
	var ok bool
	if err = conn.QueryRowContext(ctx, `SELECT pg_try_advisory_lock($1)`, key).Scan(&ok); err == nil && !ok {
		return nil, conn.Close()
	}
	if err == nil {
		_, err = conn.ExecContext(ctx, `SET idle_session_timeout = '`+lockSilence+`'`)
	}
	if err != nil {
		hangUp()
		return nil, err
	}
	held, end := context.WithCancel(ctx)
	watching, stop := context.WithCancel(context.WithoutCancel(ctx)) // the holder may take a while to wind down
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer end()
		watch(watching, conn)
	}()
	return &Lock{held, func() { stop(); <-stopped; hangUp() }}, nil
}

// watch returns when ctx ends or the session does.
func watch(ctx context.Context, conn *sql.Conn) {
	_ = conn.Raw(func(raw any) error {
		session := raw.(*stdlib.Conn).Conn().PgConn()
		within := func(step func(context.Context) error) error {
			ctx, cancel := context.WithTimeout(ctx, lockPing)
			defer cancel()
			return step(ctx)
		}
		for {
			// Nothing is listened for: reading is how a closed connection is seen at once.
			if err := within(session.WaitForNotification); !errors.Is(err, context.DeadlineExceeded) {
				return nil
			}
			if err := within(session.Ping); err != nil {
				return err
			}
		}
	})
}
