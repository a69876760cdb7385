// Package vendors lists every platform that netx knows.
package vendors

import (
	"slices"
	"strings"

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

// All is every platform, in the order that the docs list them.
var All = []*platform.Platform{
	cisco.IOS, cisco.XE, cisco.XR, cisco.NXOS, arista.EOS, juniper.Junos,
	huawei.VRP, h3c.Comware, zte.ZXROS, nokia.SROS, frr.FRR,
}

// ByID finds a platform by its id or an alias, whatever the case and separators. It is nil if there is none.
func ByID(name string) *platform.Platform { return byName[fold(name)] }

// IDs lists the platforms' ids.
func IDs() []string {
	ids := make([]string, len(All))
	for i, p := range All {
		ids[i] = p.ID
	}
	return ids
}

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

var byName = func() map[string]*platform.Platform {
	m := map[string]*platform.Platform{}
	for _, p := range All {
		for _, name := range slices.Concat([]string{p.ID}, p.Aliases) {
			m[fold(name)] = p
		}
	}
	return m
}()
