package juniper

import "netx/internal/platform"

var junosSession = platform.Session{}
