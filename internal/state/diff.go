package state

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Diff is how one configuration differs from another.
type Diff struct {
	Added, Removed int
	// Lines is a unified diff without its file names. Each hunk's heading ends with the section that it starts in.
	Lines []string
}

// SecretChanged ends an added line that differs from a removed one only in its masked secret.
const SecretChanged = "  <-- secret changed"

// Compare returns the differences between two configurations.
func Compare(before, after Configuration) Diff {
	text := string(diff.Diff("", before.fingerprinted(), "", after.fingerprinted()))
	var d Diff
	if text == "" {
		return d
	}
	sections := sectionsOf(before.Text)
	removed := map[string]string{} // the fingerprints of this hunk's removed lines
	for _, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n")[3:] {
		line, fingerprint, _ := strings.Cut(line, "\x00")
		switch line[0] {
		case '@':
			clear(removed)
			start, _, _ := strings.Cut(strings.TrimPrefix(line, "@@ -"), ",")
			if n, _ := strconv.Atoi(start); n > 0 && sections[n-1] != "" {
				line += " " + sections[n-1]
			}
		case '-':
			d.Removed++
			removed[line[1:]] = fingerprint
		case '+':
			d.Added++
			if old, had := removed[line[1:]]; had && old != fingerprint {
				line += SecretChanged
			}
		}
		d.Lines = append(d.Lines, line)
	}
	return d
}

// fingerprinted is the text with each secret's fingerprint after its line, so that a changed secret is a changed line.
func (c Configuration) fingerprinted() []byte {
	text, secrets, number := make([]byte, 0, len(c.Text)+70*len(c.Secrets)), c.Secrets, 0
	for line := range strings.Lines(c.Text) {
		text = append(text, strings.TrimSuffix(line, "\n")...)
		for number++; len(secrets) > 0 && secrets[0].Line == number; secrets = secrets[1:] {
			text = hex.AppendEncode(append(text, 0), secrets[0].Fingerprint)
		}
		text = append(text, '\n')
	}
	return text
}

// sectionsOf gives each line of a configuration the line that it is indented under, or nothing.
func sectionsOf(text string) []string {
	var sections, open []string
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for line := range strings.Lines(text) {
		blank := strings.Trim(line, " \t\n!#") == ""
		for !blank && len(open) > 0 && indent(open[len(open)-1]) >= indent(line) {
			open = open[:len(open)-1]
		}
		section := ""
		if len(open) > 0 && indent(line) > 0 {
			section = strings.TrimSpace(open[len(open)-1])
		}
		if sections = append(sections, section); !blank {
			open = append(open, line)
		}
	}
	return sections
}
