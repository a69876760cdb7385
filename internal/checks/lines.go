package checks

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"netx/internal/clip"
	"netx/internal/redact"
	"netx/internal/state"
)

// A line is a statement of a configuration, with those that are indented under it. The configuration itself is a
// line with no text.
type line struct {
	opaque
	text                string // with no indent, and on Junos with no "set"
	number              int
	size                int // of the lines under it
	secrets             []redact.Secret
	parent, child, next *line
	doc                 *document
	external            bool // of a BGP peer
}

var lineType = types.NewObjectType("netx.line")

func (l *line) Type() ref.Type { return lineType }
func (l *line) Value() any     { return l }

func (l *line) quote() string { return strconv.Itoa(l.number) + ": " + clip.Bytes(l.text, 160) }

// A document is one device's configuration. One goroutine uses it.
type document struct {
	root    *line
	net     *network
	flat    bool // Junos
	secrets []redact.Secret
	peers   []*line
	asked   []question // by the expression under way
}

// A question is a search, and the first line that it found.
type question struct {
	pattern string
	found   *line
}

func readDocument(c state.Configuration, n *network) *document {
	lines := make([]line, 1, strings.Count(c.Text, "\n")+2) // it never grows, so pointers into it hold
	doc := &document{root: &lines[0], net: n, secrets: c.Secrets, flat: c.Device.PlatformID == "juniper_junos"}
	doc.root.doc = doc
	type level struct {
		line, last *line
		indent     int
	}
	open := []level{{line: doc.root, indent: -1}}
	var junos inheritance
	if doc.flat {
		junos = readInheritance(c.Text)
	}
	number, secrets, bannerEnd := 0, c.Secrets, ""
	for raw := range strings.Lines(c.Text) {
		number++
		own := 0
		for own < len(secrets) && secrets[own].Line <= number {
			own++
		}
		l := line{text: strings.TrimSpace(raw), number: number, secrets: secrets[:own], doc: doc}
		if secrets = secrets[own:]; bannerEnd != "" {
			if strings.Contains(raw, bannerEnd) {
				bannerEnd = ""
			}
			continue
		}
		if doc.flat {
			l.text = junos.effective(l.text)
		}
		if l.text == "" {
			continue
		}
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		if strings.IndexByte("!#$", l.text[0]) >= 0 { // it ends a section: Comware indents what follows at the top too
			continue
		}
		above := &open[len(open)-1]
		l.parent = above.line
		lines = append(lines, l)
		added := &lines[len(lines)-1]
		if above.last == nil {
			above.line.child = added
		} else {
			above.last.next = added
		}
		above.last = added
		for _, o := range open {
			o.line.size++
		}
		if open = append(open, level{line: added, indent: indent}); l.parent == doc.root {
			bannerEnd = endOfBanner(l.text, c.Device.PlatformID)
		}
	}
	return doc
}

// endOfBanner is what ends the free text that a line opens, in which nothing is a statement.
func endOfBanner(text, platform string) string {
	kind, rest := nextWord(text)
	if kind != "banner" && kind != "header" {
		return ""
	}
	_, rest = nextWord(rest)
	if rest = strings.TrimPrefix(rest, "information "); platform == "arista_eos" {
		return "EOF"
	} else if rest == "" || strings.HasPrefix(rest, "file ") || platform == "frr" {
		return ""
	}
	end := rest[:1]
	if strings.HasPrefix(rest, "^C") {
		end = "^C"
	}
	if strings.Contains(rest[len(end):], end) {
		return ""
	}
	return end
}

func nextWord(text string) (word, rest string) {
	end := strings.IndexByte(text, ' ')
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimLeft(text[end:], " ")
}

// walk visits every line under l, in order, until visit returns false.
func (l *line) walk(visit func(*line) bool) bool {
	for c := l.child; c != nil; c = c.next {
		if !visit(c) || c.child != nil && !c.walk(visit) {
			return false
		}
	}
	return true
}

func lineFields() map[string]field {
	lines := types.NewListType(lineType)
	return map[string]field{
		"text":     fieldOf(types.StringType, func(l *line) (ref.Val, error) { return types.String(l.text), nil }),
		"words":    fieldOf(textsType, func(l *line) (ref.Val, error) { return textList(strings.Fields(l.text)), nil }),
		"external": fieldOf(types.BoolType, func(l *line) (ref.Val, error) { return types.Bool(l.external), nil }),
		"parent": fieldOf(lineType, func(l *line) (ref.Val, error) {
			if l.parent == nil {
				return nil, errAbsent
			}
			return l.parent, nil
		}),
		"bgp_peers": fieldOf(lines, func(l *line) (ref.Val, error) { return listOf(l.doc.bgpPeers()), nil }),
		"secrets": fieldOf(lines, func(l *line) (ref.Val, error) {
			var found []*line
			l.walk(func(l *line) bool {
				if len(l.secrets) > 0 {
					found = append(found, l)
				}
				return true
			})
			return listOf(found), nil
		}),
		"encoding": fieldOf(types.StringType, func(l *line) (ref.Val, error) {
			if len(l.secrets) == 0 {
				return types.String(""), nil
			}
			return types.String(l.secrets[0].Encoding), nil
		}),
		"secret_id": fieldOf(types.IntType, func(l *line) (ref.Val, error) {
			if len(l.secrets) == 0 {
				return nil, errAbsent
			}
			return types.Int(slices.IndexFunc(l.doc.secrets, func(s redact.Secret) bool { return bytes.Equal(s.Fingerprint, l.secrets[0].Fingerprint) })), nil
		}),
		"well_known": fieldOf(types.BoolType, func(l *line) (ref.Val, error) {
			return types.Bool(slices.ContainsFunc(l.secrets, func(s redact.Secret) bool { return s.Default })), nil
		}),
	}
}
