package cisco

import (
	"regexp"

	"netx/internal/platform"
)

var iosSession = platform.LikeIOS(`^[^\s#>()\[\]<@:~$%]+(\((standby|boot|recovery-mode)\))?[>#]$`)

var xeSession = iosSession

var xrSession = platform.Session{
	Prompt:    regexp.MustCompile(`^D?RP/\d+/[\w/]+:[^\s#>()]+#$`),
	Pager:     platform.IOSPager,
	Error:     platform.IOSError,
	Setup:     []string{"terminal length 0", "terminal width 511"},
	ClearLine: platform.CtrlU,
}

var nxosSession = platform.LikeIOS(`^[^\s#>()\[\]<@:~$]+(\((standby|maint-mode)\))?[>#]$`)
