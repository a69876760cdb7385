package cliguard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"netx/internal/platform"
)

// filter is one stage that runs in netx. It may reuse the slice that it is given.
type filter func(lines []string) []string

// Filter applies the caller's filters to output that is masked already, in time linear in its length.
func (c Command) Filter(masked string) string {
	if len(c.filters) == 0 {
		return masked
	}
	body, ended := strings.CutSuffix(masked, "\n")
	var lines []string
	if masked != "" {
		lines = strings.Split(body, "\n")
	}
	for _, f := range c.filters {
		lines = f(lines)
	}
	if ended && len(lines) > 0 {
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n")
}

func total(wording string, n int) []string { return []string{fmt.Sprintf(wording, n)} }

// allZero reports whether line has counters and every one is zero. Headings have none, so they stay.
func allZero(line string) bool {
	counters := false
	for field := range strings.FieldsSeq(line) {
		field = strings.Trim(field, ",%()")
		if field == "" || field[0] < '0' || field[0] > '9' || strings.Trim(field, "0123456789.") != "" {
			continue
		}
		if strings.Trim(field, "0.") != "" {
			return false
		}
		counters = true
	}
	return counters
}

func (s *selection) apply(lines []string) []string {
	hit := s.hits(lines)
	if s.has(platform.Counted) {
		return total(s.stage.Total, len(slices.DeleteFunc(hit, func(h bool) bool { return !h })))
	}
	keep := s.withContext(hit)
	separated := s.has(platform.Separated) && s.has(platform.Before|platform.After)
	out := lines[:0] // a separator stands for a dropped line, so out never overtakes the reading
	for i, line := range lines {
		if !keep[i] {
			continue
		}
		if separated && len(out) > 0 && !keep[i-1] {
			out = append(out, "--")
		}
		if s.has(platform.Numbered) {
			mark := "-"
			if hit[i] {
				mark = ":"
			}
			line = strconv.Itoa(i+1) + mark + line
		}
		out = append(out, line)
	}
	return out
}

// hits marks the lines that the stage picks, before any lines of context.
func (s *selection) hits(lines []string) []bool {
	hit := make([]bool, len(lines))
	// An inverted section drops what the plain one would keep; any other stage inverts line by line.
	invertLast := s.has(platform.Invert) && s.stage.Effects&(platform.Children|platform.Block) != 0
	invertEach := s.has(platform.Invert) && !invertLast
	found := 0
	for i, line := range lines {
		if s.has(platform.Limit) && found == s.limit || s.has(platform.ToEnd) && found == 1 {
			break
		}
		if hit[i] = s.pattern.matches(line) != invertEach; hit[i] {
			found++
		}
	}
	if s.has(platform.Children | platform.Parents | platform.Block) {
		s.addRelatives(hit, depths(lines))
	}
	if first := slices.Index(hit, true); first >= 0 && s.has(platform.ToEnd) {
		for i := first; i < len(hit); i++ {
			hit[i] = true
		}
	}
	if invertLast {
		for i := range hit {
			hit[i] = !hit[i]
		}
	}
	return hit
}

// depths gives each line's indentation. A blank line takes the next line's, so that it doesn't end a section.
func depths(lines []string) []int {
	depth := make([]int, len(lines))
	next := 0
	for i, line := range slices.Backward(lines) {
		if text := strings.TrimLeft(line, " \t\r"); text != "" {
			next = len(line) - len(text)
		}
		depth[i] = next
	}
	return depth
}

func (s *selection) addRelatives(hit []bool, depth []int) {
	if s.has(platform.Children) {
		markChildren(hit, depth)
	}
	if s.has(platform.Parents | platform.Block) {
		under := 0 // a line shallower than this is the parent of a marked one
		for i := len(hit) - 1; i >= 0; i-- {
			if hit[i] || depth[i] < under {
				hit[i], under = true, depth[i]
			}
		}
	}
	if s.has(platform.Block) {
		markChildren(hit, depth)
	}
}

func markChildren(hit []bool, depth []int) {
	open := -1 // the depth of the marked line that we are under
	for i := range hit {
		switch {
		case open >= 0 && depth[i] > open:
			hit[i] = true
		case hit[i]:
			open = depth[i]
		default:
			open = -1
		}
	}
}

// withContext adds the lines before and after each hit.
func (s *selection) withContext(hit []bool) []bool {
	if s.before == 0 && s.after == 0 {
		return hit
	}
	keep := slices.Clone(hit)
	spread := func(i, reach int, left *int) {
		if hit[i] {
			*left = reach
		} else if *left > 0 {
			keep[i] = true
			*left--
		}
	}
	var forward, backward int
	for i := range hit {
		spread(i, s.after, &forward)
		spread(len(hit)-1-i, s.before, &backward)
	}
	return keep
}
