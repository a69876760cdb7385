package h3c

import "netx/internal/platform"

var comwareSession = platform.Session{}
