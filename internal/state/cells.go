package state

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"netx/internal/db"
	"netx/internal/parse"
)

// Lines is Each without the decoding, for work on millions of rows: fn gets a line for each row, which Cells splits.
// A line holds no tab.
func (s *Store) Lines(ctx context.Context, t *parse.Table, q Query, fn func(Status, string) error) error {
	return s.sheets(ctx, t, q, func(status Status, content sheet) error {
		_, body := content.split()
		return fn(status, body)
	})
}

// LineColumns is a table's columns in the order of a line's cells.
func LineColumns(t *parse.Table) []*parse.Column {
	parts := layouts[t]
	return slices.Concat(parts[:]...)
}

// Cells appends a line's cells to cells. It looks for their ends, the only control characters, eight bytes at a time.
func Cells(cells []string, line string) []string {
	const ones = 0x0101010101010101
	from := 0
	for at := 0; at < len(line); at += 8 {
		var x uint64
		if at+8 <= len(line) {
			x = binary.LittleEndian.Uint64([]byte(line[at : at+8]))
		} else {
			last := [8]byte{' ', ' ', ' ', ' ', ' ', ' ', ' ', ' '}
			copy(last[:], line[at:])
			x = binary.LittleEndian.Uint64(last[:])
		}
		for ends := ^(x&(0x7f*ones) + 0x60*ones | x) & (0x80 * ones); ends != 0; ends &= ends - 1 {
			i := at + bits.TrailingZeros64(ends)/8
			if line[i] == cellEnd {
				cells = append(cells, line[from:i])
			}
			from = i + 1
		}
	}
	return cells
}

// RowOf builds a row from its values as text, by column.
func RowOf(t *parse.Table, values map[string]string) parse.Row {
	row := t.New()
	for _, c := range t.Columns {
		set(c, row, values[c.Name])
	}
	return row
}

// UnpinIn is Unpin as part of the transaction that forgets the snapshots' names.
func UnpinIn(ctx context.Context, tx *db.Tx, snapshots []string) error {
	for _, snapshot := range snapshots {
		if _, err := tx.Exec(ctx, `DELETE FROM state_snapshots WHERE snapshot = ?`, snapshot); err != nil {
			return err
		}
	}
	return nil
}
