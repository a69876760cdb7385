package textfsm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Record is a row that a template read. In JSON it is an object in the template's order.
type Record []Field

// Field is a value of a record.
type Field struct {
	Name   string   // in lower case, as ntc-templates gives it
	Values []string // one at most, unless List is set
	List   bool
}

func (f Field) empty() bool { return len(f.Values) == 0 || !f.List && f.Values[0] == "" }

func (f Field) text() string { return strings.Join(f.Values, "\n") }

// MarshalJSON writes each field as a text or a list of texts.
func (r Record) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, f := range r {
		var value any = f.text()
		if f.List {
			value = append([]string{}, f.Values...)
		}
		if i > 0 {
			out = append(out, ',')
		}
		name, _ := json.Marshal(f.Name) // texts always encode
		text, _ := json.Marshal(value)
		out = append(append(append(out, name...), ':'), text...)
	}
	return append(out, '}'), nil
}

type machine struct {
	*template
	state   string
	current Record
	records []Record
}

func (t *template) blank() (r Record) {
	for _, v := range t.values {
		r = append(r, Field{Name: strings.ToLower(v.name), List: v.list})
	}
	return r
}

func (t *template) run(text string) ([]Record, error) {
	m := machine{template: t, state: "Start", current: t.blank()}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := m.read(strings.TrimSuffix(line, "\n")); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if m.state == "End" || m.state == "EOF" {
			break
		}
	}
	if _, explicit := t.states["EOF"]; !explicit && m.state != "End" {
		m.record()
	}
	return m.records, nil
}

func (m *machine) read(line string) error {
	for _, r := range m.states[m.state] {
		groups, ok, err := r.match(line)
		if err != nil {
			return err
		} else if !ok {
			continue
		}
		for i, text := range groups {
			m.assign(r.sets[i], text)
		}
		switch r.record {
		case "Record":
			m.record()
		case "Clear", "Clearall":
			m.clear(r.record == "Clearall")
		}
		switch {
		case r.line == "Error":
			return fmt.Errorf("%.120q", line)
		case r.line == "Continue":
			continue
		case r.next != "":
			m.state = r.next
		}
		break
	}
	return nil
}

// assign sets a value. A group that took no part in the match unsets it, or keeps a place in its list.
func (m *machine) assign(i int, text *string) {
	f := &m.current[i]
	if !f.List {
		f.Values = nil
	}
	if text != nil {
		f.Values = append(f.Values, *text)
	} else if f.List {
		f.Values = append(f.Values, "")
	}
	for above := len(m.records) - 1; m.values[i].fillup && !f.empty() && above >= 0 && m.records[above][i].empty(); above-- {
		m.records[above][i] = *f
	}
}

func (m *machine) record() {
	keep := slices.ContainsFunc(m.current, func(f Field) bool { return len(f.Values) > 0 })
	for i, v := range m.values {
		keep = keep && (!v.required || !m.current[i].empty())
	}
	if keep {
		m.records = append(m.records, slices.Clone(m.current))
	}
	m.clear(false)
}

func (m *machine) clear(all bool) {
	for i, v := range m.values {
		if all || !v.filldown {
			m.current[i].Values = nil
		}
	}
}
