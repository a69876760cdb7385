package cisco

import "netx/internal/platform"

var iosGrammar = platform.Grammar{Verb: "show"}

var xeGrammar = platform.Grammar{Verb: "show"}

var xrGrammar = platform.Grammar{Verb: "show"}

var nxosGrammar = platform.Grammar{Verb: "show"}
