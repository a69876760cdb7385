package h3c

import "netx/internal/platform"

var comwareSecrets = platform.Secrets{}
