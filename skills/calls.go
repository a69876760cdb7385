package skills

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"netx/i18n"
)

// ToolArgs gives the names of each tool's arguments.
type ToolArgs map[string][]string

// longestCall bounds the search for the end of a call that has none.
const longestCall = 8 << 10

var (
	camelCase = regexp.MustCompile(`^([a-z]+)[A-Z][A-Za-z0-9]*$`)
	// callStart follows a tool's name: tool(…), tool({…}), tool {…}, and tool '{…}' in a shell.
	callStart = regexp.MustCompile(`^(?:\(\s*\{|\(|\s*'?\{)`)
	argument  = regexp.MustCompile(`^\s*["']?([A-Za-z_][\w-]*)["']?\s*[=:](?:[^=/:]|/[^/]|$)`)
	// Blocks in any other language are programs, whose calls are to their own functions.
	callLanguages = []string{"", "text", "txt", "plaintext", "json", "jsonc", "console", "mcp"}
)

// catalog judges the tool names and arguments in code.
type catalog struct {
	args  ToolArgs
	names []string
	verbs map[string]bool // the first words of the names
	known map[string]bool // arguments, which are no misspelt tools
}

func newCatalog(tools ToolArgs) catalog {
	c := catalog{args: tools, names: slices.Sorted(maps.Keys(tools)), verbs: map[string]bool{}, known: map[string]bool{}}
	for name, args := range tools {
		if m := camelCase.FindStringSubmatch(name); m != nil {
			c.verbs[m[1]] = true
		}
		for _, arg := range args {
			c.known[arg] = true
		}
	}
	return c
}

func (c catalog) check(code Snippet, report func(line int, text i18n.Msg)) {
	line, counted := code.Line, 0
	for _, at := range identifier.FindAllStringIndex(code.Text, -1) {
		line += strings.Count(code.Text[counted:at[0]], "\n")
		counted = at[0]
		name, rest := code.Text[at[0]:at[1]], code.Text[at[1]:min(len(code.Text), at[1]+longestCall)]
		if takes, isTool := c.args[name]; isTool {
			given, _ := arguments(rest)
			for _, arg := range given {
				if !slices.Contains(takes, arg.Text) {
					report(line+arg.Line, unknownArgument(name, arg.Text, takes))
				}
			}
			continue
		}
		if near := c.nearest(name); near != "" {
			report(line, i18n.M("There is no tool %s. Did you mean %s?", name, near))
			continue
		}
		words := camelCase.FindStringSubmatch(name)
		if words == nil || strings.HasSuffix(code.Text[:at[0]], ".") || !slices.Contains(callLanguages, code.Language) {
			continue
		}
		if given, isCall := arguments(rest); len(given) > 0 || isCall && c.verbs[words[1]] {
			report(line, i18n.M("%s is written as a call, but there is no such tool.", name))
		}
	}
}

func unknownArgument(tool, arg string, takes []string) i18n.Msg {
	if len(takes) == 0 {
		return i18n.M("%s has no argument %q. It takes none.", tool, arg)
	}
	return i18n.M("%s has no argument %q. It takes: %s.", tool, arg, strings.Join(takes, ", "))
}

// nearest returns the tool that a word misspells, if any. A short name allows fewer slips than a long one.
func (c catalog) nearest(word string) string {
	if c.known[word] {
		return ""
	}
	word = strings.ToLower(strings.ReplaceAll(word, "_", ""))
	nearest, least := "", 3
	for _, name := range c.names {
		allowed := min(len(name)/6, least-1)
		if max(len(name)-len(word), len(word)-len(name)) > allowed {
			continue
		}
		if d := levenshtein.ComputeDistance(word, strings.ToLower(name)); d <= allowed {
			nearest, least = name, d
		}
	}
	return nearest
}

// arguments reads the text after a name. If it is a call, it returns the named arguments, with lines
// counted from 0. Keys inside a value, and anything inside a string, are not arguments.
func arguments(text string) (named []Snippet, isCall bool) {
	start := len(callStart.FindString(text))
	if start == 0 {
		return nil, false
	}
	var quote byte
	depth, atArgument := 0, true
	for i := start; i < len(text) && depth >= 0; i++ {
		if atArgument {
			if m := argument.FindStringSubmatchIndex(text[i:]); m != nil {
				named = append(named, Snippet{Line: strings.Count(text[:i+m[2]], "\n"), Text: text[i+m[2] : i+m[3]]})
			}
			atArgument = false
		}
		switch ch := text[i]; {
		case quote != 0 && ch == '\\':
			i++
		case quote != 0:
			if ch == quote {
				quote = 0
			}
		case ch == '"' || ch == '\'':
			quote = ch
		case ch == '(' || ch == '[' || ch == '{':
			depth++
		case ch == ')' || ch == ']' || ch == '}':
			depth--
		case ch == ',':
			atArgument = depth == 0
		}
	}
	return named, true
}
