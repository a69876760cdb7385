package parse

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"netx/internal/fault"
	"netx/internal/parse/textfsm"
)

// The codes of this package's faults.
const (
	// Unsupported is no failure: the platform can't give the table, or this device doesn't have the command.
	Unsupported  = "table_unsupported"
	NoParser     = "no_parser"
	Refused      = "command_refused"
	Unrecognised = textfsm.Unrecognised
	CutShort     = "output_cut_short"
)

// Set is one platform's commands and parsers. It is safe for concurrent use.
type Set struct {
	// Rules is the parsers, in the language that docs/parsers.md describes.
	Rules string
	// Code holds the parsers that Rules names with "code".
	Code map[string]Code
	// Unwrap, if there is one, rejoins table cells that the device broke across lines.
	Unwrap func(output string) string
	// Ports is how the platform spells each kind of port, separated by spaces.
	Ports string
	// Error matches the line by which the device refuses a command.
	Error *regexp.Regexp

	// ConfigCommand prints the running configuration. It is empty where no read command does.
	ConfigCommand string
	// ConfigEnd matches the last line of a whole configuration, where the platform has one.
	ConfigEnd *regexp.Regexp
	// Volatile matches the lines of a configuration that are timestamps or counters.
	Volatile *regexp.Regexp

	once    sync.Once
	readers []*reader
	ports   map[string]string
}

// Code is a parser written in Go. It reports whether it recognised the text, and whether the text was whole.
type Code func(s *Set, text string, emit func(Row)) (recognised, whole bool)

func (s *Set) load() {
	s.once.Do(func() {
		s.ports = map[string]string{}
		for long := range strings.FieldsSeq(s.Ports) {
			s.ports[portFamilies[strings.ToLower(long)]] = long
		}
		delete(s.ports, "")
		s.readers = s.compile()
	})
}

// Gives reports whether the platform can give a table.
func (s *Set) Gives(t *Table) bool { return len(s.Commands(t)) > 0 }

// Commands is what to run for these tables, each command once.
func (s *Set) Commands(tables ...*Table) []string {
	s.load()
	var commands []string
	for _, t := range tables {
		for _, r := range s.readers {
			if r.table == t && !r.uncollected && !slices.Contains(commands, r.command()) {
				commands = append(commands, r.command())
			}
			if r.table == t && r.joins != nil && !slices.Contains(tables, r.joins) {
				return s.Commands(append(slices.Clone(tables), r.joins)...)
			}
		}
	}
	return commands
}

// Scheduled is the tables of an ordinary collection: all but Routes.
func Scheduled() []*Table {
	return slices.DeleteFunc(slices.Clone(Tables), func(t *Table) bool { return t == Routes })
}

// Each reads one command's output and hands over its rows as it goes. The command may be abbreviated. After an
// error, the rows are not the whole table. Rows may share memory with the output.
func (s *Set) Each(command, output string, emit func(Row)) (*Table, error) {
	r, given := s.find(command)
	if r == nil {
		return nil, fault.NotFound(NoParser, "netx has no parser for %q on this platform.", command).
			Hint("Use a command listed in docs/parsers.md, or point NETX_TEXTFSM_DIR at TextFSM templates.")
	}
	return r.table, s.read(r, given, output, emit)
}

// Parse is Each, with the rows in a slice.
func (s *Set) Parse(command, output string) (*Table, []Row, error) {
	rows := make([]Row, 0, strings.Count(output, "\n"))
	t, err := s.Each(command, output, func(r Row) { rows = append(rows, r) })
	if err != nil {
		return t, nil, err
	}
	return t, rows, nil
}

// Result is a whole table of one device. No two rows have the same key.
type Result struct {
	Rows []Row
	From []string // for each row, the command that showed it
}

