package parse

import (
	"slices"
	"strings"
)

// A reader is the parser of one command for one table.
type reader struct {
	table    *Table
	commands [][]string // its spellings, in words; the first is the one that a collection runs
	line     string

	uncollected bool   // read when asked, and not run by a collection
	adds        bool   // only adds columns to the rows of the table's other commands
	blank       bool   // the device prints nothing when it has no rows
	prose       bool   // not a table, so a line that no rule takes says nothing about its being whole
	joins       *Table // completes its rows: see Set.join
	needs       []*Column
	defaults    []capture
	rules       []*rule
	none        []*rule
	hasEnd      bool
	json        []*jsonRule
	code        Code
}

func (r *reader) command() string { return r.line }

// A rule is a pattern, and what a line that matches it means.
type rule struct {
	verb     string
	pattern  *step
	anywhere bool
	needle   string   // rules out most lines cheaply
	starts   *byteSet // as does this, by their first byte
}

// compile reads Rules. It panics on a mistake, since they are built in.
func (s *Set) compile() (readers []*reader) {
	var r *reader
	for line := range strings.Lines(s.Rules) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch rest = strings.TrimSpace(rest); verb {
		case "", "#":
		case "==", "--", "++":
			name, commands, _ := strings.Cut(rest, ": ")
			r = &reader{table: TableNamed(name), uncollected: verb == "--", adds: verb == "++"}
			r.line, _, _ = strings.Cut(commands, "; ")
			for command := range strings.SplitSeq(commands, "; ") {
				r.commands = append(r.commands, strings.Fields(command))
			}
			readers = append(readers, r)
		case "like": // the rules of the reader before, ahead of its own
			before := readers[len(readers)-2]
			if before.table != r.table {
				panic("parse: " + r.line + " is like the reader of another table")
			}
			r.defaults = slices.Clone(before.defaults)
			r.rules, r.none, r.needs, r.json = slices.Clone(before.rules), slices.Clone(before.none), before.needs, before.json
			r.blank, r.prose, r.hasEnd, r.code = before.blank, before.prose, before.hasEnd, before.code
		case "prose":
			r.prose = true
		case "join":
			if r.joins = VRFs; r.table == Optics {
				r.joins = Interfaces
			}
		case "blank":
			r.blank = true
		case "code":
			r.code = s.Code[rest]
		case "needs":
			for name := range strings.FieldsSeq(rest) {
				r.needs = append(r.needs, s.compileValue(r.table, name).column)
			}
		case "default":
			for pair := range strings.FieldsSeq(rest) {
				st := s.compileValue(r.table, pair)
				r.defaults = slices.Insert(r.defaults, 0, capture{st.column, st.text})
			}
		case "json":
			r.json = append(r.json, s.compileJSON(r.table, rest))
		case "head", "row", "also", "more", "drop", "close", "mute", "set", "put", "ctx", "total", "end", "skip", "stop", "bad", "none":
			source, anywhere := strings.CutPrefix(rest, "~")
			pattern := s.compilePattern(r.table, source, nil)
			rule := &rule{verb, pattern, anywhere, pattern.needle(strings.Contains(source, " // ")), anyByte}
			if !anywhere {
				rule.starts = pattern.starts()
			}
			r.prose = r.prose || verb == "set"
			if r.hasEnd = r.hasEnd || verb == "end"; verb == "none" {
				r.none = append(r.none, rule)
			} else {
				r.rules = append(r.rules, rule)
			}
		default:
			panic("parse: no such rule: " + line)
		}
	}
	return readers
}

// find picks the reader of a command as it was typed, and the values that the command itself gives, such as its VRF.
func (s *Set) find(command string) (found *reader, given []capture) {
	s.load()
	typed := strings.Fields(strings.ReplaceAll(command, "|", " | "))
	if n := len(typed); n > 2 && typed[n-2] == "|" && typed[n-1] == "no-more" {
		typed = typed[:n-2]
	}
	best := -1
	for _, r := range s.readers {
		for _, words := range r.commands {
			score, values := fits(r.table, typed, words)
			if score >= 0 && !r.adds {
				score++
			}
			if score > best {
				best, found, given = score, r, values
			}
		}
	}
	return found, given
}

// fits scores how well typed words spell a command, in which {col} is an argument and {} an ignored one.
func fits(t *Table, typed, words []string) (score int, given []capture) {
	if len(typed) != len(words) {
		return -1, nil
	}
	for i, word := range words {
		switch lower := strings.ToLower(typed[i]); {
		case strings.EqualFold(word, lower):
			score += 4
		case word == "{}" && strings.ContainsAny(lower, "0123456789"):
		case word[0] == '{' && word != "{}" && lower != "|":
			given = append(given, capture{t.Column(word[1 : len(word)-1]), typed[i]})
		case !strings.HasPrefix(word, lower) || lower == "ip" || word == "all":
			return -1, nil
		}
	}
	return score, given
}

// Reading says which table a command is parsed into.
type Reading struct {
	Table     *Table
	Command   string
	Collected bool
}

// Readings lists every command that has a parser.
func (s *Set) Readings() (readings []Reading) {
	s.load()
	for _, r := range s.readers {
		for i, words := range r.commands {
			readings = append(readings, Reading{r.table, strings.Join(words, " "), i == 0 && !r.uncollected})
		}
	}
	return readings
}
