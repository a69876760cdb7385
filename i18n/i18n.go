// Package i18n holds text that is written once, in English, and shown in the reader's language.
//
// The English format string is the key. Its Chinese form stands in zh/<area>.yaml, and a test
// fails when one is missing, stale or takes other arguments.
package i18n

import (
	"embed"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
)

// Lang is a language that netx speaks. The zero value is English.
type Lang uint8

// The languages, in the order of tags.
const (
	English Lang = iota
	Chinese
)

var (
	tags    = []language.Tag{language.English, language.Chinese}
	matcher = language.NewMatcher(append(tags[:len(tags):len(tags)], language.TraditionalChinese))
)

func (l Lang) String() string { return tags[l].String() }

// Match picks the language that an Accept-Language value prefers, or fallback if it names none of ours.
func Match(accept string, fallback Lang) Lang {
	if accept == "" {
		return fallback
	}
	wanted, _, _ := language.ParseAcceptLanguage(accept) // an unreadable header wants nothing
	_, index, confidence := matcher.Match(wanted...)
	if confidence < language.High {
		return fallback
	}
	return min(Lang(index), Chinese)
}

// Msg is a sentence with its arguments, not yet put in a language. It survives a round trip through JSON.
type Msg struct {
	Format  string `json:"f,omitempty"`
	Args    []Msg  `json:"a,omitempty"`
	Literal string `json:"l,omitempty"` // shown as it is when Format is empty
}

// M builds a message from a constant format, whose verbs are %s, %d, %v and %q. An argument that is
// a Msg is translated too; any other is printed now, as fmt.Sprint does, so 8890 never becomes "8,890".
func M(format string, args ...any) Msg {
	m := Msg{Format: format}
	for _, a := range args {
		nested, ok := a.(Msg)
		if !ok {
			nested = Msg{Literal: fmt.Sprint(a)}
		}
		m.Args = append(m.Args, nested)
	}
	return m
}

// IsZero reports whether there is nothing to say.
func (m Msg) IsZero() bool { return m.Format == "" && m.Literal == "" }

func (m Msg) String() string { return m.In(English) }

// In puts the message in a language.
func (m Msg) In(l Lang) string {
	if m.Format == "" {
		return m.Literal
	}
	args := make([]any, len(m.Args))
	for i, a := range m.Args {
		args[i] = printed(a.In(l))
	}
	if l == English {
		return fmt.Sprintf(m.Format, args...)
	}
	return message.NewPrinter(tags[l], message.Catalog(translations())).Sprintf(m.Format, args...)
}

// printed is an argument that is text already, whichever verb asks for it.
type printed string

func (p printed) Format(f fmt.State, verb rune) {
	if verb == 'q' {
		p = printed(strconv.Quote(string(p)))
	}
	_, _ = io.WriteString(f, string(p))
}

//go:embed zh/*.yaml
var files embed.FS

var translations = sync.OnceValue(func() catalog.Catalog {
	b := catalog.NewBuilder()
	names, _ := fs.Glob(files, "zh/*.yaml")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		var pairs map[string]string
		if err := yaml.Unmarshal(text, &pairs); err != nil {
			panic(fmt.Errorf("%s: %w", name, err))
		}
		for english, chinese := range pairs {
			if err := b.SetString(language.Chinese, english, chinese); err != nil {
				panic(fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	return b
})
