package parse

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A run is one reading of one output.
type run struct {
	*reader
	matcher
	emit func(Row)

	given     []capture // by the command
	context   []capture // by headings, for the rows below them
	row       Row
	newRow    func() Row
	continued bool      // the row has had its "more" line
	opening   []capture // of the last row line, for "also"

	recognised, broken, ended, stopped, muted bool
	rows, declared                            int
	counted                                   bool
	strays                                    int
	lastStray                                 bool
}

// noise is what may surround an output without being part of it: a timestamp, a load report or a prompt.
var noise = regexp.MustCompile(`^(\w{3} \w{3} +\d+ [\d:.]+ \w+|Load for five secs.*|Time source is .*|No time source.*|\{\w+(:\d+)?\}|\S+[#>]( ?(sh|dis).*)?)?$`)

// firstLines is the first two lines that aren't noise, which tell an output of none or one from any other.
func firstLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !noise.MatchString(line) {
			if lines = append(lines, line); len(lines) == 2 {
				break
			}
		}
	}
	return lines
}

func (s *Set) read(r *reader, given []capture, text string, emit func(Row)) error {
	text, err := clean(r.line, text)
	if err != nil {
		return err
	}
	if text = trimNoise(text); s.Unwrap != nil {
		text = s.Unwrap(text)
	}
	p := &run{reader: r, matcher: matcher{text: text}, given: given, emit: emit, newRow: r.table.batches()}
	none := p.saysNone()
	if err := s.refusal(r.line, text); err != nil && !none {
		return err
	}
	switch {
	case r.code != nil:
		var whole bool
		p.recognised, whole = r.code(s, text, p.finish)
		p.broken = p.broken || !whole
	case r.json != nil:
		p.readJSON(text)
	default:
		p.readLines()
	}
	switch {
	case none && p.rows == 0:
	case !p.recognised, p.rows == 0 && p.strays > 0 && !p.counted && !r.adds:
		return unrecognised(r.line)
	case p.broken, p.lastStray, r.hasEnd && !p.ended, p.counted && p.rows < p.declared:
		return cutShort(r.line)
	}
	return nil
}

// saysNone reports whether the whole output says that the feature is off or has nothing.
func (p *run) saysNone() bool {
	if len(p.text) > 600 {
		return false
	}
	for at := 0; at < len(p.text); at = p.nextLine(at) {
		if slices.ContainsFunc(p.none, func(r *rule) bool { return p.try(r, skipSpaces(p.text, at)) }) {
			return true
		}
	}
	said := firstLines(p.text)
	if len(said) == 1 && p.table != Facts && p.table != Routes && (p.table != Interfaces || p.adds) {
		return featureOff.MatchString(said[0]) && !denial.MatchString(said[0])
	}
	return p.blank && len(said) == 0
}

var featureOff = regexp.MustCompile(`(?i)\b(not|n't)( been)? (enabled?|configured|running|active|activated|started|in use)\b|` +
	`\b(lldp|cdp|bfd|mpls|ldp) is disabled|^\W*(info: |minor: cli )?(there is )?no .*\b(found|configured|exists?|entries|information)\b`)

