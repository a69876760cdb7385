package textfsm

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"netx/internal/fault"
)

// The codes of this package's faults.
const (
	BadTemplate  = "textfsm_invalid"
	Unrecognised = "output_unrecognised"
)

// Dir is a folder of templates with an index, such as ntc-templates' own. It is read at each use, so edits hold at once.
type Dir string

// Parser is the templates of one command.
type Parser struct {
	names     []string
	templates []*template
}

// Find picks the index's first entry for a command, trying each name of the platform in turn. It is nil if there is none.
func (d Dir) Find(command string, platforms ...string) (*Parser, error) {
	if d == "" {
		return nil, nil
	}
	index, err := d.read("index")
	if err != nil {
		return nil, err
	}
	command = strings.Join(strings.Fields(command), " ")
	for _, platform := range platforms {
		names, err := lookUp(index, platform, command)
		if err != nil {
			return nil, invalid("index", err)
		} else if names != "" {
			return d.load(strings.Split(names, ":"))
		}
	}
	return nil, nil
}

func (d Dir) read(name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(string(d), name))
	if err != nil {
		return "", invalid(name, err)
	}
	return strings.TrimPrefix(string(text), "\ufeff"), nil
}

func invalid(name string, err error) error {
	return fault.Failed(BadTemplate, "netx can't use the TextFSM file %s: %s", name, err.Error()).
		Hint("Correct it, or point NETX_TEXTFSM_DIR at the folder that holds the templates and their index.")
}

func (d Dir) load(names []string) (*Parser, error) {
	p := &Parser{names: names}
	for _, name := range names {
		source, err := d.read(name)
		if err != nil {
			return nil, err
		}
		t, err := compile(source)
		if err != nil {
			return nil, invalid(name, err)
		}
		p.templates = append(p.templates, t)
	}
	return p, nil
}

// completion is the index's way to write an abbreviation: sh[[ow]].
var completion = regexp.MustCompile(`\[\[.+?\]\]`)

func expand(marked string) string {
	letters := strings.Split(marked[2:len(marked)-2], "")
	return "(" + strings.Join(letters, "(") + strings.Repeat(")?", len(letters))
}

func lookUp(index, platform, command string) (templates string, err error) {
	var header []string
	tried := map[string]bool{} // most entries repeat a platform
	matches := func(pattern, text string) bool {
		key := pattern + "\n" + text
		if _, ok := tried[key]; !ok && err == nil {
			var match matcher
			if match, err = newMatcher(completion.ReplaceAllStringFunc(pattern, expand), nil); err == nil {
				_, tried[key], err = match(text)
			}
		}
		return tried[key]
	}
	for i, line := range strings.Split(index, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if header == nil {
			if header = strings.Split(strings.ReplaceAll(line, " ", ""), ","); header[0] != "Template" || !slices.Contains(header, "Command") {
				return "", fmt.Errorf("line %d: want the columns Template, Platform and Command", i+1)
			}
			continue
		}
		cells := strings.SplitN(line, ",", len(header))
		cell := func(names ...string) string {
			if at := slices.IndexFunc(header, func(h string) bool { return slices.Contains(names, h) }); at >= 0 {
				return strings.TrimSpace(cells[at])
			}
			return ""
		}
		switch {
		case len(cells) < len(header):
			return "", fmt.Errorf("line %d: want %d columns", i+1, len(header))
		case matches(cell("Platform", "Vendor"), platform) && matches(cell("Command"), command):
			return cell("Template"), nil
		case err != nil:
			return "", fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return "", nil
}

// Parse reads an output whose lines end in "\n". No records is an answer only from a template that rejects what it
// doesn't know, or for an output with nothing in it.
func (p *Parser) Parse(output string) (records []Record, err error) {
	for i, t := range p.templates {
		more, err := t.run(output)
		switch {
		case err != nil:
			return nil, fault.Failed(Unrecognised, "The template %s stops at the output's %s", p.names[i], err.Error()).
				Hint("Check the device's platform, and read the raw output.")
		case i == 0:
			records = more
		default:
			p.extend(records, t.blank(), more)
		}
	}
	if len(records) == 0 && !p.templates[0].strict && strings.TrimSpace(output) != "" {
		return nil, fault.Failed(Unrecognised, "The template %s finds no rows in the output.", p.names[0]).
			Hint("Check the device's platform, and read the raw output.")
	}
	return records, nil
}

// extend gives records a later template's columns: from the record with the same keys, or in the same place.
func (p *Parser) extend(records []Record, blank Record, more []Record) {
	first := p.templates[0]
	key := func(r Record, place int) (key string) {
		for _, v := range first.values {
			if at := r.index(v.name); v.key && at >= 0 {
				key += r[at].text() + "\x00"
			}
		}
		if key == "" {
			return fmt.Sprint(place)
		}
		return key
	}
	byKey := map[string]Record{}
	for i, r := range slices.Backward(more) {
		byKey[key(r, i)] = r
	}
	for i, r := range records {
		from, ok := byKey[key(r, i)]
		if !ok {
			from = blank
		}
		for _, f := range from {
			if r.index(f.Name) < 0 {
				records[i] = append(records[i], f)
			}
		}
	}
}

func (r Record) index(name string) int {
	return slices.IndexFunc(r, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}
