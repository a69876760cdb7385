package cisco

import "netx/internal/platform"

var iosSecrets = platform.Secrets{}

var xeSecrets = platform.Secrets{}

var xrSecrets = platform.Secrets{}

var nxosSecrets = platform.Secrets{}
