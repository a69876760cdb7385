package cliguard

import (
	"regexp"
	"slices"
	"strings"

	"netx/internal/fault"
	"netx/internal/platform"
)

// liftInline puts a bar before an argument that is really a filter, as in "show running-config section bgp".
func liftInline(g *platform.Grammar, body string) string {
	if g.Inline == "" {
		return body
	}
	head, _, _ := strings.Cut(body, "|")
	words := splitWords(g, strings.ToLower(head))
	n := matchPhrase(g.Inline, texts(words), false)
	if n < 0 {
		return body
	}
	at := words[n-1].start
	return body[:at] + "| " + body[at:]
}

var (
	// Arguments reach the router, so these are refused inside quotes too. The last is a backslash that could
	// join the next line or move a word's end.
	unsafeArgument = regexp.MustCompile("[;&<>`']|\\$[({]|\\\\(?:[ \"]|$)")
	// asPathSearch has bars only in an expression of numbers, after a keyword such as regexp or aspath-regex.
	asPathSearch = regexp.MustCompile(`(?i)^[^|]* [a-z-]*reg[a-z-]* (?:"[^a-z/"]*"[^|]*|[^a-z/"]*)$`)
	keywordStart = regexp.MustCompile(`^[A-Za-z0-9]`)
)

// checkArguments returns the words between the verb and the first stage, as they will be sent.
func checkArguments(g *platform.Grammar, part string, mayBeEmpty bool) (string, error) {
	args := strings.Join(texts(splitWords(g, part)), " ")
	if found := unsafeArgument.FindString(args); found != "" {
		return "", fault.Invalid(codeChars, "%q could chain a command, write a file or reach a shell.", found).
			Hint("Send each %s command on its own. Its output comes back in the answer.", g.Verb)
	}
	if !keywordStart.MatchString(args) && (args != "" || !mayBeEmpty) {
		return "", fault.Invalid(codeVerb, "A keyword must follow %s.", g.Verb).
			Hint("Send a command such as \"%s version\".", g.Verb)
	}
	for i := range len(args) {
		if args[i] == '|' && (!asPathBar.MatchString(args[i:]) || !asPathSearch.MatchString(args)) {
			return "", fault.Invalid(codePipe, "A bar inside an argument is allowed only between the numbers of an AS path expression.").
				Hint("Send one command for each alternative, or filter with: %s.", stageNames(g))
		}
	}
	return args, nil
}

var (
	unquote = strings.NewReplacer(`"`, "", `\`, "")
	remote  = regexp.MustCompile(`\b(?:t?ftp|sftp|scp|rcp|https?):`)
)

// keywords is args as a router may read them, however they are quoted.
func keywords(args string) []string { return strings.Fields(strings.ToLower(unquote.Replace(args))) }

// checkDenied refuses the read commands that are unsafe all the same. A help request is held to the same rules,
// since ? lists the names under a path.
func checkDenied(g *platform.Grammar, args string, formats []string, help bool) error {
	words := keywords(args)
	if slices.ContainsFunc(words, remote.MatchString) {
		return blocked(g, platform.File)
	}
	for _, f := range formats {
		words = append(words, "pipe:"+f)
	}
	if help {
		words = append(words, "?")
	}
	if matchesAny(g.Harmless, words) {
		return nil
	}
	for _, list := range [][]platform.Denial{g.Denied, platform.DeniedEverywhere} {
		for _, d := range list {
			if matchPhrase(d.Words, words, g.CompletesOnSpace) >= 0 {
				return blocked(g, d.Why)
			}
		}
	}
	return nil
}

func blocked(g *platform.Grammar, why platform.Danger) error {
	include := g.Stages[0].Name
	switch why {
	case platform.Heavy:
		return fault.Invalid(codeBlocked, "This command can overload a router.").
			Hint("Ask for the parts that you need, starting with \"%s version\".", g.Verb)
	case platform.File:
		return fault.Invalid(codeBlocked, "This command reads a file, which may hold secrets.").
			Hint("Read the log or the configuration with its own %s command, without a path.", g.Verb)
	case platform.Secret:
		return fault.Invalid(codeBlocked, "This command prints keys or communities in a form that netx can't mask.").
			Hint("Read the configuration as text, with \"| %s WORD\". Its secrets come back masked.", include)
	case platform.Oracle:
		return fault.Invalid(codeBlocked, "This command has the router look for a value among secrets, which would let them be guessed.").
			Hint("Leave that argument out and add \"| %s WORD\", which runs after masking.", include)
	case platform.Endless:
		return fault.Invalid(codeBlocked, "This command never returns to the prompt.").
			Hint("Leave out the option that follows the output, and call again for newer lines.")
	default:
		return fault.Invalid(codeBlocked, "This command can write a file, clear counters or run something else.").
			Hint("Send the %s command without that argument.", g.Verb)
	}
}
