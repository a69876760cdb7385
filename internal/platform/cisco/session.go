package cisco

import "netx/internal/platform"

var iosSession = platform.Session{}

var xeSession = platform.Session{}

var xrSession = platform.Session{}

var nxosSession = platform.Session{}
