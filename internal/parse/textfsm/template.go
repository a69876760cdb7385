// Package textfsm runs TextFSM templates as Python's textfsm does, and finds them through a folder's index.
//
// gotextfsm can't take its place: it refuses templates that look ahead or behind, and has no index.
package textfsm

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

type template struct {
	values []value
	states map[string][]rule
	strict bool // it has an Error rule, so what it accepts it has recognised
}

type value struct {
	name, pattern                         string
	filldown, fillup, key, list, required bool
}

type rule struct {
	match              matcher
	sets               []int // the values that its pattern names
	line, record, next string
}

// A matcher gives the text of each named group that it was built for. A group that took no part is nil.
type matcher func(line string) (groups []*string, ok bool, err error)

var (
	valueLine = regexp.MustCompile(`^Value (?:([A-Za-z,]+) +)?(\S+) +\((.*)\)$`)
	ruleLine  = regexp.MustCompile(`^(.*)\s->(.*)$`)
	action    = regexp.MustCompile(`^(?:(Continue|Next|Error)\b\.?)?(?:(Clearall|Clear|Record|NoRecord)\b)?\s*(\w+|".*")?$`)
)

func compile(source string) (*template, error) {
	t := &template{states: map[string][]rule{}}
	state := ""
	for i, line := range strings.Split(source, "\n") {
		var err error
		switch text := strings.TrimSpace(line); {
		case text == "" || text[0] == '#':
		case state == "" && strings.HasPrefix(line, "Value "):
			err = t.addValue(text)
		case text[0] != '^':
			state, t.states[text] = text, nil
		case state == "":
			err = errors.New("a rule comes before any state")
		default:
			err = t.addRule(state, text)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return t, t.checkStates()
}

func (t *template) checkStates() error {
	wanted := []string{"Start"}
	for _, rules := range t.states {
		for _, r := range rules {
			if r.line != "Error" && r.next != "" && r.next != "End" && r.next != "EOF" {
				wanted = append(wanted, r.next)
			}
		}
	}
	for _, name := range wanted {
		if _, ok := t.states[name]; !ok {
			return fmt.Errorf("there is no state %s", name)
		}
	}
	return nil
}

func (t *template) addValue(line string) error {
	parts := valueLine.FindStringSubmatch(line)
	if parts == nil {
		return errors.New("a value is written as Value [OPTIONS] NAME (PATTERN)")
	}
	v := value{name: parts[2], pattern: parts[3]}
	options := map[string]*bool{"Filldown": &v.filldown, "Fillup": &v.fillup, "Key": &v.key, "List": &v.list, "Required": &v.required}
	for name := range strings.FieldsFuncSeq(parts[1], func(r rune) bool { return r == ',' }) {
		if options[name] == nil {
			return fmt.Errorf("there is no option %s", name)
		}
		*options[name] = true
	}
	t.values = append(t.values, v)
	return nil
}

func (t *template) addRule(state, line string) (err error) {
	var r rule
	if parts := ruleLine.FindStringSubmatch(line); parts != nil {
		does := action.FindStringSubmatch(strings.TrimSpace(parts[2]))
		if does == nil {
			return fmt.Errorf("there is no action %q", parts[2])
		}
		line, r.line, r.record, r.next = parts[1], does[1], does[2], does[3]
	}
	pattern := os.Expand(line, func(name string) string {
		if i := slices.IndexFunc(t.values, func(v value) bool { return v.name == name }); i >= 0 {
			return "(?P<" + name + ">" + t.values[i].pattern + ")"
		} else if name != "$" {
			err = fmt.Errorf("there is no value %s", name)
		}
		return "$"
	})
	if err != nil {
		return err
	}
	var names []string
	for i, v := range t.values {
		if strings.Contains(pattern, "(?P<"+v.name+">") {
			r.sets, names = append(r.sets, i), append(names, v.name)
		}
	}
	r.match, err = newMatcher(pattern, names)
	t.states[state], t.strict = append(t.states[state], r), t.strict || r.line == "Error"
	return err
}

// newMatcher matches at the start of a line, in linear time unless the pattern needs a backtracking engine.
func newMatcher(pattern string, names []string) (matcher, error) {
	pattern = "^(?:" + strings.ReplaceAll(pattern, "{,", "{0,") + ")"
	re, err := regexp.Compile(pattern)
	if err != nil {
		return newBacktracker(pattern, names)
	}
	return func(line string) (groups []*string, ok bool, err error) {
		at := re.FindStringSubmatchIndex(line)
		if at == nil {
			return nil, false, nil
		}
		groups = make([]*string, len(names))
		for i, name := range names {
			if n := 2 * re.SubexpIndex(name); at[n] >= 0 {
				groups[i] = new(line[at[n]:at[n+1]])
			}
		}
		return groups, true, nil
	}, nil
}

func newBacktracker(pattern string, names []string) (matcher, error) {
	re, err := regexp2.Compile(pattern, regexp2.RE2)
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = 2 * time.Second
	return func(line string) (groups []*string, ok bool, err error) {
		m, err := re.FindStringMatch(line)
		if m == nil {
			return nil, false, err
		}
		groups = make([]*string, len(names))
		for i, name := range names {
			if g := m.GroupByName(name); g != nil && len(g.Captures) > 0 {
				groups[i] = new(g.String())
			}
		}
		return groups, true, nil
	}, nil
}
