package huawei

import "netx/internal/platform"

var vrpGrammar = platform.Grammar{Verb: "display"}
