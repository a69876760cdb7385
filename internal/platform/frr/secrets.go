package frr

import "netx/internal/platform"

var frrSecrets = platform.Secrets{}
