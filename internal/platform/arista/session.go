package arista

import (
	"regexp"

	"netx/internal/platform"
)

var eosSession = platform.Session{
	Prompt:    regexp.MustCompile(`^[^\s#>()\[\]<@:~$%]+(\((s\d|standby|vrf:[^\s()]+)\))*[>#]$`),
	Pager:     platform.IOSPager,
	Error:     platform.IOSError,
	Setup:     []string{"terminal length 0", "terminal width 511"},
	Enable:    "enable",
	Enabled:   "#",
	ClearLine: platform.CtrlU,
}
