package state

import (
	"context"
	"math"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Feed is the source of the alarms that a collection raises.
const Feed = alarm.CollectionFeed

// Correct makes each collection put the alarms right. Only a table that was just read raises or clears anything.
func (s *Store) Correct(alarms *alarm.Store) {
	s.OnCollected(func(ctx context.Context, collected []Collected) error {
		live := slices.DeleteFunc(slices.Clone(collected), func(c Collected) bool { return c.Saved })
		for part := range slices.Chunk(live, 512) {
			snapshots, err := s.findings(ctx, alarms, part)
			if err == nil {
				_, err = alarms.Reconcile(ctx, Feed, snapshots...)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// A review is one device's collection, as alarms.
type review struct {
	Collected
	current []alarm.Kind // of the alarms that it has; there is nothing to clear of any other kind
	reports []alarm.Report
	whole   []alarm.Kind // of which the reports are all that is wrong
}

func (r *review) add(report alarm.Report, healthy bool) {
	if report.DeviceID, report.Action = r.Device.ID, alarm.Raise; healthy {
		report.Action = alarm.Clear
	}
	if !healthy || slices.Contains(r.current, report.Kind) {
		r.reports = append(r.reports, report)
	}
}

func (r *review) empty(t *parse.Table) bool {
	return slices.ContainsFunc(r.Tables, func(s Status) bool { return s.Table == t && s.Count == 0 })
}

// neighborTables is where neighbours are. A configured one keeps its row while it is down, so one that is gone was
// removed; but when all are gone, the protocol may have died. A discovered one that goes down loses its row.
var neighborTables = []struct {
	table      *parse.Table
	kind       alarm.Kind
	discovered bool
}{
	{parse.BGPNeighbors, alarm.BGP, false}, {parse.BFDSessions, alarm.BFD, false}, {parse.Pseudowires, alarm.Other, false},
	{parse.OSPFNeighbors, alarm.OSPF, true}, {parse.ISISNeighbors, alarm.ISIS, true}, {parse.LDPNeighbors, alarm.LDP, true},
}

// neighbor describes a row of neighborTables as an alarm, less its cause, and gives the row's state.
func neighbor(row parse.Row) (r alarm.Report, name, state string) {
	switch n := row.(type) {
	case *parse.BGPNeighbor:
		r, name, state = alarm.Report{Kind: alarm.BGP, Peer: n.Neighbor, VRF: n.VRF}, "BGP neighbour "+n.Neighbor, n.State
		if n.VRF != parse.DefaultVRF {
			name += " in VRF " + n.VRF
		}
	case *parse.OSPFNeighbor:
		r, name, state = alarm.Report{Kind: alarm.OSPF, Peer: n.NeighborID, PeerAliases: []string{n.Address}, Port: n.Interface}, "OSPF neighbour "+n.NeighborID, n.State
	case *parse.ISISNeighbor:
		r, name, state = alarm.Report{Kind: alarm.ISIS, Peer: n.SystemID, PeerAliases: []string{n.Address}, Port: n.Interface}, "IS-IS neighbour "+n.SystemID, n.State
	case *parse.LDPNeighbor:
		r, name, state = alarm.Report{Kind: alarm.LDP, Peer: n.Neighbor}, "LDP neighbour "+n.Neighbor, n.State
	case *parse.BFDSession:
		r, name, state = alarm.Report{Kind: alarm.BFD, Peer: n.Neighbor, Port: n.Interface}, "BFD neighbour "+n.Neighbor, n.State
	case *parse.Pseudowire:
		name, state = "Pseudowire "+n.VCID.String()+" to "+n.Neighbor, n.State
		r = alarm.Report{Kind: alarm.Other, Object: name}
	}
	if r.Severity, r.EventType = alarm.Major, "neighbor_down"; r.Port != "" {
		name += " on " + r.Port
	}
	return r, name, state
}

var workingStates = []string{parse.Established, parse.Full, parse.TwoWay, parse.Up, "standby"}

func (s *Store) findings(ctx context.Context, alarms *alarm.Store, collected []Collected) ([]alarm.Snapshot, error) {
	reviews, ids := map[string]*review{}, make([]string, len(collected))
	for i, c := range collected {
		reviews[c.Device.ID], ids[i] = &review{Collected: c}, c.Device.ID
	}
	current, _, err := alarms.Current(ctx, alarm.Scope{DeviceIDs: ids, Limit: math.MaxInt32})
	if err != nil {
		return nil, err
	}
	for _, a := range current {
		if r := reviews[a.DeviceID]; r != nil && !slices.Contains(r.current, a.Kind) {
			r.current = append(r.current, a.Kind)
		}
	}
	// read gives fn the rows of each device that has just shown a table and is wanted.
	read := func(t *parse.Table, previous bool, wanted func(*review) bool, fn func(*review, []parse.Row)) {
		var devices []*inventory.Device
		for _, r := range reviews {
			if r.Got(t) && (wanted == nil || wanted(r)) {
				devices = append(devices, r.Device)
			}
		}
		if err == nil {
			err = s.Each(ctx, t, Query{Devices: devices, Previous: previous}, func(reading Reading[parse.Row]) error {
				fn(reviews[reading.Device.ID], reading.Rows)
				return nil
			})
		}
	}
	read(parse.Interfaces, false, func(r *review) bool { return slices.Contains(r.current, alarm.Link) }, (*review).ports)
	for _, n := range neighborTables {
		before := map[*review][]parse.Row{}
		read(n.table, true, func(r *review) bool { return (n.discovered || r.empty(n.table)) && slices.Contains(r.Changed, n.table) },
			func(r *review, rows []parse.Row) { before[r] = rows })
		read(n.table, false, nil, func(r *review, rows []parse.Row) {
			if r.neighbors(before[r], rows); !n.discovered && len(rows) > 0 && slices.Contains(r.current, n.kind) {
				r.whole = append(r.whole, n.kind)
			}
		})
	}
	var snapshots []alarm.Snapshot
	for _, id := range ids {
		r := reviews[id]
		if r.login(); r.reports != nil || r.whole != nil {
			snapshots = append(snapshots, alarm.Snapshot{At: r.Began, Reports: r.reports, DeviceID: id, Kinds: r.whole, Partial: r.whole == nil})
		}
	}
	return snapshots, err
}

// login tells a device that doesn't answer from one that netx can't get into, which may be carrying traffic well.
func (r *review) login() {
	unreachable := alarm.Report{Kind: alarm.Unreachable, Severity: alarm.Critical, EventType: "device_unreachable"}
	blind := alarm.Report{Kind: alarm.Other, Severity: alarm.Minor, EventType: "login_failed", Object: "netx's login"}
	switch f := r.Failure; {
	case f == nil && r.Any():
		r.add(unreachable, true)
		r.add(blind, true)
	case f == nil:
	case strings.HasPrefix(f.Code, "connect_"):
		unreachable.Cause, unreachable.Code = f.Cause.In(i18n.English), f.Code
		r.add(unreachable, false)
	default:
		blind.Cause, blind.Code = f.Cause.In(i18n.English), f.Code
		if r.add(blind, false); f.Code == "auth_failed" {
			r.add(unreachable, true)
		}
	}
}

// ports only clears: most ports that are down are spare.
func (r *review) ports(rows []parse.Row) {
	for _, port := range parse.As[*parse.Interface](rows) {
		if port.Oper == parse.Up && port.Protocol != parse.Down {
			r.add(alarm.Report{Kind: alarm.Link, Port: port.Name}, true)
		}
	}
}

func (r *review) neighbors(before, now []parse.Row) {
	// A BGP session has a row for each address family, and is up if any is.
	working, present := map[string]bool{}, map[string]bool{}
	for _, row := range now {
		_, name, state := neighbor(row)
		present[name], working[name] = true, working[name] || slices.Contains(workingStates, state)
	}
	for _, row := range now {
		report, name, state := neighbor(row)
		// A session that was shut on purpose is neither raised nor called healthy.
		if report.Cause = name + " is " + state; working[name] || state != parse.Shutdown && state != "" {
			r.add(report, working[name])
		}
	}
	for _, row := range before {
		if report, name, state := neighbor(row); !present[name] && state != parse.Shutdown {
			report.Cause = name + " is gone"
			r.add(report, false)
		}
	}
}
