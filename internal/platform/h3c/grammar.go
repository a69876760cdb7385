package h3c

import "netx/internal/platform"

var comwareGrammar = platform.Grammar{Verb: "display"}
