// Package audit records who asked for what, and what came of it.
//
// A request's row is queued and written with its neighbours within a moment; when the queue is full,
// callers wait. A router command's row is on disk before Commands returns. Callers mask what they record.
package audit

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"netx/internal/clip"
	"netx/internal/db"
)

// Outcomes, beside the code of a fault.
const (
	OK = "ok"
	// Pending is a command whose end was never recorded; it may have reached the router.
	Pending = "pending"
	// NotSent starts the outcome of a command that never reached the router.
	NotSent = "not_sent"
)

// Command is the action of a row that stands for one command on one device.
const Command = "command"

// Actor is who made a request, and from where.
type Actor struct {
	User       string `db:"user_name" json:"user"`
	Credential string `db:"credential" json:"credential"`
	Client     string `db:"client" json:"client"`
	Address    string `db:"address" json:"address"`
}

// Entry is one row.
type Entry struct {
	ID int64   `db:"id" json:"id"`
	At db.Time `db:"at" json:"at"`
	Actor
	Action    string `db:"action" json:"action"` // an MCP method, login, or Command
	Tool      string `db:"tool" json:"tool"`
	Device    string `db:"device" json:"device"`
	Arguments string `db:"arguments" json:"arguments"`
	Outcome   string `db:"outcome" json:"outcome"`
	TookUS    int64  `db:"took_us" json:"took_us"`
}

const (
	columns = `audit (at, user_name, credential, client, address, action, tool, device, arguments, outcome, took_us)`

	maxArguments = 4096
	maxName      = 200
	maxQueue     = 20000
	gather       = 20 * time.Millisecond // rows that arrive this close together share a commit
)

func (e *Entry) values(args []any) []any {
	return append(args, int64(e.At), e.User, e.Credential, e.Client, e.Address, e.Action, e.Tool, e.Device, e.Arguments, e.Outcome, e.TookUS)
}

func (e *Entry) clip() {
	e.Client, e.Action, e.Tool = clip.Bytes(e.Client, maxName), clip.Bytes(e.Action, maxName), clip.Bytes(e.Tool, maxName)
	e.Arguments = clip.Bytes(e.Arguments, maxArguments)
}

// Log is the audit log.
type Log struct {
	db  *db.DB
	log *slog.Logger

	writing sync.Mutex // held while a batch is on its way to the database
	mu      sync.Mutex
	queue   []Entry
	due     *time.Timer
}

// New returns the log. Flush it before closing the database.
func New(d *db.DB, log *slog.Logger) *Log { return &Log{db: d, log: log} }

// Record queues a request that began at start and has just ended.
func (l *Log) Record(e Entry, start time.Time) {
	e.ID, e.At, e.TookUS = 0, db.At(start), time.Since(start).Microseconds()
	e.clip()
	l.enqueue(e)
}

// Settle queues the outcome of a row that Commands wrote.
func (l *Log) Settle(id int64, outcome string, took time.Duration) {
	l.enqueue(Entry{ID: id, Outcome: outcome, TookUS: took.Microseconds()})
}

func (l *Log) enqueue(e Entry) {
	l.mu.Lock()
	l.queue = append(l.queue, e)
	full := len(l.queue) >= maxQueue
	if l.due == nil {
		l.due = time.AfterFunc(gather, l.Flush)
	}
	l.mu.Unlock()
	if full {
		l.Flush()
	}
}

// Flush writes what is queued. Rows that the database refuses go to the program's log, so none is lost unseen.
func (l *Log) Flush() {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	batch := l.queue
	if l.due != nil {
		l.due.Stop()
	}
	l.queue, l.due = make([]Entry, 0, min(len(batch), 1024)), nil
	l.mu.Unlock()
	if len(batch) == 0 {
		return
	}
	if err := l.write(batch); err != nil {
		l.log.Error("the audit log can't be written; its rows follow here", "error", err)
		for _, e := range batch {
			l.log.Error("audit", "row", e)
		}
	}
}

func (l *Log) write(batch []Entry) error {
	ctx := context.Background() // a request's row outlives the request
	return l.db.Tx(ctx, func(tx *db.Tx) error {
		requests := make([]*Entry, 0, len(batch))
		for i := range batch {
			e := &batch[i]
			if e.ID == 0 {
				requests = append(requests, e)
			} else if _, err := tx.Exec(ctx, `UPDATE audit SET outcome = ?, took_us = ? WHERE id = ?`, e.Outcome, e.TookUS, e.ID); err != nil {
				return err
			}
		}
		return tx.Insert(ctx, columns, "", len(requests), func(args []any, i int) []any { return requests[i].values(args) })
	})
}

// Commands durably records commands that are about to be sent, and sets each entry's ID for Settle.
// If it fails, they must not be sent.
func (l *Log) Commands(ctx context.Context, entries []Entry) error {
	now := db.Now()
	ids, err := l.db.InsertIDs(ctx, columns, len(entries), func(args []any, i int) []any {
		e := &entries[i]
		e.At, e.Action, e.Outcome = now, Command, Pending
		e.clip()
		return e.values(args)
	})
	if err != nil {
		return err
	}
	for i, id := range ids {
		entries[i].ID = id
	}
	return nil
}