func (p *run) nextLine(at int) int {
	if i := strings.IndexByte(p.text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(p.text)
}

// find is where a text next starts, or the end of the output.
func (p *run) find(text string, from int) int {
	if i := strings.Index(p.text[from:], text); i >= 0 {
		return from + i
	}
	return len(p.text)
}

func (p *run) try(r *rule, at int) bool {
	p.captures, p.steps = p.captures[:0], 0
	if !r.anywhere {
		return p.match(r.pattern, at)
	}
	line := p.text[:p.nextLine(at)]
	for from := at; from < len(line) && p.steps < maxSteps; from++ {
		if r.pattern.kind == literal {
			i := strings.Index(line[from:], r.pattern.text)
			if i < 0 {
				return false
			}
			from += i
		} else if from > at && (isWord(line[from-1]) || isSpace(line[from])) {
			continue
		}
		if p.captures = p.captures[:0]; p.match(r.pattern, from) {
			return true
		}
	}
	return false
}

// readLines gives each line to the first rule that matches it. Rules that search a line let later ones see it too.
func (p *run) readLines() {
	// No line that ends by a rule's offset holds its needle. One search ahead thus serves all the lines up to the next.
	notBefore := make([]int, len(p.rules))
	var next int
	for at := 0; at < len(p.text) && !p.stopped; at = next {
		at = skipSpaces(p.text, at)
		if next = p.nextLine(at); byteAt(p.text, at) == '\n' {
			continue
		}
		matched, line := false, p.text[at:next]
		for i, r := range p.rules {
			if !r.starts[line[0]] || notBefore[i] >= next || p.muted && r.verb != "ctx" {
				continue
			}
			if !p.try(r, at) {
				notBefore[i] = p.find(r.needle, next)
				continue
			}
			matched = true
			if p.apply(r); !r.anywhere {
				if p.end >= next {
					next = p.nextLine(p.end)
				}
				break
			}
		}
		switch {
		case matched:
			p.lastStray = false
		case !p.recognised || p.muted:
		case !p.prose:
			p.stray(strings.TrimSpace(line))
		case p.rows == 0 && p.row == nil && address.MatchString(line):
			p.strays++ // a heading followed by addresses is no empty table
		}
	}
	p.flush()
}

// stray judges a line of a table that no rule took. One with an address is a row that can't be read, and one that ends
// the output may be the start of a row; any other is only unfamiliar.
func (p *run) stray(line string) {
	if !strings.ContainsAny(line, "0123456789") || noise.MatchString(line) || logLine.MatchString(line) {
		return
	}
	words := strings.Fields(line)
	for i, word := range words[:min(4, len(words))] {
		_, isIP := cidr(word)
		_, isMAC := MAC(word)
		p.broken = p.broken || isIP && i < 2 || isMAC
	}
	if p.lastStray = strings.ContainsAny(words[0], "0123456789") && !strings.HasPrefix(strings.ToLower(words[0]), "ipv"); p.lastStray {
		p.strays++
	}
}

var (
	logLine = regexp.MustCompile(`%[\w-]+[-/]\d[-/]\w+`)
	address = regexp.MustCompile(`\d+(\.\d+){3}`)
)

func (p *run) apply(r *rule) {
	for _, c := range p.captures {
		if c.column == nil {
			p.declared, p.counted = p.declared+declaredIn(c.text), true
		}
	}
	switch r.verb {
	case "row":
		p.start()
		p.continued = false
		p.assign(p.captures, false)
		p.opening, p.captures = p.captures, p.opening[:0]
	case "also": // another row, with what it doesn't say taken from the last "row" line
		p.start()
		p.assign(p.captures, false)
		p.assign(p.opening, false)
	case "more": // completes the row, or adds another like it if that has been done
		if p.row == nil {
			break
		}
		if p.continued {
			p.start()
		}
		p.assign(p.captures, false)
		if p.continued {
			p.assign(p.opening, false)
			break
		}
		p.continued = true
		for _, c := range p.captures {
			if !isParticular(c) {
				p.opening = append(p.opening, c)
			}
		}
	case "drop": // the row under way is none
		p.row, p.recognised = nil, true
	case "close", "mute":
		p.flush()
		p.recognised, p.muted = true, r.verb == "mute"
	case "set", "put":
		if p.row != nil {
			p.assign(p.captures, r.verb == "put")
		}
	case "ctx":
		p.flush()
		p.recognised, p.muted = true, false
		for _, c := range p.captures {
			if i := slices.IndexFunc(p.context, func(old capture) bool { return old.column == c.column }); i >= 0 {
				p.context[i] = c
			} else if c.column != nil {
				p.context = append(p.context, c)
			}
		}
	case "head", "total":
		p.recognised = true
	case "end":
		p.ended, p.recognised = true, p.recognised || len(p.captures) > 0
	case "stop":
		p.stopped = true
	case "bad":
		p.broken = true
	}
}

// declaredIn takes too large a number as the largest.
func declaredIn(number string) int {
	if n := intFrom(number); n.Known && n.N < math.MaxInt32 {
		return int(n.N)
	}
	return math.MaxInt32
}

// isParticular holds for what a "more" line says of its own row alone.
func isParticular(c capture) bool {
	return c.column == nil || c.column.Key || c.column.Name == "next_hop_vrf"
}

func (p *run) start() {
	if p.table == Facts && p.row != nil { // a stack or cluster speaks once for each member
		return
	}
	p.flush()
	p.row, p.recognised, p.ended = p.newRow(), true, false
}

// assign stores values in the current row. A column keeps its first value unless replace is set.
func (p *run) assign(values []capture, replace bool) {
	if len(values) > 0 {
		p.store(values, replace)
	}
}

func (p *run) store(values []capture, replace bool) {
	row := addressOf(p.row)
	for _, c := range values {
		if c.column == nil {
			continue
		}
		switch f := c.column.in(row).(type) {
		case *string:
			if replace || *f == "" {
				*f = c.text
			}
		case *Int:
			if n := intFrom(c.text); n.Known && (!f.Known || replace) {
				*f = n
			}
		case *Float:
			if n, err := strconv.ParseFloat(c.text, 64); err == nil && (!f.Known || replace) {
				*f = FloatOf(n)
			}
		case *List:
			p.addWords(f, c)
		}
	}
}

func (p *run) addWords(l *List, c capture) {
	for word := range strings.FieldsFuncSeq(c.text, isSeparator) {
		l.add(word)
	}
}

func (p *run) flush() {
	if row := p.row; row != nil {
		p.assign(p.context, false)
		p.finish(row)
	}
}

// finish completes a row and hands it over.
func (p *run) finish(row Row) {
	if row.table() != p.table {
		panic("parse: " + p.line + " gave a row of another table")
	}
	p.row = row
	p.assign(p.given, false)
	p.assign(p.defaults, false)
	p.row = nil
	for _, c := range p.needs {
		p.broken = p.broken || c.Text(row) == ""
	}
	if !isStandby(row) {
		p.rows++
	}
	complete(row)
	p.emit(row)
}

func isStandby(row Row) bool {
	r, ok := row.(*Route)
	return ok && r.Standby != ""
}

// complete fills in what follows from a row's other columns.
func complete(row Row) {
	switch r := row.(type) {
	case *Interface:
		r.Protocol = cmp.Or(r.Protocol, r.Oper)
		r.Oper = cmp.Or(r.Oper, r.Protocol)
	case *Neighbor:
		r.Protocol, r.RemoteName = cmp.Or(r.Protocol, "lldp"), cmp.Or(r.RemoteName, r.ChassisID)
	case *ARPEntry:
		if r.MAC == "" || r.MAC == "00:00:00:00:00:00" {
			r.MAC, r.Type = "", Incomplete
		}
		r.VRF, r.Type = cmp.Or(r.VRF, DefaultVRF), cmp.Or(r.Type, Dynamic)
	case *Route:
		r.VRF = cmp.Or(r.VRF, DefaultVRF)
		if len(r.Interface) >= 4 && strings.EqualFold(r.Interface[:4], "null") {
			r.Interface = Discard
		}
		if r.Protocol == "connected" && (r.NextHop == "127.0.0.1" || r.NextHop == "::1") {
			r.Protocol = "local"
		}
		if r.Protocol == "connected" || r.Protocol == "local" {
			r.NextHop = ""
		}
	case *BGPNeighbor:
		r.VRF, r.Family = cmp.Or(r.VRF, DefaultVRF), cmp.Or(r.Family, familyOf(r.Neighbor))
	case *VRRPGroup:
		r.Family = cmp.Or(r.Family, familyOf(r.VirtualIP))
	}
}

func familyOf(address string) string {
	if strings.Contains(address, ":") {
		return "ipv6"
	}
	return "ipv4"
}
