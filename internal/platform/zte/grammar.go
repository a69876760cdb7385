package zte

import "netx/internal/platform"

var zxrosGrammar = platform.Grammar{Verb: "show"}
