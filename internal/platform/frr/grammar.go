package frr

import "netx/internal/platform"

var frrGrammar = platform.Grammar{Verb: "show"}
