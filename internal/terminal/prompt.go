package terminal

import (
	"bytes"
	"regexp"
	"strings"
)

var (
	// logLine is a message that a router prints unasked.
	logLine = regexp.MustCompile(`%[\w-]+-\d-\w+ ?:|%%\d*\w+/\d/\w+|^[%#*]?[A-Z][a-z]{2} +\d+ (\d{4} )?\d\d:\d\d:\d\d|` +
		`^\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d|^(Broadcast m|M)essage from `)
	question = regexp.MustCompile(`(?i)([\[(](y|yes) ?[/,|] ?(n|no)[\w/]*[\])]|\[confirm\]|\? ?\[[^\]]*\]|` +
		`pass(word|code)[\w ]*:|^user ?name:|to continue\b.{0,20})[ :?.]*([\[(]\w+[\])][ :]*)?$`)
	// anyPrompt is how the prompt of any command line ends.
	anyPrompt = regexp.MustCompile(`[\pL\d~].*[#>$%\]]$|^(/ )?[#$%>]$`)
	// shellPrompt is a Unix shell's prompt that has the shape of a router's.
	shellPrompt = regexp.MustCompile(`^-?(ba|z|k|a|da)?sh(-[\d.]+)?#$`)
)

func matches(pattern *regexp.Regexp, line string) bool {
	return pattern != nil && pattern.MatchString(line)
}

// cutPrompt splits a line that starts with this session's prompt, or with any of the platform's while none is known.
func (s *session) cutPrompt(line string) (prompt, rest string, ok bool) {
	end := strings.IndexAny(line, "#>") + 1
	prompt = line[:end]
	if s.prompt != "" {
		ok = s.steady(prompt) == s.steady(s.prompt)
	} else {
		ok = s.rules.Prompt.MatchString(prompt) && !shellPrompt.MatchString(prompt)
	}
	if !ok {
		return "", line, false
	}
	return prompt, strings.TrimSpace(line[end:]), true
}

func (s *session) steady(prompt string) string {
	if s.rules.Varying == nil {
		return prompt
	}
	return s.rules.Varying.ReplaceAllString(prompt, "")
}

func (s *session) atPrompt() bool {
	_, rest, ok := s.cutPrompt(s.screen.tail())
	return ok && rest == ""
}

// An ending is the run of equal prompts at the end of the screen, with nothing but log lines among them.
type ending struct {
	prompt      string
	count       int
	first       int  // the offset at which the run starts
	last        int  // the offset of its last prompt
	configuring bool // a line above a prompt shows configuration mode
}

// ending looks at no more than limit prompts, so that one in the output just before them stays in the output.
func (s *session) ending(from, limit int) ending {
	var e ending
	underPrompt := false
	for at, line := range s.screen.lastLines(from) {
		if underPrompt && (matches(s.rules.Above, line) || matches(s.rules.Configuring, line)) {
			e.first, underPrompt = at, false
			e.configuring = e.configuring || matches(s.rules.Configuring, line)
			continue
		}
		prompt, rest, ok := s.cutPrompt(line)
		if e.count == limit || rest != "" && !logLine.MatchString(rest) || ok && e.count > 0 && s.steady(prompt) != s.steady(e.prompt) {
			break
		}
		if underPrompt = ok; ok {
			e.prompt, e.first, e.last = prompt, at, max(e.last, at)
			e.count++
		}
	}
	return e
}

// lastPrompt is the offset of the last line that starts with the prompt, or -1.
func (s *session) lastPrompt(from int) int {
	for at, line := range s.screen.lastLines(from) {
		if _, _, ok := s.cutPrompt(line); ok {
			return at
		}
	}
	return -1
}

// afterEcho is the offset at which the output of a typed line starts, or -1 while its echo is unfinished.
// Whatever comes before the echo is not this line's output. An echo may be wrapped over lines or completed by the
// router, and a long one may be scrolled beyond recognition.
func (s *session) afterEcho(typed string) int {
	want := squeeze(typed)
	long := len(s.prompt)+len(typed) > 70
	at, guess, tries, seen := 0, -1, 0, ""
	for line := range bytes.Lines(s.screen.text[:s.screen.start]) {
		at += len(line)
		_, rest, prompted := s.cutPrompt(brief(line))
		part := squeeze(rest)
		switch {
		case part == want || seen+part == want || guess < 0 && prompted && strings.HasPrefix(part, want):
			return at
		case part != "" && strings.HasPrefix(want, seen+part):
			seen, guess = seen+part, at
		case guess >= 0:
			if tries++; tries > 8 {
				return guess
			}
		case part != "" && (long || prompted && at == len(line)) && !logLine.MatchString(rest) && !matches(s.rules.Above, rest):
			guess = at
		}
	}
	return guess
}

// squeeze drops what an echo may lack or gain.
var squeeze = strings.NewReplacer(" ", "", "?", "").Replace
