package h3c

import (
	"regexp"

	"netx/internal/platform"
)

var comwareSession = platform.Session{
	Prompt:  regexp.MustCompile(`^(RBM_[A-Z])?<[^<>#]+>$`),
	Varying: regexp.MustCompile(`^RBM_[A-Z]`),
	Pager:   regexp.MustCompile(`^-+ More -+$`),
	Error: regexp.MustCompile(`^(% ?(Unrecognized command|Incomplete command|Ambiguous command|Wrong parameter|Too many parameters)|` +
		`Permission denied\.)`),
	Setup:     []string{"screen-length disable"},
	Enable:    "super",
	Decline:   regexp.MustCompile(`(?i)change (it|now|(the|your) password).*\[Y/N\] ?:?$`),
	ClearLine: platform.CtrlX,
}
