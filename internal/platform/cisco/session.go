package cisco

import (
	"regexp"

	"netx/internal/platform"
)

var iosSession = platform.Session{
	Prompt:    regexp.MustCompile(`^[^\s#>()\[\]<@:~$%]+(\((standby|boot|recovery-mode)\))?[>#]$`),
	Pager:     platform.IOSPager,
	Error:     platform.IOSError,
	Setup:     []string{"terminal length 0", "terminal width 511"},
	Enable:    "enable",
	Enabled:   "#",
	ClearLine: platform.CtrlU,
}

var xeSession = iosSession

var xrSession = platform.Session{
	Prompt:    regexp.MustCompile(`^D?RP/\d+/[\w/]+:[^\s#>()]+#$`),
	Pager:     platform.IOSPager,
	Error:     platform.IOSError,
	Setup:     []string{"terminal length 0", "terminal width 511"},
	ClearLine: platform.CtrlU,
}

var nxosSession = platform.Session{
	Prompt:    regexp.MustCompile(`^[^\s#>()\[\]<@:~$]+(\((standby|maint-mode)\))?[>#]$`),
	Pager:     platform.IOSPager,
	Error:     platform.IOSError,
	Setup:     []string{"terminal length 0", "terminal width 511"},
	Enable:    "enable",
	Enabled:   "#",
	ClearLine: platform.CtrlU,
}
