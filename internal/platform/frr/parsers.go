package frr

import (
	_ "embed"
	"regexp"

	"netx/internal/parse"
)

//go:embed frr.rules
var frrText string

var frrParsers = &parse.Set{
	Rules: frrText, Error: frrSession.Error,
	ConfigCommand: "show running-config",
	ConfigEnd:     regexp.MustCompile(`^end$`),
	Volatile:      regexp.MustCompile(`^(Building configuration|Current configuration:)`),
}
