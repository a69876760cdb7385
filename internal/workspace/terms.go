package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/text/unicode/norm"

	"netx/internal/db"

	"netx/internal/clip"
)

// A term is something that items have: a word, a status, a tag, a parent. Each names a set of items.
const (
	deletedPrefix = "~"          // before every term of a deleted item
	afterAll      = "\U0010FFFF" // sorts after whatever can follow a prefix
	anyItem       = "item"
)

func kindTerm(kind string) string { return "kind:" + kind }
func childTerm(id string) string  { return "in:" + id }
func refTerm(id string) string    { return "ref:" + id }
func laneTerm(lane string) string { return "lane:" + lane }

// dayTerm is that of a lane's items whose moment is in the same day of UTC. A lane's terms sort by day.
func dayTerm(lane string, moment db.Time) string {
	return fmt.Sprintf("day:%s:%012d", lane, moment/db.Time(day.Milliseconds()))
}

// fold is text as it is compared: case and full-width forms don't matter.
func fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

type termBlock struct {
	term  string
	block uint32 // a write rewrites one block, whatever the size of the set
}

type termEdit struct{ gone, added roaring.Bitmap }

// index stages an item's entry into the sets of its terms, or its exit.
func (c *change) index(r record, f facts, present bool) {
	prefix := ""
	if r.DeletedAt != 0 {
		prefix = deletedPrefix
	}
	mark := func(term string) {
		key := termBlock{prefix + term, r.Seq >> 16}
		if c.terms[key] == nil {
			c.terms[key] = new(termEdit)
		}
		if present {
			c.terms[key].added.Add(r.Seq)
		} else {
			c.terms[key].gone.Add(r.Seq)
		}
	}
	for _, term := range append(f.terms, anyItem, kindTerm(r.Kind), laneTerm(f.lane), f.unique) {
		if term != "" && term != laneTerm("") {
			mark(term)
		}
	}
	if f.lane == dueLane || f.lane == closedLane {
		mark(dayTerm(f.lane, f.moment))
	}
	for _, ref := range f.refs {
		if ref.id != "" && ref.parent {
			mark(childTerm(ref.id))
		} else if ref.id != "" {
			mark(refTerm(ref.id))
		}
	}
	for _, p := range phrases(f.title + " " + f.text) {
		for n := 1; n <= p.span; n++ {
			for _, term := range p.runs(n) {
				mark(term)
			}
		}
	}
}

func (c *change) writeTerms(ctx context.Context) error {
	var keys []termBlock
	var sets [][]byte
	for key, edit := range c.terms {
		if edit.gone.Equals(&edit.added) {
			continue
		}
		stored := termSets{}
		if err := c.readSets(ctx, stored, `AND term = ? AND block = ?`, key.term, int64(key.block)); err != nil {
			return err
		}
		set := stored.any(key.term)
		set.AndNot(&edit.gone)
		if set.Or(&edit.added); set.IsEmpty() {
			if err := c.remove(ctx, "workspace_terms", "term = ? AND block = ?", key.term, int64(key.block)); err != nil {
				return err
			}
			continue
		}
		set.RunOptimize()
		data, err := set.ToBytes()
		if err != nil {
			return err
		}
		keys, sets = append(keys, key), append(sets, data)
	}
	return c.tx.Insert(ctx, `workspace_terms (owner, term, block, members)`, `ON CONFLICT (owner, term, block) DO UPDATE SET members = excluded.members`,
		len(keys), func(args []any, i int) []any {
			return append(args, c.caller.UserID, keys[i].term, int64(keys[i].block), sets[i])
		})
}

// termSets is the items that have each of some terms.
type termSets map[string][]*roaring.Bitmap

// any returns a new set of the items that have any of the terms.
func (s termSets) any(terms ...string) *roaring.Bitmap {
	var blocks []*roaring.Bitmap
	for _, term := range terms {
		blocks = append(blocks, s[term]...)
	}
	return roaring.FastOr(blocks...)
}

