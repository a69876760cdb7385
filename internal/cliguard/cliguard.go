// Package cliguard decides whether a line only reads, and runs the caller's pipe filters.
//
// Only Check builds a Command, and only a Command can be typed to a router. Its line is rebuilt rather than passed
// on: the verb and the format stages are spelled from the platform's grammar, and filters stay behind, to run on
// masked output. So it doesn't matter whether a router would have read the caller's pipes as netx does.
package cliguard

import (
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/platform"
)

// MaxLength is the longest command, in characters.
const MaxLength = 500

const (
	codeEmpty   = "empty_command"
	codeLong    = "command_too_long"
	codeChars   = "command_chars_not_allowed"
	codeBlocked = "command_blocked"
	codeVerb    = "command_not_allowed_prefix"
	codePipe    = "command_pipe_not_allowed"
)

// Command is a line that passed Check. The zero value has no line and no platform.
type Command struct {
	platform   *platform.Platform
	text, line string
	filters    []filter
}

// Text is the command as the caller wrote it, trimmed.
func (c Command) Text() string { return c.text }

// Line is exactly what is typed to the router, without Enter.
func (c Command) Line() string { return c.line }

// IsHelp reports whether the line ends in " ?", after which Enter must not be sent.
func (c Command) IsHelp() bool { return strings.HasSuffix(c.line, " ?") }

// Platform is the platform that the command was checked for.
func (c Command) Platform() *platform.Platform { return c.platform }

// Check returns text as a command for p, or a fault that names the rule it breaks.
func Check(p *platform.Platform, text string) (Command, error) {
	g := &p.Grammar
	text = strings.Trim(text, " ")
	if err := checkText(g, text); err != nil {
		return Command{}, err
	}
	body, help := strings.CutSuffix(text, " ?")
	body, err := cutVerb(g, body)
	if err != nil {
		return Command{}, err
	}
	if strings.Contains(body, "?") {
		return Command{}, fault.Invalid(codeChars, "A question mark is allowed only at the end, after a space.").
			Hint("Ask for help as in \"%s ?\". In a pattern, write {0,1} instead.", g.Verb)
	}
	parts, err := splitStages(g, liftInline(g, body))
	if err != nil {
		return Command{}, err
	}
	args, err := checkArguments(g, parts[0], help && len(parts) == 1)
	if err != nil {
		return Command{}, err
	}
	pipe, err := parsePipe(g, parts[1:], help)
	if err != nil {
		return Command{}, err
	}
	if err := checkDenied(g, args, pipe.formats, help); err != nil {
		return Command{}, err
	}
	line := strings.TrimSpace(g.Verb+" "+args) + pipe.sent(g, args)
	if len(line) > MaxLength {
		return Command{}, tooLong()
	}
	return Command{platform: p, text: text, line: line, filters: pipe.filters}, nil
}

// Hints says in a few lines what p takes.
func Hints(p *platform.Platform) []i18n.Msg {
	g := &p.Grammar
	return []i18n.Msg{
		i18n.M("Only %s commands run, one line each.", g.Verb),
		i18n.M("After a bar: %s. Filters run in netx, after secrets are masked.", stageNames(g)),
		i18n.M("End a command with \" ?\" to list what can follow, as in \"%s ?\".", g.Verb),
	}
}

func checkText(g *platform.Grammar, text string) error {
	if strings.TrimSpace(text) == "" {
		return fault.Invalid(codeEmpty, "The command is empty.").Hint("Send a command such as \"%s version\".", g.Verb)
	}
	for i, r := range text {
		if i >= MaxLength {
			return tooLong()
		}
		if r < ' ' || r > '~' {
			return fault.Invalid(codeChars, "Character %d of the command is %s, which is not printable ASCII.", i+1, codePoint(r)).
				Hint("Send each command on its own, as one line of plain ASCII with no tabs.")
		}
	}
	return nil
}

func tooLong() error {
	return fault.Invalid(codeLong, "The command is longer than %d characters when spelled out.", MaxLength).
		Hint("Shorten the pattern, or split it over several commands.")
}

// cutVerb returns what follows the read verb.
func cutVerb(g *platform.Grammar, body string) (string, error) {
	verb, rest, _ := strings.Cut(body, " ")
	if len(verb) < len(g.ShortVerb) || !strings.HasPrefix(g.Verb, strings.ToLower(verb)) {
		return "", fault.Invalid(codeVerb, "netx only reads: a command here starts with %s, not %q.", g.Verb, clip(verb)).
			Hint("Send a command such as \"%s version\".", g.Verb)
	}
	return rest, nil
}
