package checks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"netx/internal/clip"
)

// words is a list, which may be written as text with commas or spaces.
type words []string

func splitWords(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func (w *words) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*w = splitWords(n.Value)
		return nil
	}
	return n.Decode((*[]string)(w))
}

// byPlatform is an expression for each platform's id, or for anyPlatform.
type byPlatform map[string]string

const anyPlatform = "default"

func (b *byPlatform) UnmarshalYAML(n *yaml.Node) error {
	*b = byPlatform{}
	put := func(key string, value *yaml.Node) error {
		if value.Alias != nil {
			value = value.Alias
		}
		// YAML takes a leading ! for a tag, which would turn the condition round in silence.
		if value.Kind != yaml.ScalarNode || value.Style&yaml.TaggedStyle != 0 || value.Tag == "!" {
			return fmt.Errorf("line %d: put the expression in double quotes", value.Line)
		}
		for _, name := range splitWords(key) {
			id, err := name, error(nil)
			if name != anyPlatform {
				id, err = platformID(name)
			}
			if _, twice := (*b)[id]; err != nil || twice {
				return fmt.Errorf("line %d: %w", value.Line, cmp.Or(err, fmt.Errorf("%s has two expressions", id)))
			}
			(*b)[id] = value.Value
		}
		return nil
	}
	if n.Kind != yaml.MappingNode {
		return put(anyPlatform, n)
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if err := put(pair[0].Value, pair[1]); err != nil {
			return err
		}
	}
	return nil
}

var (
	slugForm = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,79}$`)
	// YAML drops a ! that stands alone before a value, and keeps no trace of it.
	bareNot      = regexp.MustCompile(`(?m)^[\w, ]+:\s+!\s`)
	unknownField = regexp.MustCompile(`field (\S+) not found in type \S+`)
	badStart     = regexp.MustCompile("(?m)^(?:( *\t)|```)")
	plainWords   = strings.NewReplacer(
		"cannot unmarshal !!map into string", "put text that starts with { in double quotes",
		"cannot unmarshal !!seq into string", "put text that starts with [ in double quotes",
		"cannot unmarshal !!seq into checks.Check", "put a --- line between checks, in place of a list",
		"mapping values are not allowed in this context", `mend the indent, or put text that holds ": " in double quotes`)
)

// explain words YAML's complaint about a text for the person who typed it.
func explain(err error, text string) error {
	message := strings.Join(strings.Fields(err.Error()), " ")
	if at := badStart.FindStringSubmatchIndex(text); at != nil && (strings.Contains(message, "cannot start any token") || strings.Contains(message, "tab character")) {
		line := 1 + strings.Count(text[:at[0]], "\n")
		if at[2] >= 0 {
			return fmt.Errorf("line %d: indent with spaces, not tabs", line)
		}
		return fmt.Errorf("line %d: remove Markdown's ``` lines", line)
	}
	return errors.New(plainWords.Replace(unknownField.ReplaceAllString(message, "a check has no field $1")))
}

// keyword is a name that groups checks, so a full-width letter or a closing full stop mustn't make another of it.
func keyword(typed string) string { return strings.TrimRight(norm.NFKC.String(typed), " .,;。") }

// readCheck reads one YAML document that follows so many lines of its file. It is nil if the document is empty.
func readCheck(document string, linesBefore int) (*Check, error) {
	text := strings.Repeat("\n", linesBefore) + document
	c, decoder := &Check{}, yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(c); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, explain(err, text)
	}
	if err := decoder.Decode(&yaml.Node{}); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: start the next check with --- on a line of its own", clip.Brief(c.Slug))
	}
	if !slugForm.MatchString(c.Slug) {
		return nil, fmt.Errorf("line %d: a check needs a slug of lower-case letters, digits and hyphens", linesBefore+1)
	}
	if c.Framework = strings.ToLower(cmp.Or(c.Framework, CEL)); c.Runnable() {
		c.Code = strings.TrimSpace(document) + "\n"
	}
	if err := c.settle(); err != nil && !c.Disabled {
		return nil, fmt.Errorf("%s: %w", c.Slug, err)
	}
	return c, nil
}
