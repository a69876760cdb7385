package app

import (
	"context"
	"fmt"

	"netx/internal/cutover"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/sim"
	"netx/internal/workspace"
	"netx/tools/bizmonitor"
)

func (a *App) openCutover(context.Context) error {
	a.Cutovers = cutover.New(a.DB, a.Inventory, a.State, a.Log)
	a.onClose(func(ctx context.Context) error {
		defer context.AfterFunc(ctx, func() { a.Devices.Close(ctx) })()
		a.Cutovers.Wait()
		return nil
	})
	a.Catalog.Add(bizmonitor.Group{Store: a.Cutovers, Inventory: a.Inventory}.Tools()...)
	a.Schedule.Lead("cutover sampling", a.Cutovers.KeepSampling)
	return nil
}

func (a *App) resolveCutover(ctx context.Context, ref string) (workspace.Target, error) {
	b, err := a.Cutovers.Board(ctx, ref, "")
	if err != nil {
		return workspace.Target{}, err
	}
	return workspace.Target{ID: b.Cutover.ID, Label: fmt.Sprintf("%s: %s", b.Cutover.Name, b.Decision().Title())}, nil
}

// serveCutover gives the demo a finished cutover that lost a prefix. Its old router has since left the inventory.
func (a *App) serveCutover(ctx context.Context, s *Serving) error {
	if s.Demo == nil || !s.Demo.First {
		return nil
	}
	move := sim.DemoReplacement()
	var networks []string
	for i := range 24 {
		networks = append(networks, fmt.Sprintf("198.18.%d.0", i))
	}
	move.Before.Announce("acc-1", networks...)
	move.After.Announce("acc-1", networks[:len(networks)-1]...)

	fresh, _, err := a.Inventory.Get(ctx, move.New.Name)
	if err != nil {
		return err
	}
	old := &inventory.Device{ID: "retired", Name: move.Old.Name, Host: "192.0.2.31", PlatformID: move.Old.Platform}
	c, err := a.Cutovers.Create(ctx, "replace-agg-1", "netx", []*inventory.Device{old}, []*inventory.Device{fresh},
		cutover.Settings{Note: new("Replace the Cisco aggregation router in the north with a Huawei."), PortMap: []byte(move.PortMap())})
	if err != nil {
		return err
	}
	for _, phase := range []cutover.Phase{cutover.Before, cutover.After} {
		capture := cutover.Capture{Phase: phase}
		for _, d := range []*inventory.Device{old, fresh} {
			log := move.Router(d.Name, phase == cutover.After).Log(append(d.Platform().Parsers.Commands(parse.Tables...), d.Platform().Parsers.ConfigCommand)...)
			capture.Logs = append(capture.Logs, cutover.Log{Device: d.Name, Read: func() ([]byte, error) { return []byte(log), nil }})
		}
		if _, err := a.Cutovers.Capture(ctx, c.ID, capture); err != nil {
			return err
		}
	}
	return a.Cutovers.Finish(ctx, c.ID, true)
}
