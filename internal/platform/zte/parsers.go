package zte

import (
	_ "embed"
	"regexp"

	"netx/internal/parse"
)

//go:embed zxros.rules
var zxrosText string

var zxrosParsers = &parse.Set{
	Rules: zxrosText, Error: zxrosSession.Error,
	Ports:         "smartgroup loopback vlan",
	ConfigCommand: "show running-config",
	Volatile:      regexp.MustCompile(`^(Building configuration|!? ?(Last configuration|[Tt]imestamp))`),
}
