package nokia

import "netx/internal/platform"

var srosSession = platform.Session{}
