package arista

import "netx/internal/platform"

var eosSecrets = platform.Secrets{}
