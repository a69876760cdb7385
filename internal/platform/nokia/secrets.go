package nokia

import "netx/internal/platform"

var srosSecrets = platform.Secrets{}
