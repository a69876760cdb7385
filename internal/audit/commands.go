package audit

import (
	"context"

	"netx/internal/db"
)

// Sent returns the commands of a period that may have reached a router, newest first, apart from those of some tools.
// With no devices, it is those of all.
func (l *Log) Sent(ctx context.Context, devices, exceptTools []string, from, to db.Time, limit int) (entries []Entry, err error) {
	l.Flush()
	var w db.Where
	w.Add("action = ? AND at BETWEEN ? AND ? AND outcome NOT LIKE ?", Command, from, to, NotSent+"%")
	db.In(&w, "device", devices)
	for _, tool := range exceptTools {
		w.Add("tool <> ?", tool)
	}
	err = l.db.Select(ctx, &entries, `SELECT * FROM audit`+w.SQL()+` ORDER BY id DESC LIMIT ?`, append(w.Args, limit)...)
	return entries, err
}
