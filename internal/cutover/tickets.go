package cutover

import (
	"cmp"
	"context"
	"slices"

	"netx/internal/db"
	"netx/internal/fault"
)

// The statuses of a ticket.
const (
	Open     Status = "open"
	Carried  Status = "carried"
	Resolved Status = "resolved"
)

// Ticket is a red row of an acceptance, followed until a person resolves it.
type Ticket struct {
	ID         string  `db:"id" json:"id"`
	CutoverID  string  `db:"cutover_id" json:"project_id"`
	WaveID     string  `db:"wave_id" json:"batch_id"`
	RunID      string  `db:"run_id" json:"run_id"` // the last acceptance in which it was red
	DeviceID   string  `db:"device_id" json:"-"`
	Sheet      string  `db:"sheet" json:"-"`
	MatchKey   string  `db:"match_key" json:"match_key_str"`
	Seq        int     `db:"seq" json:"-"`
	Status     Status  `db:"status" json:"status"`
	Resolvable bool    `db:"resolvable" json:"resolvable"` // a later acceptance saw it well
	CarriedTo  string  `db:"carried_to" json:"carried_to_batch_id"`
	Note       string  `db:"note" json:"note"`
	ResolvedBy string  `db:"resolved_by" json:"resolved_by,omitempty"`
	CreatedAt  db.Time `db:"created_at" json:"created_at"`
	ResolvedAt db.Time `db:"resolved_at" json:"resolved_at"`
}

// maxTickets is how many red rows of one sheet and verdict get a ticket in one acceptance.
const maxTickets = partSize

// keepTickets opens a ticket for each red row of an acceptance, and marks as resolvable those that it saw well.
func keepTickets(ctx context.Context, tx *db.Tx, run *Run, sheets []*rules, parts []*part) error {
	var tickets []*Ticket
	if err := tx.Select(ctx, &tickets, `SELECT * FROM cutover_tickets WHERE cutover_id = ? AND status <> ?`, run.CutoverID, Resolved); err != nil {
		return err
	}
	summary, byKey := run.Summary.V, map[[3]string]*Ticket{}
	for _, t := range tickets {
		byKey[[3]string{t.DeviceID, t.Sheet, t.MatchKey}] = t
		card := summary.card(t.Sheet)
		// Where a row may have gone unseen, its absence from the reds says nothing.
		t.Resolvable = card.Sheet != "" && card.Unknown+card.Counts[AwaitingPeer] == 0 && card.Red <= maxTickets && !summary.Blind(card)
	}
	for _, p := range parts {
		if p.number > 0 || p.verdict.Color() != Red {
			continue
		}
		text, err := unpackPart(p.content)
		if err != nil {
			return err
		}
		reader := newPartReader(run.Plan.V, sheets[slices.IndexFunc(sheets, func(r *rules) bool { return r.ID == p.sheet })], p.verdict, text)
		first := 1
		for _, v := range Verdicts[:slices.Index(Verdicts, p.verdict)] {
			first += summary.card(p.sheet).Counts[v]
		}
		for i := range reader.lines {
			d := reader.diff(i, first+i)
			key := [3]string{d.From.ID, p.sheet, cmp.Or(d.MatchOldKey, d.MatchNewKey)}
			t := byKey[key]
			if t == nil {
				t = &Ticket{ID: newID("t"), CutoverID: run.CutoverID, DeviceID: key[0], Sheet: key[1], MatchKey: key[2], CreatedAt: run.CreatedAt}
				byKey[key], tickets = t, append(tickets, t)
			}
			t.WaveID, t.RunID, t.Seq, t.Status, t.Resolvable = run.WaveID, run.ID, d.Seq, Open, false
		}
	}
	return tx.Insert(ctx, "cutover_tickets (id, cutover_id, wave_id, run_id, device_id, sheet, match_key, seq, status, resolvable, carried_to, note, resolved_by, created_at, resolved_at)",
		`ON CONFLICT (id) DO UPDATE SET wave_id = excluded.wave_id, run_id = excluded.run_id, seq = excluded.seq, status = excluded.status, resolvable = excluded.resolvable`,
		len(tickets), func(args []any, i int) []any {
			t := tickets[i]
			return append(args, t.ID, t.CutoverID, t.WaveID, t.RunID, t.DeviceID, t.Sheet, t.MatchKey, t.Seq, t.Status, t.Resolvable, t.CarriedTo, "", "", t.CreatedAt, 0)
		})
}

// Tickets returns a page of a cutover's tickets, newest first, how many have the status, and how many are unresolved.
func (s *Store) Tickets(ctx context.Context, cutoverID string, status Status, offset, limit int) (tickets []*Ticket, total, unresolved int, err error) {
	var w db.Where
	w.Add("cutover_id = ?", cutoverID)
	w.Equal("status", string(status))
	if tickets, total, err = page[*Ticket](ctx, s.db, "cutover_tickets", w, offset, limit); err == nil {
		err = s.db.Get(ctx, &unresolved, `SELECT COUNT(*) FROM cutover_tickets WHERE cutover_id = ? AND status <> ?`, cutoverID, Resolved)
	}
	return tickets, total, unresolved, err
}

// Resolve closes a ticket or, if id is empty, all that are resolvable, and returns how many. It changes no verdict.
func (s *Store) Resolve(ctx context.Context, ref, id, by, note string) (n int64, err error) {
	if err := checkNote(note); err != nil {
		return 0, err
	}
	err = s.exclusively(ctx, ref, func(c *Cutover) (err error) {
		var w db.Where
		w.Add("cutover_id = ? AND status <> ?", c.ID, Resolved)
		if w.Equal("id", id); id == "" {
			w.Add("resolvable")
		}
		n, err = s.db.Exec(ctx, `UPDATE cutover_tickets SET status = ?, note = ?, resolved_by = ?, resolved_at = ?`+w.SQL(), append([]any{Resolved, note, by, db.Now()}, w.Args...)...)
		if err == nil && n == 0 && id != "" {
			err = fault.NotFound("ticket_not_found", "The cutover has no unresolved ticket %q.", id).Hint("`netx cutover tickets` lists them.")
		}
		return err
	})
	return n, err
}
