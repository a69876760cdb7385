// Package admin declares the operations that set netx up. MCP doesn't offer them; they are in the catalog
// so that the command line is authorised and audited by the same pipeline as everything else.
package admin

import (
	"slices"

	"netx/internal/audit"
	"netx/internal/device"
	"netx/internal/identity"
	"netx/internal/inventory"
	"netx/internal/oauth"
	"netx/tools"
)

// Group is what the operations work with.
type Group struct {
	Identity  *identity.Service
	OAuth     *oauth.Store
	Audit     *audit.Log
	Inventory *inventory.Store
	Devices   *device.Service
	Catalog   *tools.Catalog
}

// Tools declares the operations.
func (g Group) Tools() []*tools.Tool {
	return slices.Concat(g.deviceTools(), g.profileTools(), g.userTools(), g.keyTools(), g.appTools(), []*tools.Tool{g.listAudit()})
}

// List is a whole list.
type List[T any] struct {
	Items []T `json:"items"`
}

func list[T any](items []T, err error) (List[T], error) { return List[T]{items}, err }

type none struct{}
