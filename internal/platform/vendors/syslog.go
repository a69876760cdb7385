package vendors

import (
	"netx/internal/platform"
	"netx/internal/platform/arista"
	"netx/internal/platform/cisco"
	"netx/internal/platform/frr"
	"netx/internal/platform/h3c"
	"netx/internal/platform/huawei"
	"netx/internal/platform/juniper"
	"netx/internal/platform/nokia"
	"netx/internal/platform/zte"
)

// Syslog is how each platform words its log messages.
var Syslog = map[*platform.Platform]*platform.Syslog{
	cisco.IOS: cisco.Syslog, cisco.XE: cisco.Syslog, cisco.XR: cisco.Syslog, cisco.NXOS: cisco.Syslog,
	arista.EOS: arista.Syslog, juniper.Junos: juniper.Syslog, huawei.VRP: huawei.Syslog, h3c.Comware: h3c.Syslog,
	zte.ZXROS: zte.Syslog, nokia.SROS: nokia.Syslog, frr.FRR: frr.Syslog,
}
