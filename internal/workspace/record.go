package workspace

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
)

// Meta is what every item has.
type Meta struct {
	ID        string  `json:"id" db:"id"`
	Version   int64   `json:"version" db:"version"`
	CreatedAt db.Time `json:"created_at" db:"created_at"`
	UpdatedAt db.Time `json:"updated_at" db:"updated_at"`
	DeletedAt db.Time `json:"deleted_at,omitempty" db:"deleted_at"`
}

// record is an item of any kind, as it is stored.
type record struct {
	Meta
	place
	Kind        string  `db:"kind"`
	DeletedWith uint32  `db:"deleted_with"` // the item whose deletion took this one
	Since       db.Time `db:"since"`
	Data        string  `db:"data"`
}

// place is where an item sorts.
type place struct {
	Lane   string  `db:"lane"`
	Moment db.Time `db:"moment"`
	Seq    uint32  `db:"seq"`
}

const (
	recordColumns = `seq, id, kind, version, created_at, updated_at, deleted_at, deleted_with, lane, moment, since, data`
	selectRecords = `SELECT ` + recordColumns + ` FROM workspace_items`
	selectPlaces  = `SELECT lane, moment, seq FROM workspace_items`
)

// fields is what a kind of item tells the mechanism about itself. Its JSON is what is stored.
type fields interface {
	// settle checks what a user gave, and puts it in its normal form.
	settle(context.Context, *change) error
	facts() facts
}

// facts is what an item is found, sorted and tied to others by.
type facts struct {
	title, text   string
	terms         []string
	refs          []ref
	lane          string
	moment, since db.Time
	selector      string
	unique        string // a term that no other item may have
}

// ref is a field that holds another item's id, or nothing.
type ref struct {
	id     string
	kind   string // empty for any
	parent bool   // deleting that item deletes this one
}

func (r record) decode() (fields, error) {
	f := blanks[r.Kind]()
	return f, json.Unmarshal([]byte(r.Data), f)
}

// newID holds the item's number, which finds its row, and a random part, so that a slip finds no other item.
func newID(kind string, seq uint32) string {
	return fmt.Sprintf("%s-%d-%s", kind, seq, strings.ToLower(rand.Text()[:6]))
}

// seqOf returns the number in an id, or 0, which no item has.
func seqOf(id string) uint32 {
	_, rest, _ := strings.Cut(id, "-")
	number, _, _ := strings.Cut(rest, "-")
	seq, _ := strconv.ParseUint(number, 10, 32)
	return uint32(seq)
}

// find returns the item with an id, deleted or not. An empty kind is any.
func (w *Space) find(ctx context.Context, kind, id string) (record, error) {
	var rows []record
	if err := w.own(ctx, &rows, selectRecords, `AND seq = ?`, int64(seqOf(id))); err != nil {
		return record{}, err
	}
	switch {
	case len(rows) == 0 || rows[0].ID != id || rows[0].DeletedAt != 0 && rows[0].DeletedAt < db.At(w.store.now().Add(-UndoPeriod)):
		return record{}, fault.NotFound("item_not_found", "Your workspace has no item with the id %q.", clip.Runes(id, 60)).
			Hint("Find its id with search_workspace or a list tool.")
	case kind != "" && rows[0].Kind != kind:
		return record{}, fault.Invalid("wrong_kind", "%s is not of the kind %s.", id, kind).Hint("Find its id with search_workspace or a list tool.")
	}
	return rows[0], nil
}

// live is find for an item that must not be deleted.
func (w *Space) live(ctx context.Context, kind, id string) (record, error) {
	r, err := w.find(ctx, kind, id)
	if err == nil && r.DeletedAt != 0 {
		err = fault.NotFound("item_deleted", "%s is deleted.", id).Hint("restore_item brings it back until %s.", r.DeletedAt.Add(UndoPeriod))
	}
	return r, err
}

// bySeq fetches the rows of items by number, in no order.
func bySeq[R any](ctx context.Context, w *Space, from string, seqs []uint32) ([]R, error) {
	var all []R
	for in, args := range db.Lists(seqs) {
		var rows []R
		if err := w.own(ctx, &rows, from, `AND seq`+in, args...); err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}
