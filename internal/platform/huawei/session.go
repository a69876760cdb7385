package huawei

import "netx/internal/platform"

var vrpSession = platform.Session{}
