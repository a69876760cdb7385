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
	slots   []int32 // an entry's place plus one, by hash
	repeats int     // rows whose key another has, in a sheet that doesn't allow that
}

type entry struct {
	line, lineEnd, key, keyEnd uint32
	next                       int32 // the next with this key, or none
	settled                    bool  // it has been judged, or paired with a row that has
	planned                    bool  // a row with this key is due to move; set on the first only
	repeated                   bool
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

func newIndex(r *rules, lines string, ports *speller) *index {
	count := strings.Count(lines, "\n")
	x := &index{known: true, lines: lines, entries: make([]entry, 0, count), keys: make([]byte, 0, len(lines)/2), slots: make([]int32, 1<<bits.Len(uint(count+count/2)))}
	var cells row
	end := 0
	for line := range strings.Lines(lines) {
		end += len(line)
		if cells = state.Cells(cells[:0], line); !r.keep(cells) {
			continue
		}
		from := len(x.keys)
		x.keys = r.appendKey(x.keys, cells, ports, "")
		e := entry{line: uint32(end - len(line)), lineEnd: uint32(end - 1), key: uint32(from), keyEnd: uint32(len(x.keys)), next: none} //nolint:gosec // a table is far below 4 GB
		slot := x.slot(x.keys[from:])
		if *slot == 0 {
			x.entries = append(x.entries, e)
			*slot = int32(len(x.entries)) //nolint:gosec // likewise
			continue
		}
		first := &x.entries[*slot-1]
		if r.table == parse.Interfaces && strings.HasSuffix(cells[r.port], ".0") { // the unit has the addresses, and falls with its port
			first.line, first.lineEnd = e.line, e.lineEnd
			continue
		}
		if !r.Several {
			x.repeats, first.repeated, e.repeated = x.repeats+1, true, true
		}
		e.next, first.next = first.next, int32(len(x.entries)) //nolint:gosec // likewise
		x.entries = append(x.entries, e)
	}
	return x
}

// slot is where a key is, or would go.
func (x *index) slot(key []byte) *int32 {
	mask := uint64(len(x.slots) - 1) //nolint:gosec // there is at least one
	for at := maphash.Bytes(seed, key) & mask; ; at = (at + 1) & mask {
		if n := x.slots[at]; n == 0 || string(x.key(n-1)) == string(key) {
			return &x.slots[at]
		}
	}
}

// find returns the first entry with a key, or none.
func (x *index) find(key []byte) int32 {
	if len(x.entries) == 0 {
		return none
	}
	return *x.slot(key) - 1
}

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
