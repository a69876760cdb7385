// Package selector reads the expression by which every command and tool chooses devices.
//
// A selector is a comma list. Names and globs are alternatives, and so are terms with the same key;
// different keys narrow each other, and a leading ! leaves out. So "core-*,edge-*,area=north,!core-2"
// is the core and edge devices in the north, save one. Case never matters.
package selector

import (
	"slices"
	"strings"

	"github.com/tidwall/match"

	"netx/internal/fault"
)

// Key is a property of a device.
type Key string

// The keys. Only ne:admin can set these properties, which is what lets a selector limit an API key.
const (
	Name     Key = "name" // also matches a whole id or address
	Host     Key = "host"
	Platform Key = "platform"
	Vendor   Key = "vendor"
	Area     Key = "area"
	Role     Key = "role"
	Tag      Key = "tag"
)

var keys = []Key{Name, Host, Platform, Vendor, Area, Role, Tag}

var spellings = map[Key]Key{"tags": Tag, "device_type": Platform, "ip": Host, "ip_address": Host}

// MaxLength is room for some thousands of names.
const MaxLength = 256 << 10

// CanName reports whether a selector that is just this text means the device of that name.
// After a # the rest of a line is a comment, in a shell as in a device file.
func CanName(name string) bool {
	return !strings.ContainsAny(name, ",，\n=*?") && !strings.HasPrefix(name, "!") && !strings.HasPrefix(name, "#")
}

// Term is one item of a selector.
type Term struct {
	Text    string // as it was written
	Key     Key
	Pattern string // in lower case
	Exclude bool
}

// IsGlob reports whether the term's pattern has a wildcard.
func (t Term) IsGlob() bool { return strings.ContainsAny(t.Pattern, "*?") }

// Subject is a device, as a selector sees it.
type Subject interface {
	// Values returns what the device has for a key, in lower case. For Name, the name comes first,
	// and then whatever else identifies the device.
	Values(Key) []string
}

// Matches reports whether the term's pattern fits the subject, whether or not the term excludes.
func (t Term) Matches(s Subject) bool {
	values := s.Values(t.Key)
	if !t.IsGlob() {
		return slices.Contains(values, t.Pattern)
	}
	if t.Key == Name { // or "a*" would catch random ids
		values = values[:1]
	}
	return slices.ContainsFunc(values, func(v string) bool { return match.Match(v, t.Pattern) })
}

// Selector is a parsed expression. The zero value matches every device.
type Selector struct {
	Terms []Term
	names map[string]bool // plain names, which may be thousands
	anyOf map[Key][]Term
	not   []Term
}

// Parse reads a selector. An empty one is an error, so that a slip never selects everything.
func Parse(text string) (Selector, error) {
	if len(text) > MaxLength {
		return Selector{}, fault.Invalid("invalid_selector", "The selector is longer than %d bytes.", MaxLength).
			Hint("Use a glob or a tag in place of so many names.")
	}
	s := Selector{names: map[string]bool{}, anyOf: map[Key][]Term{}}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '，' || r == '\n' }) {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		t, err := parseTerm(item)
		if err != nil {
			return Selector{}, err
		}
		s.Terms = append(s.Terms, t)
		switch {
		case t.Exclude:
			s.not = append(s.not, t)
		case t.Key == Name && !t.IsGlob():
			s.names[t.Pattern] = true
			s.anyOf[Name] = slices.Clip(s.anyOf[Name]) // the key must hold, even with no glob under it
		default:
			s.anyOf[t.Key] = append(s.anyOf[t.Key], t)
		}
	}
	if len(s.Terms) == 0 {
		return Selector{}, fault.Invalid("invalid_selector", "The selector is empty.").
			Hint("Give names, globs or key=value terms, such as core-*,area=north. * is every device.")
	}
	return s, nil
}

func parseTerm(item string) (Term, error) {
	t := Term{Text: item, Key: Name}
	t.Pattern, t.Exclude = strings.CutPrefix(strings.ToLower(item), "!")
	if key, value, ok := strings.Cut(t.Pattern, "="); ok {
		key, unequal := strings.CutSuffix(key, "!")
		t.Key, t.Pattern, t.Exclude = Key(strings.TrimSpace(key)), value, t.Exclude != unequal
		if usual, ok := spellings[t.Key]; ok {
			t.Key = usual
		}
		if !slices.Contains(keys, t.Key) {
			return t, fault.Invalid("invalid_selector", "The selector term %q has an unknown key.", item).
				Hint("The keys are name, host, platform, vendor, area, role and tag.")
		}
	}
	if t.Pattern = strings.TrimSpace(t.Pattern); t.Pattern == "" {
		return t, fault.Invalid("invalid_selector", "The selector term %q has no value.", item).
			Hint("Give names, globs or key=value terms, such as core-*,area=north. * is every device.")
	}
	return t, nil
}

// Matches reports whether the selector chooses the subject.
func (s Selector) Matches(subject Subject) bool {
	fits := func(t Term) bool { return t.Matches(subject) }
	for key, terms := range s.anyOf {
		named := key == Name && slices.ContainsFunc(subject.Values(Name), func(v string) bool { return s.names[v] })
		if !named && !slices.ContainsFunc(terms, fits) {
			return false
		}
	}
	return !slices.ContainsFunc(s.not, fits)
}

func (s Selector) String() string {
	texts := make([]string, len(s.Terms))
	for i, t := range s.Terms {
		texts[i] = t.Text
	}
	return strings.Join(texts, ",")
}
