package nokia

import (
	"regexp"

	"netx/internal/platform"
)

var srosSession = platform.Session{
	Prompt:      regexp.MustCompile(`^\*?[A-D]:[^#>]+#$`),
	Varying:     regexp.MustCompile(`^\*`),
	Above:       regexp.MustCompile(`^[!*]*\[/?\]$`),
	Configuring: regexp.MustCompile(`^[!*]*(\((ex|gl|pr|ro)[\w-]*\)\[.*\]|\[(ex|gl|pr|ro):.*\])$`),
	Pager:       regexp.MustCompile(`^Press (any key to continue \(Q to quit\)|Q to quit, .* next page\.)$`),
	Error:       regexp.MustCompile(`^(Error: |(MINOR|MAJOR|CRITICAL): (CLI|MGMT_CORE|MGMT_AGENT))`),
	// The classic command line takes the last line, and MD-CLI the others.
	Setup: []string{
		"environment more false", "environment console width 511", "environment command-completion space false",
		"environment no more",
	},
	ClearLine: platform.CtrlU,
}
