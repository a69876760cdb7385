package state

import (
	"context"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/parse"
)

// Evidence is the raw output behind a table. Showing it takes the scope config:read.
type Evidence struct {
	Status
	// PrintedAt is when the device printed it. For a past time that is the collection that first showed those rows.
	PrintedAt db.Time
	// Outputs is empty if none is kept. In a snapshot, a table that failed to parse has what the device printed.
	Outputs []Output
}

// Outputs calls fn with each device's evidence for a table, or for Config, in the query's order. An error from fn ends it.
func (s *Store) Outputs(ctx context.Context, t *parse.Table, q Query, fn func(Evidence) error) error {
	return s.moments(ctx, t, q, ", outputs", func(m moment) (err error) {
		e := Evidence{Status: m.Status, PrintedAt: m.CollectedAt}
		switch {
		case q.Snapshot != "":
			e.PrintedAt = m.AttemptedAt
		case !m.Known():
			return fn(e)
		case m.rewound:
			e.PrintedAt = m.ChangedAt
			err = s.db.Get(ctx, &m.head, `SELECT outputs FROM state_versions WHERE device_id = ? AND tbl = ? AND at = ?`, m.Device.ID, t.Name, m.ChangedAt)
		}
		if err == nil {
			e.Outputs, err = unpackOutputs(m.head.Outputs)
		}
		if err != nil {
			return err
		}
		return fn(e)
	})
}

// Line is one line of an output.
type Line struct {
	Command string
	Number  int // from 1
	Text    string
}

// Locate returns the line that best shows a row: the first that has the most of its key's values, in any spelling.
// It reports false if no line has one.
func (e Evidence) Locate(row parse.Row) (Line, bool) {
	// A clue is a word in normal form, and a part of it that every spelling has, which rules most lines out cheaply.
	type clue struct {
		word, part string
		normal     func(string) string
		weight     int
	}
	var clues []clue
	most := 0
	for _, c := range parse.TableOf(row).Columns {
		value := c.Text(row)
		if value == "" || !c.Key && len(layouts[e.Table][0]) > 0 || c.Sample || value == parse.DefaultVRF {
			continue
		}
		word, _, _ := strings.Cut(value, "/")
		next := clue{word, word, func(w string) string { w, _, _ = strings.Cut(w, "/"); return w }, 1}
		if address, ok := parse.IP(word); ok {
			if next.weight = 4; strings.Contains(address, ":") {
				next.part, next.normal = ":", func(w string) string { w, _, _ = strings.Cut(w, "/"); w, _ = parse.IP(w); return w }
			}
			if c.Name == "next_hop" { // many routes share it
				next.weight = 2
			}
		} else if mac, ok := parse.MAC(value); ok {
			next = clue{mac, "", func(w string) string { w, _ = parse.MAC(w); return w }, 4}
		} else if c.Port {
			next = clue{parse.PortKey(value), value[len(strings.TrimRight(value, "0123456789/.:")):], parse.PortKey, 1}
		} else if c.Name == "protocol" || c.Name == "afi" { // devices abbreviate these, or put them in a heading
			continue
		}
		clues, most = append(clues, next), most+next.weight
	}
	var best Line
	bestScore := 0
	for _, o := range e.Outputs {
		number := 0
		for line := range strings.Lines(o.Text) {
			number++
			possible := 0
			for _, c := range clues {
				if strings.Contains(line, c.part) {
					possible += c.weight
				}
			}
			if possible <= bestScore {
				continue
			}
			words, score := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n,\"()[]*>", r) }), 0
			for _, c := range clues {
				if slices.ContainsFunc(words, func(w string) bool { return c.normal(strings.TrimSuffix(w, ":")) == c.word || c.normal(w) == c.word }) {
					score += c.weight
				}
			}
			if score > bestScore {
				if best, bestScore = (Line{o.Command, number, strings.TrimSuffix(line, "\n")}), score; score == most {
					return best, true
				}
			}
		}
	}
	return best, bestScore > 0
}
