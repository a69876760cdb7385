package parse

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A jsonRule walks to each row's object and reads its columns:
//
//	vrfs/{vrf}/peers/{neighbor} state=peerState router_id=^^routerId type='static
//
// In the walk, {col} is every key of an object, * every member, and ?path and !path test that a path is true or isn't.
// A column's path is gjson's; each ^ goes up one step of the walk, ' starts a constant, and a+b joins an address to its
// length. After the column's name, ?path is a condition and :how a conversion. The first value for a column wins.
type jsonRule struct {
	walk   []jsonStep
	fields []jsonStep
}

type jsonStep struct {
	path   string
	up     int
	when   string
	length string
	value  *step
}

var conversions = map[string]func(string) string{
	"ms":   scaled(1e3),
	"bps":  scaled(1e6),
	"head": func(text string) string { return text[:strings.IndexAny(text+" ", ":, ")] },
	"bare": func(text string) string { return strings.Trim(text, `"`) },
}

func scaled(by float64) func(string) string {
	return func(text string) string {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return ""
		}
		return strconv.FormatInt(int64(n/by), 10)
	}
}

func (s *Set) compileJSON(t *Table, source string) *jsonRule {
	words := strings.Fields(source)
	r := &jsonRule{}
	for path := range strings.SplitSeq(words[0], "/") {
		st := jsonStep{path: path}
		if path[0] == '{' {
			st = jsonStep{path: "*", value: s.compileValue(t, path[1:len(path)-1])}
		}
		r.walk = append(r.walk, st)
	}
	for _, field := range words[1:] {
		name, path, _ := strings.Cut(field, "=")
		bare := strings.TrimLeft(path, "^")
		st := jsonStep{up: len(path) - len(bare)}
		st.path, st.length, _ = strings.Cut(bare, "+")
		name, st.when, _ = strings.Cut(name, "?")
		name, how, _ := strings.Cut(name, ":")
		st.value = s.compileValue(t, name)
		if convert, then := conversions[how], st.value.form; convert != nil {
			st.value.form = func(text string) (string, bool) {
				if text = convert(text); text == "" || then == nil {
					return text, text != ""
				}
				return then(text)
			}
		}
		r.fields = append(r.fields, st)
	}
	return r
}

// readJSON reads one document, or several in a row, as FRR prints for the routes of several VRFs.
func (p *run) readJSON(text string) {
	for start := jsonStart.FindStringIndex(text); start != nil; start = jsonStart.FindStringIndex(text) {
		text = text[start[0]:]
		at := strings.IndexAny(text, "{[")
		document := gjson.Parse(firstValue(text[at:]))
		if !gjson.Valid(document.Raw) {
			p.recognised, p.broken = true, true
			return
		}
		for _, r := range p.json {
			p.walk(r, r.walk, []gjson.Result{document}, nil)
		}
		p.recognised = p.recognised || isEmptyJSON(document)
		text = text[at+len(document.Raw):]
	}
}

var jsonStart = regexp.MustCompile(`(?m)^[ \t]*(\{\s*("|\}|\z)|\[\s*(\{|\]|\z))`)

// firstValue is the object or array that text starts with, or all of text if that never closes.
func firstValue(text string) string {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			if depth++; depth > maxDepth {
				return text[:i]
			}
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return text[:i+1]
			}
		}
	}
	return text
}

const maxDepth = 64

func isEmptyJSON(v gjson.Result) bool { return strings.Trim(v.Raw, "{}[] \n") == "" }

func (p *run) walk(r *jsonRule, steps []jsonStep, trail []gjson.Result, keys []capture) {
	here := trail[len(trail)-1]
	if len(steps) == 0 {
		p.jsonRow(r, trail, keys)
		return
	}
	switch st := steps[0]; {
	case st.path == "*":
		// Reaching an empty collection is the device's way of saying that there is nothing.
		p.recognised = p.recognised || isEmptyJSON(here)
		here.ForEach(func(key, member gjson.Result) bool {
			if member.Type == gjson.JSON {
				p.walk(r, steps[1:], append(trail, member), st.capture(keys, key.Str))
			}
			return true
		})
	case st.path[0] == '?':
		if found := here.Get(st.path[1:]); found.Exists() && found.Type != gjson.False {
			p.walk(r, steps[1:], trail, keys)
		}
	case st.path[0] == '!':
		if !here.Get(st.path[1:]).Bool() {
			p.walk(r, steps[1:], trail, keys)
		}
	default:
		// An empty object on the way, such as a VRF without BGP, says the same.
		p.recognised = p.recognised || len(trail) == 2 && isEmptyJSON(here)
		if member := here.Get(st.path); member.Exists() {
			p.walk(r, steps[1:], append(trail, member), keys)
		}
	}
}

func (st jsonStep) capture(to []capture, text string) []capture {
	if st.value == nil || text == "" {
		return to
	}
	ok := true
	if st.value.form != nil {
		text, ok = st.value.form(text)
	}
	if !ok {
		return to
	}
	return append(to, capture{st.value.column, text})
}

func (p *run) jsonRow(r *jsonRule, trail []gjson.Result, keys []capture) {
	values := p.captures[:0]
	values = append(values, keys...)
	for _, f := range r.fields {
		from := trail[len(trail)-1-f.up]
		switch {
		case f.when != "" && !from.Get(f.when).Bool():
		case f.path[0] == '\'':
			values = append(values, capture{f.value.column, f.path[1:]})
		case f.length != "":
			lengths := from.Get(f.length).Array()
			for i, address := range from.Get(f.path).Array() {
				if i < len(lengths) && address.Str != "0.0.0.0" {
					values = f.capture(values, address.String()+"/"+lengths[i].String())
				}
			}
		default:
			for _, item := range from.Get(f.path).Array() {
				values = f.capture(values, item.String())
			}
		}
	}
	p.captures = values
	p.start()
	p.assign(values, false)
	p.flush()
}
