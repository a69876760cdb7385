package audit

import (
	"context"
	"strings"

	"netx/internal/db"
)

// Filter chooses rows. Empty fields match everything.
type Filter struct {
	User, Action, Tool, Device, Outcome string
	Failed                              bool // any outcome but ok
	Since                               db.Time
	BeforeID                            int64 // for paging
	Limit                               int
}

// List returns matching rows, newest first.
func (l *Log) List(ctx context.Context, f Filter) ([]Entry, error) {
	l.Flush()
	var w db.Where
	w.Equal("user_name", strings.ToLower(f.User))
	w.Equal("LOWER(action)", strings.ToLower(f.Action))
	w.Equal("LOWER(tool)", strings.ToLower(f.Tool))
	w.Equal("LOWER(outcome)", strings.ToLower(f.Outcome))
	if f.Device != "" {
		w.Add("LOWER(device) = LOWER(?)", f.Device)
	}
	if f.Failed {
		w.Add("outcome <> ?", OK)
	}
	if f.Since != 0 {
		w.Add("at >= ?", f.Since)
	}
	if f.BeforeID != 0 {
		w.Add("id < ?", f.BeforeID)
	}
	entries := []Entry{}
	err := l.db.Select(ctx, &entries, `SELECT * FROM audit`+w.SQL()+` ORDER BY id DESC LIMIT ?`, append(w.Args, f.Limit)...)
	return entries, err
}
