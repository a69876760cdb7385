package juniper

import (
	"regexp"

	"netx/internal/platform"
)

var junosSession = platform.Session{
	Prompt: regexp.MustCompile(`^([^\s#>@]+@[^\s#>~]*|root)>$`),
	Above:  regexp.MustCompile(`^\{(master|backup|linecard|primary|secondary|hold|disabled|ineligible)[\w:-]*\}$`),
	Pager:  regexp.MustCompile(`^---\(more( \d+%)?\)---$`),
	Error:  regexp.MustCompile(`^(syntax error|unknown command|missing argument|error: |invalid (value|numeric|ip|interface)|'.*' is ambiguous|No valid completions)`),
	// Completion on space would rewrite a command while it is being typed.
	Setup:     []string{"set cli screen-length 0", "set cli screen-width 511", "set cli complete-on-space off"},
	ClearLine: platform.CtrlU,
}