// Table merges the outputs of Commands(t). An error from output comes back as it is. With no error, no rows means that
// the device has none; fault.Is(err, Unsupported) means that it can't tell; anything else is a failure.
func (s *Set) Table(t *Table, output func(command string) (string, error)) (Result, error) {
	var result Result
	byKey := map[string]Row{}
	err := s.readAll(t, output, func(r *reader, row Row) {
		key := t.Key(row)
		if first, ok := byKey[key]; ok {
			t.fill(first, row)
		} else if !r.adds {
			byKey[key] = row
			result.Rows, result.From = append(result.Rows, row), append(result.From, r.command())
		}
	})
	if err != nil {
		return Result{}, err
	}
	if err := s.join(t, result.Rows, output); err != nil {
		return Result{}, err
	}
	if t == Interfaces {
		relate(As[*Interface](result.Rows), byKey)
	}
	return result, nil
}

// Routes is Table for routes, which it hands over as it reads them, repeats included. After an error they are not all.
func (s *Set) Routes(output func(command string) (string, error), emit func(*Route)) error {
	return s.readAll(Routes, output, func(_ *reader, row Row) { emit(row.(*Route)) })
}

func (s *Set) readAll(t *Table, output func(command string) (string, error), emit func(*reader, Row)) error {
	s.load()
	answered := false
	for _, r := range s.readers {
		if r.table != t || r.uncollected {
			continue
		}
		text, err := output(r.command())
		if err != nil {
			return err
		}
		err = s.read(r, nil, text, func(row Row) {
			if !isStandby(row) {
				emit(r, row)
			}
		})
		if err != nil && !fault.Is(err, Unsupported) {
			return err
		}
		answered = answered || err == nil && !r.adds
	}
	if !answered {
		return fault.Invalid(Unsupported, "This device has no command that netx can read for the table %s.", t.Name).
			Hint("See the table of platforms in docs/parsers.md.")
	}
	return nil
}

// Config checks the output of ConfigCommand and drops its timestamps and counters, so that two results differ only
// when the configuration does.
func (s *Set) Config(output string) (string, error) {
	output, err := clean(s.ConfigCommand, output)
	if err != nil {
		return "", err
	}
	if err := s.refusal(s.ConfigCommand, output); err != nil {
		return "", err
	}
	var b strings.Builder
	b.Grow(len(output))
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \t\n")
		if line != "" && (s.Volatile == nil || !s.Volatile.MatchString(line)) || line == "" && b.Len() > 0 {
			b.WriteString(line)
			b.WriteByte('\n')
		}
	}
	config := strings.TrimRight(b.String(), "\n")
	switch {
	case !strings.Contains(config, "\n"):
		return "", unrecognised(s.ConfigCommand)
	case s.ConfigEnd != nil && !s.ConfigEnd.MatchString(lastLine(config)):
		return "", cutShort(s.ConfigCommand)
	}
	return config + "\n", nil
}

func unrecognised(command string) error {
	return fault.Failed(Unrecognised, "netx doesn't recognise the output of %q.", command).
		Hint("Check the device's platform, and read the raw output.")
}

func cutShort(command string) error {
	return fault.Failed(CutShort, "The output of %q is cut short, or has rows that netx can't read.", command).
		Hint("Run the command again with paging off and no filter, and read the raw output.")
}

var (
	denial = regexp.MustCompile(`(?i)authoriz|permission|denied|not allowed|privilege`)
	absent = regexp.MustCompile(`(?i)invalid|unknown|unrecognized|incomplete|ambiguous|syntax error|bad command|wrong parameter|` +
		`too many parameters|not supported|not valid|unavailable`)
)

// refusal looks for the device's complaint, which is short, and tells a command that it lacks from one that failed.
func (s *Set) refusal(command, text string) error {
	if len(text) > 600 || s.Error == nil {
		return nil
	}
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case !s.Error.MatchString(line):
		case absent.MatchString(line) && !denial.MatchString(line):
			return fault.Invalid(Unsupported, "The device doesn't have the command %q: %s", command, line).
				Hint("Check the device's platform, and that the feature is turned on.")
		default:
			return fault.Failed(Refused, "The device refused %q: %s", command, line).
				Hint("Allow the command for netx's account on the device.")
		}
	}
	return nil
}
