package huawei

import (
	"regexp"

	"netx/internal/platform"
)

var vrpSession = platform.Session{
	Prompt:    regexp.MustCompile(`^(HRP_[A-Z])?<[^<>#]+>$`),
	Varying:   regexp.MustCompile(`^HRP_[A-Z]`),
	Pager:     regexp.MustCompile(`^-+ More -+$`),
	Error:     regexp.MustCompile(`^(Error|错误) ?(:|：)`),
	Setup:     []string{"screen-length 0 temporary"},
	Enable:    "super",
	Decline:   regexp.MustCompile(`(?i)(change now|change (the|your) password|please choose).*\[Y/N\] ?:?$`),
	ClearLine: platform.CtrlX,
}