// sets reads whole terms in one query, since on PostgreSQL each costs a round trip. One that ends in afterAll is a prefix.
func (w *Space) sets(ctx context.Context, terms ...string) (termSets, error) {
	sets := termSets{}
	var whole []string
	for _, term := range slices.Compact(slices.Sorted(slices.Values(terms))) {
		prefix, isPrefix := strings.CutSuffix(term, afterAll)
		if !isPrefix {
			whole = append(whole, term)
			continue
		}
		set, err := w.spanning(ctx, prefix, term)
		if err != nil {
			return nil, err
		}
		sets[term] = []*roaring.Bitmap{set}
	}
	for in, args := range db.Lists(whole) {
		if err := w.readSets(ctx, sets, `AND term`+in, args...); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// members returns the items that have a term.
func (w *Space) members(ctx context.Context, term string) (*roaring.Bitmap, error) {
	sets, err := w.sets(ctx, term)
	return sets.any(term), err
}

// spanning returns the items that have any term from first to last.
func (w *Space) spanning(ctx context.Context, first, last string) (*roaring.Bitmap, error) {
	sets := termSets{}
	err := w.readSets(ctx, sets, `AND term BETWEEN ? AND ?`, first, last)
	return sets.any(slices.Collect(maps.Keys(sets))...), err
}

func (w *Space) readSets(ctx context.Context, into termSets, condition string, args ...any) error {
	var blocks []struct {
		Term    string `db:"term"`
		Members []byte `db:"members"`
	}
	if err := w.own(ctx, &blocks, `SELECT term, members FROM workspace_terms`, condition, args...); err != nil {
		return err
	}
	for _, b := range blocks {
		set := roaring.New()
		if _, err := set.FromUnsafeBytes(b.Members); err != nil { // nothing else holds the bytes
			return err
		}
		into[b.Term] = append(into[b.Term], set)
	}
	return nil
}

// having returns the few items that have a term.
func (w *Space) having(ctx context.Context, term string) ([]record, error) {
	set, err := w.members(ctx, term)
	if err != nil {
		return nil, err
	}
	return bySeq[record](ctx, w, selectRecords, set.ToArray())
}

// phrase is units that were written with no space between them: the numbers of an address, the parts of
// ge-0/0/1, or Chinese characters. Runs of up to span units are indexed, so 10.0.0.1 doesn't find 10.1.0.0.
type phrase struct {
	units []string
	span  int
}

func (p phrase) runs(n int) []string {
	var terms []string
	for i := 0; i+n <= len(p.units); i++ {
		terms = append(terms, "w"+string(rune('0'+n))+":"+strings.Join(p.units[i:i+n], " "))
	}
	return terms
}

type class int

const (
	separator class = iota
	letter
	digit
	ideograph
)

func classOf(r rune) class {
	switch {
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return ideograph
	case unicode.IsDigit(r):
		return digit
	case unicode.IsLetter(r), unicode.IsMark(r):
		return letter
	}
	return separator
}

func phrases(text string) []phrase {
	var all []phrase
	for word := range strings.FieldsFuncSeq(fold(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;。、", r) }) {
		start, last, span := 0, separator, 0
		for i, r := range word + " " {
			now := classOf(r)
			if now == last && now != ideograph {
				continue
			}
			if last != separator {
				wanted := 4
				if last == ideograph {
					wanted = 2
				}
				if wanted != span {
					all, span = append(all, phrase{span: wanted}), wanted
				}
				p := &all[len(all)-1]
				p.units = append(p.units, clip.Runes(word[start:i], 40))
			}
			start, last = i, now
		}
	}
	return all
}

// searchTerms returns the terms that an item must have to fit what a user typed. A word of three letters
// or more also finds those that it begins.
func searchTerms(text string) []string {
	var terms []string
	for _, p := range phrases(text) {
		runs := p.runs(min(p.span, len(p.units)))
		if first := []rune(p.units[0]); len(p.units) == 1 && len(first) >= 3 && classOf(first[0]) == letter {
			runs[0] += afterAll
		}
		terms = append(terms, runs...)
	}
	return terms
}
