package juniper

import (
	_ "embed"
	"regexp"

	"netx/internal/parse"
)

//go:embed junos.rules
var junosText string

var junosParsers = &parse.Set{
	Rules: junosText, Error: junosSession.Error,
	ConfigCommand: "show configuration | display set",
	Volatile:      regexp.MustCompile(`^(## Last (commit|changed):|\{\w+(:\d+)?\}$)`),
}
