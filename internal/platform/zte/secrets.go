package zte

import "netx/internal/platform"

var zxrosSecrets = platform.Secrets{}
