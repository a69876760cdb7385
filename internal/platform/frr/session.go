package frr

import "netx/internal/platform"

var frrSession = platform.Session{}
