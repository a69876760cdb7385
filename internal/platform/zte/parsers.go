package zte

import (
	_ "embed"
	"regexp"
	"strings"

	"netx/internal/parse"
)

//go:embed zxros.rules
var zxrosText string

var zxrosParsers = &parse.Set{
	Rules: zxrosText, Error: zxrosSession.Error,
	Unwrap:        unwrap,
	Ports:         "smartgroup loopback vlan",
	ConfigCommand: "show running-config",
	Volatile:      regexp.MustCompile(`^(Building configuration|!? ?(Last configuration|[Tt]imestamp))`),
}

// unwrap rejoins the cells of the ARP table, which the device breaks at the edge of their columns.
func unwrap(text string) string {
	if !strings.Contains(text, "VlanID") {
		return text
	}
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n")
		last := len(lines) - 1
		if last < 0 || !strings.HasPrefix(line, strings.Repeat(" ", 30)) || len(strings.Fields(lines[last])) < 7 || len(lines[last]) > 200 {
			lines = append(lines, line)
			continue
		}
		cells, rest := strings.Fields(lines[last]), strings.Fields(line)
		if indent := len(line) - len(strings.TrimLeft(line, " ")); indent < 50 {
			cells[3], rest = cells[3]+rest[0], rest[1:]
		}
		cells[6] += strings.Join(rest, "")
		lines[last] = strings.Join(cells, " ")
	}
	return strings.Join(lines, "\n")
}
