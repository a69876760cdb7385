package nokia

import (
	_ "embed"

	"netx/internal/parse"
)

//go:embed sros.rules
var srosText string

var srosParsers = &parse.Set{
	Rules: srosText, Error: srosSession.Error,
}
