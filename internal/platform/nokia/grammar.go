package nokia

import "netx/internal/platform"

var srosGrammar = platform.Grammar{Verb: "show"}
