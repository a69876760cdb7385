package device

import (
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/inventory"
)

// MayReach refuses a caller whose key doesn't cover all of some devices.
func MayReach(caller identity.Caller, devices []*inventory.Device) error {
	for _, d := range devices {
		if !d.Within(caller.ExecLimit) {
			return notPermitted(caller, d.Name)
		}
	}
	return nil
}

func notPermitted(caller identity.Caller, ref string) error {
	return fault.Denied("device_not_permitted", "This key may run commands only on %s, and %s is not among them.", caller.ExecLimit, ref).
		Hint("Ask an admin for a key with a wider selector.")
}
