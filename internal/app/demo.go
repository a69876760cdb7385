package app

import (
	"bytes"
	"context"
	"encoding/csv"
	"strconv"

	"netx/internal/sim"
)

// Demo is the simulated network of `serve --demo`. Its routers are in the inventory before any feature is served.
type Demo struct {
	Routers map[string]*sim.Running // by name
	// First is whether the demo's database is new. What a user adds to the demo outlives a restart.
	First bool
}

func (a *App) serveDemo(ctx context.Context, s *Serving) error {
	if !a.Config.Demo {
		return nil
	}
	fleet, err := a.Inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	s.Demo = &Demo{Routers: map[string]*sim.Running{}, First: len(fleet.Devices) == 0}
	rows := [][]string{{"name", "host", "port", "platform", "username", "password", "area", "role"}}
	for _, r := range sim.Demo() {
		running, err := sim.Start(r)
		if err != nil {
			return err
		}
		a.onClose(func(context.Context) error { running.Close(); return nil })
		s.Demo.Routers[r.Name] = running
		rows = append(rows, []string{r.Name, running.Host, strconv.Itoa(running.Port), r.Platform, r.Username, r.Password, r.Area, r.Role})
	}
	// The routers have new keys at each start, and one may get a port that another had.
	if _, err := a.DB.Exec(ctx, `DELETE FROM host_keys WHERE route LIKE '127.0.0.1:%'`); err != nil {
		return err
	}
	var file bytes.Buffer
	if err := csv.NewWriter(&file).WriteAll(rows); err != nil {
		return err
	}
	_, err = a.Inventory.Import(ctx, file.Bytes(), "", nil)
	return err
}
