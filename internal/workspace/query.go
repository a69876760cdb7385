package workspace

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"netx/internal/db"
	"netx/internal/fault"
)

// Paging asks for a page.
type Paging struct {
	Limit  int    `json:"limit" min:"1" max:"200" doc:"Items to give. Without it, up to 20 that fit in 9 KB."`
	Cursor string `json:"cursor" doc:"The next_cursor of the page before, with the same filters."`

	room int // in bytes, if it isn't PageBudget
}

// Within asks for a first page of as many items as fit in so many bytes.
func Within(bytes int) Paging { return Paging{Limit: max(bytes/leastItem, 1), room: max(bytes, 1)} }

const (
	defaultLimit = 20
	leastItem    = 150 // bytes
	// PageBudget is the bytes of a default page, since some clients cut a result at 10 KB.
	PageBudget = 9000
)

// Paged returns p, from a struct that embeds it.
func (p Paging) Paged() Paging { return p }

func (p Paging) limit() int { return cmp.Or(max(p.Limit, 0), defaultLimit) }

// Page is a part of a list. The list goes on if there is a cursor.
type Page[T any] struct {
	Total      *uint64 `json:"total,omitempty"` // of the whole list, unless that is bounded by dates
	NextCursor string  `json:"next_cursor,omitempty"`
	Items      []T     `json:"items"`
}

// after returns the place of the last item that was given, or nil on the first page.
func (p Paging) after() (*place, error) {
	if p.Cursor == "" {
		return nil, nil
	}
	var at place
	text, _ := base64.RawURLEncoding.DecodeString(p.Cursor) // what it leaves fails below
	if _, err := fmt.Sscanf(string(text), "%d.%d.", &at.Moment, &at.Seq); err != nil {
		return nil, fault.Invalid("invalid_cursor", "The cursor is not one that netx gave.").Hint("Pass next_cursor unchanged, or leave it out to start again.")
	}
	return &at, nil
}

func (a place) compare(b place) int {
	return cmp.Or(cmp.Compare(a.Moment, b.Moment), cmp.Compare(a.Seq, b.Seq))
}

// cut makes a page of items, which hold one more than the limit if the list goes on.
func cut[T any](items []T, paging Paging, placeOf func(i int) place) (Page[T], error) {
	n := min(len(items), paging.limit())
	for i, size := 0, 0; (paging.Limit == 0 || paging.room > 0) && i < n; i++ {
		text, err := json.Marshal(items[i])
		if err != nil {
			return Page[T]{}, err
		}
		if size += len(text) + 1; size > cmp.Or(paging.room, PageBudget) {
			n = max(i, 1)
			break
		}
	}
	p := Page[T]{Items: append([]T{}, items[:n]...)}
	if n < len(items) {
		last := placeOf(n - 1)
		p.NextCursor = base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d.%d.", int64(last.Moment), last.Seq))
	}
	return p, nil
}

// query chooses items. They come newest first, or in order of time if there is a lane.
type query struct {
	all         [][]string // an item has one term of each
	deleted     bool
	lane        string
	from, until db.Time // both inclusive; zero for no bound
}

func (q *query) require(anyOf ...string) { q.all = append(q.all, anyOf) }

func (w *Space) matching(ctx context.Context, q query) (*roaring.Bitmap, error) {
	all := slices.Clone(q.all)
	for i := 0; q.deleted && i < len(all); i++ {
		all[i] = slices.Clone(all[i])
		for j := range all[i] {
			all[i][j] = deletedPrefix + all[i][j]
		}
	}
	sets, err := w.sets(ctx, slices.Concat(all...)...)
	if err != nil {
		return nil, err
	}
	found := sets.any(all[0]...)
	for _, terms := range all[1:] {
		found.And(sets.any(terms...))
	}
	return found, nil
}

func page[T any](ctx context.Context, w *Space, q query, paging Paging, show func([]record) ([]T, error)) (Page[T], error) {
	after, err := paging.after()
	if err != nil {
		return Page[T]{}, err
	}
	if q.lane != "" {
		q.all[0] = []string{laneTerm(q.lane)} // which implies the kind
	}
	set, err := w.matching(ctx, q)
	if err != nil {
		return Page[T]{}, err
	}
	total := set.GetCardinality()
	var seqs []uint32
	if q.lane == "" {
		seqs = newest(set, after, paging.limit()+1)
	} else if seqs, err = w.earliest(ctx, q, set, after, paging.limit()+1); err != nil {
		return Page[T]{}, err
	}
	records, err := bySeq[record](ctx, w, selectRecords, seqs)
	if err != nil {
		return Page[T]{}, err
	}
	slices.SortFunc(records, func(a, b record) int { return slices.Index(seqs, a.Seq) - slices.Index(seqs, b.Seq) })
	items, err := show(records)
	if err != nil {
		return Page[T]{}, err
	}
	p, err := cut(items, paging, func(i int) place { return records[i].place })
	if q.from == 0 && q.until == 0 {
		p.Total = &total
	}
	return p, err
}

func newest(set *roaring.Bitmap, after *place, n int) (seqs []uint32) {
	if after != nil {
		set.RemoveRange(uint64(after.Seq), math.MaxUint32)
	}
	for it := set.ReverseIterator(); it.HasNext() && len(seqs) < n; {
		seqs = append(seqs, it.Next())
	}
	return seqs
}

// earliest returns the first n of a set in its lane's order. It sorts a set that is small beside the
// workspace, and otherwise walks the lane, where it soon meets n members.
func (w *Space) earliest(ctx context.Context, q query, set *roaring.Bitmap, after *place, n int) (seqs []uint32, err error) {
	size := set.GetCardinality()
	if size == 0 {
		return nil, nil
	}
	at, until := place{Moment: q.from}, cmp.Or(q.until, math.MaxInt64)
	if after != nil && after.compare(at) > 0 {
		at = *after
	}
	take := func(places []place) {
		for _, p := range places {
			if len(seqs) < n && p.compare(at) > 0 && p.Moment <= until && set.Contains(p.Seq) {
				seqs = append(seqs, p.Seq)
			}
		}
	}
	stride := uint64(set.Maximum())/size + 1 // rows to a member
	if size*2 <= uint64(n)*stride {
		places, err := bySeq[place](ctx, w, selectPlaces, set.ToArray())
		slices.SortFunc(places, place.compare)
		take(places)
		return seqs, err
	}
	for batch := 2 * n; ; batch = min(batch*2, 4096) {
		var places []place
		err := w.own(ctx, &places, `SELECT moment, seq FROM workspace_items`,
			`AND lane = ? AND (moment, seq) > (?, ?) AND moment <= ? ORDER BY moment, seq LIMIT ?`, q.lane, at.Moment, int64(at.Seq), until, batch)
		if take(places); err != nil || len(seqs) == n || len(places) < batch {
			return seqs, err
		}
		at = places[batch-1]
	}
}
