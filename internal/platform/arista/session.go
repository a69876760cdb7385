package arista

import "netx/internal/platform"

var eosSession = platform.Session{}
