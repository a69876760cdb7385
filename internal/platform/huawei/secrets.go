package huawei

import "netx/internal/platform"

var vrpSecrets = platform.Secrets{}
