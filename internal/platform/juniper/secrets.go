package juniper

import "netx/internal/platform"

var junosSecrets = platform.Secrets{}
