package cutover

import (
	"hash/maphash"
	"math/bits"
	"strings"

	"netx/internal/parse"
	"netx/internal/state"
)

// An index is the rows of one sheet in one batch, by key. It holds no pointer for each row, so that a million of them
// cost the garbage collector nothing.
type index struct {
	known   bool
	lines   string
	keys    []byte
	entries []entry
	slots   []slot // by hash
	recent  int32  // the entry last found: two tables mostly list their rows in the same order
	repeats int    // rows whose key another has, in a sheet that doesn't allow that
}

type entry struct {
	line, lineEnd, key, keyEnd uint32
	next                       int32 // the next with this key, or none
	settled                    bool  // it has been judged, or paired with a row that has
	planned                    bool  // a row with this key is due to move; set on the first only
	repeated                   bool
	first                      bool // of those with its key
}

type slot struct {
	hash  uint32
	entry int32 // its place plus one, or zero in a free slot
}

const none = -1

var seed = maphash.MakeSeed()

// appendKey writes a row's key. port, if not empty, takes the place of the row's own.
func (r *rules) appendKey(key []byte, cells row, ports *speller, port string) []byte {
	for i, f := range r.key {
		if i > 0 {
			key = append(key, '\x1f')
		}
		switch {
		case f.at == r.port && port != "":
			key = append(key, port...)
		case f.Port:
			key = append(key, ports.key(cells[f.at])...)
		default:
			key = append(key, f.normal(cells)...)
		}
	}
	return key
}

//nolint:gosec // a table is far below 2 GB
func newIndex(r *rules, lines string, ports *speller) *index {
	count := strings.Count(lines, "\n")
	x := &index{known: true, lines: lines, keys: make([]byte, 0, len(lines)/2), slots: make([]slot, 1<<bits.Len(uint(count+count/2)))}
	all, hashes := make([]entry, 0, count), make([]uint32, 0, count)
	var cells row
	end := 0
	for line := range strings.Lines(lines) {
		end += len(line)
		if cells = state.Cells(cells[:0], line); r.keep(cells) {
			from := len(x.keys)
			x.keys = r.appendKey(x.keys, cells, ports, "")
			all = append(all, entry{line: uint32(end - len(line)), lineEnd: uint32(end - 1), key: uint32(from), keyEnd: uint32(len(x.keys)), next: none})
			hashes = append(hashes, hash(x.keys[from:]))
		}
	}
	x.entries = all[:0]
	for i, e := range all { // in a loop this short, the waits for memory overlap
		s := x.slot(x.keys[e.key:e.keyEnd], hashes[i])
		if e.first = s.entry == 0; e.first {
			x.entries = append(x.entries, e)
			*s = slot{hashes[i], int32(len(x.entries))}
			continue
		}
		first := &x.entries[s.entry-1]
		if r.table == parse.Interfaces && strings.HasSuffix(state.Cells(nil, lines[e.line:e.lineEnd])[r.port], ".0") {
			first.line, first.lineEnd = e.line, e.lineEnd // the unit has the addresses, and falls with its port
			continue
		}
		if !r.Several {
			x.repeats, first.repeated, e.repeated = x.repeats+1, true, true
		}
		e.next, first.next = first.next, int32(len(x.entries))
		x.entries = append(x.entries, e)
	}
	return x
}

func hash(key []byte) uint32 { return uint32(maphash.Bytes(seed, key)) } //nolint:gosec // any 32 bits will do

// slot is where a key is, or would go.
func (x *index) slot(key []byte, hash uint32) *slot {
	for at, mask := int(hash>>1), len(x.slots)-1; ; at++ {
		if s := &x.slots[at&mask]; s.entry == 0 || s.hash == hash && string(x.key(s.entry-1)) == string(key) {
			return s
		}
	}
}

// find returns the first entry with a key, or none.
func (x *index) find(key []byte) int32 {
	if len(x.entries) == 0 {
		return none
	}
	for i := x.recent; i < x.recent+2 && int(i) < len(x.entries); i++ {
		if x.entries[i].first && string(x.key(i)) == string(key) {
			x.recent = i
			return i
		}
	}
	i := x.slot(key, hash(key)).entry - 1
	if i != none {
		x.recent = i
	}
	return i
}

func (x *index) size() int32 { return int32(len(x.entries)) } //nolint:gosec // a table is far below 2 GB

func (x *index) key(i int32) []byte { return x.keys[x.entries[i].key:x.entries[i].keyEnd] }

func (x *index) line(i int32) string {
	if i == none {
		return ""
	}
	return x.lines[x.entries[i].line:x.entries[i].lineEnd]
}

// row splits an entry's line into room.
func (x *index) row(i int32, room *row) row {
	if i == none {
		return nil
	}
	*room = state.Cells((*room)[:0], x.line(i))
	return *room
}

// maxAlike bounds the search among rows with one key, which a careless template could make a whole table.
const maxAlike = 256

// match finds the row with a key that fits, or else the first with the key, and reports whether it fits.
func (x *index) match(key []byte, room *row, fits func(row) bool) (at int32, cells row, fit bool) {
	first := x.find(key)
	for i, tries := first, 0; i != none && tries < maxAlike; i, tries = x.entries[i].next, tries+1 {
		if cells = x.row(i, room); fits(cells) {
			return i, cells, true
		}
	}
	if first != none && x.entries[first].next != none {
		cells = x.row(first, room)
	}
	return first, cells, false
}

func (x *index) settle(i int32) {
	if i != none {
		x.entries[i].settled = true
	}
}

// settleAll settles every row that has a key.
func (x *index) settleAll(key []byte) {
	for i := x.find(key); i != none && !x.entries[i].settled; i = x.entries[i].next {
		x.settle(i)
	}
}
