package frr

import (
	"regexp"

	"netx/internal/platform"
)

// vtysh pages through the host's more or less.
var frrSession = platform.Session{
	Prompt:   regexp.MustCompile(`^[^\s#>()\[\]<@:~$%]+[>#]$`),
	Pager:    regexp.MustCompile(`^(:|--More--(\(\d+%\))?)$`),
	PagerEnd: regexp.MustCompile(`^\(END\)$`),
	Error: regexp.MustCompile(`^(% ?(\[\w+\] )?(Unknown command|Command incomplete|Ambiguous command|There is no matched command|` +
		`Malformed|Invalid|Can't find|No such)|\w+ is not running$|Exiting: failed to connect)`),
	Setup:     []string{"terminal length 0"},
	Enable:    "enable",
	Enabled:   "#",
	ClearLine: platform.CtrlU,
}
