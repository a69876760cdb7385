package device

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"netx/internal/cliguard"
	"netx/internal/fault"
)

const (
	// Heading starts the line that names each command in an output.
	Heading = ">>> "
	// RowMark starts each line of JSON in a parsed output, as in RFC 7464. Alone on a line, it is a table with no rows.
	RowMark = "\x1e"
)

// checkShape refuses a parse or a match that can't be done, before anything is sent.
func (p *Plan) checkShape() error {
	if p.request.Parse && slices.ContainsFunc(p.steps, func(st step) bool { return slices.ContainsFunc(st.commands, cliguard.Command.Filtered) }) {
		return fault.Invalid("invalid_argument", "A filtered output can't be parsed.").Hint("Drop the pipe filter, and choose rows with match.")
	}
	if p.request.Match == "" {
		return nil
	}
	expression, invert := strings.CutPrefix(p.request.Match, "!")
	search, err := cliguard.NewSearch(expression, true)
	p.keep = func(line string) bool { return search.Matches(line) != invert }
	return err
}

// remark matches what a router says in place of a table, such as "% VRF red not found" or "BGP is not running".
var remark = regexp.MustCompile(`(?im)^\s*(% ?[a-z]+ |info:|warning:)|\b(not|n't) (been )?(enabled?|configured|running|active|found|exists?)\b`)

// isRemark reports whether that is the whole output. "Not in table" is an answer, and no remark.
func isRemark(text string) bool {
	return len(text) <= 300 && strings.Count(strings.TrimSpace(text), "\n") < 3 && remark.MatchString(text) && !strings.Contains(text, "not in table")
}

// shape is reshape, but never leaves nothing of a remark, since nothing would read as "no such line".
func (s *Service) shape(plan *Plan, c cliguard.Command, text string) (string, error) {
	shaped, err := s.reshape(plan, c, text)
	if err == nil && strings.Trim(shaped, RowMark+"\n") == "" && isRemark(text) {
		return shaped + text, nil
	}
	return shaped, err
}

// reshape filters, parses and matches a whole output. With an error it returns the text, unmatched.
func (s *Service) reshape(plan *Plan, c cliguard.Command, text string) (shaped string, err error) {
	text = c.Filter(text)
	var b strings.Builder
	put := func(mark, line string) {
		if line = strings.TrimSuffix(line, "\n"); plan.keep == nil || strings.TrimSpace(line) != "" && plan.keep(line) {
			b.WriteString(mark + line + "\n")
		}
	}
	switch {
	case !plan.request.Parse && plan.keep == nil:
		return text, nil
	case !plan.request.Parse:
		for line := range strings.Lines(text) {
			put("", line)
		}
		return b.String(), nil
	}
	defer func() { // it fails that device, not the server
		if p := recover(); p != nil {
			shaped, err = text, fmt.Errorf("panic in a parser: %v", p)
		}
	}()
	var row strings.Builder
	encoder := json.NewEncoder(&row)
	encoder.SetEscapeHTML(false)
	var unwritten error
	err = c.Platform().Parsers.Any(s.Templates, c.Platform().ID, c.Line(), text, func(value any) {
		row.Reset()
		unwritten = errors.Join(unwritten, encoder.Encode(value))
		put(RowMark, row.String())
	})
	if err = errors.Join(err, unwritten); err != nil {
		return text, err
	}
	if b.Len() == 0 && plan.keep == nil {
		return RowMark + "\n", nil
	}
	return b.String(), nil
}
