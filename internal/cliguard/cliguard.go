// Package cliguard decides whether a line only reads, and runs the caller's pipe filters.
package cliguard

import (
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/platform"
)

// MaxLength is the longest command, in characters.
const MaxLength = 500

// Command is a line that passed Check. The zero value has no line.
type Command struct {
	platform   *platform.Platform
	text, line string
}

// Check returns text as a command for p, or a fault that names the rule it breaks.
func Check(p *platform.Platform, text string) (Command, error) {
	text = strings.Trim(text, " ")
	verb, args, _ := strings.Cut(text, " ")
	odd := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune("|;&<>`", r) }
	if len(text) > MaxLength || len(verb) < 2 || !strings.HasPrefix(p.Grammar.Verb, verb) || strings.ContainsFunc(text, odd) {
		return Command{}, fault.Invalid("command_blocked", "The command is not allowed.").Hint("Start it with %s.", p.Grammar.Verb)
	}
	return Command{p, text, p.Grammar.Verb + " " + args}, nil
}

// Text is the command as the caller wrote it, trimmed.
func (c Command) Text() string { return c.text }

// Line is exactly what is typed to the router, without Enter.
func (c Command) Line() string { return c.line }

// IsHelp reports whether the line ends in " ?", after which Enter must not be sent.
func (c Command) IsHelp() bool { return strings.HasSuffix(c.line, " ?") }

// Platform is the platform that the command was checked for.
func (c Command) Platform() *platform.Platform { return c.platform }

// Filter applies the caller's filters to output that is masked already.
func (c Command) Filter(masked string) string { return masked }

// Hints says in a few lines what p takes.
func Hints(p *platform.Platform) []i18n.Msg {
	return []i18n.Msg{i18n.M("Start it with %s.", p.Grammar.Verb)}
}
