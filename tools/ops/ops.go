// Package ops declares the ops group: devices, and read-only commands on them.
package ops

import (
	"netx/internal/device"
	"netx/internal/inventory"
	"netx/tools"
)

// Group is what the group's tools work with.
type Group struct {
	Inventory *inventory.Store
	Devices   *device.Service
}

// Tools declares the group's tools.
func (g Group) Tools() []*tools.Tool {
	return []*tools.Tool{g.listManagedNe(), g.getManagedNe(), g.listCliTargets(), g.execManagedNe(), g.getNeExecJob()}
}
