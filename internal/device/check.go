package device

import (
	"context"
	"time"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/identity"
	"netx/internal/inventory"
	"netx/internal/terminal"
)

// Check is the outcome of a trial login.
type Check struct {
	Device  *inventory.Device
	Prompt  string
	Took    time.Duration
	Failure *fault.Error
}

// Test logs in afresh to the devices that a selector chooses, runs nothing, and records who was reached.
func (s *Service) Test(ctx context.Context, caller identity.Caller, selectorText string) ([]Check, error) {
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	devices, err := Reachable(fleet, caller, selectorText)
	if err != nil {
		return nil, err
	}
	checks, contacts := make([]Check, len(devices)), make([]inventory.Contact, len(devices))
	each(ctx, len(devices), s.Limits.Concurrency, func(i int) {
		c, start := Check{Device: devices[i]}, time.Now()
		_, err := s.converse(ctx, c.Device, func(t terminal.Target) (_ []terminal.Output, err error) {
			c.Prompt, err = s.pool.Test(ctx, t, len(devices) == 1) // across a fleet, a wrong password would lock the account
			return nil, err
		})
		if c.Took = time.Since(start); err != nil {
			c.Failure = s.explain(ctx, c.Device, err)
		}
		checks[i] = c
		if ctx.Err() == nil {
			contacts[i] = inventory.Contact{DeviceID: c.Device.ID, At: db.Now(), Failure: db.JSON[*fault.Error]{V: c.Failure}}
		}
	})
	s.recordContacts(contacts)
	return checks, ctx.Err()
}
