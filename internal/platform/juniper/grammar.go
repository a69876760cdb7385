package juniper

import "netx/internal/platform"

var junosGrammar = platform.Grammar{Verb: "show"}
