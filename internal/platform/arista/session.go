package arista

import "netx/internal/platform"

var eosSession = platform.LikeIOS(`^[^\s#>()\[\]<@:~$%]+(\((s\d|standby|vrf:[^\s()]+)\))*[>#]$`)
