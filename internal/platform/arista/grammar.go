package arista

import "netx/internal/platform"

var eosGrammar = platform.Grammar{Verb: "show"}
