package zte

import (
	"regexp"

	"netx/internal/platform"
)

var zxrosSession = platform.Session{
	Prompt:    regexp.MustCompile(`^[^\s#>()\[\]<@:~$%]+[>#]$`),
	Pager:     platform.IOSPager,
	Error:     regexp.MustCompile(`^%Code \d+|` + platform.IOSError.String()),
	Setup:     []string{"terminal length 0"},
	Enable:    "enable",
	Enabled:   "#",
	ClearLine: platform.CtrlU,
}
