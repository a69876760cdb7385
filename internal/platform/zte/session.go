package zte

import "netx/internal/platform"

var zxrosSession = platform.Session{}
