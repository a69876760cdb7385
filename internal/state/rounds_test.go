package state

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/inventory"
	"netx/internal/parse"
)

func attempted(t *testing.T, s *Store, table *parse.Table, at db.Time, devices ...*inventory.Device) {
	for _, d := range devices {
		must(t, s.write(t.Context(), [][]*attempt{{{Status: Status{Device: d, Table: table, AttemptedAt: at, Failure: notCollected}}}}, ""))
	}
}

func TestTurnsAreSpreadAndComeOncePerPeriod(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, start := newStore(t, d), db.Now()
		r := &rounds{Timetable: Timetable{Every: 10 * time.Minute}, store: s}
		devices := make([]*inventory.Device, 60)
		for i := range devices {
			devices[i] = &inventory.Device{ID: fmt.Sprint("device ", i), PlatformID: "frr"}
		}
		attempted(t, s, parse.Facts, start, devices...)
		turns := map[*inventory.Device]int{}
		for minute := 1; minute <= 20; minute++ {
			now := start.Add(time.Duration(minute) * time.Minute)
			due, err := r.due(t.Context(), devices, true, now)
			if must(t, err); len(due) > len(devices)/4 {
				t.Errorf("minute %d has %d devices", minute, len(due))
			}
			attempted(t, s, parse.Facts, now, due...)
			for _, d := range due {
				turns[d]++
			}
		}
		for _, d := range devices {
			if turns[d] != 2 {
				t.Errorf("%s had %d turns in two periods", d.ID, turns[d])
			}
		}
	})
}

func TestALoggedChangeIsCollectedOnceItHasSettled(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, alarms, logged := newStore(t, d), alarm.New(d), db.Now().Add(-10*time.Minute)
		r := &rounds{Timetable: Timetable{OnChange: true}, store: s, alarms: alarms}
		devices := []*inventory.Device{addDevice(t, s, "r1"), addDevice(t, s, "r2")}
		change := func(second time.Duration) {
			_, err := alarms.Take(t.Context(), "syslog", []alarm.Report{
				{DeviceID: devices[0].ID, Kind: alarm.Config, At: logged.Add(second * time.Second)}, {DeviceID: devices[1].ID, Kind: alarm.Other, At: logged}})
			must(t, err)
		}
		want := func(second time.Duration, n int) {
			t.Helper()
			now := logged.Add(second * time.Second)
			due, err := r.due(t.Context(), devices, true, now)
			if must(t, err); len(due) != n || n == 1 && due[0] != devices[0] {
				t.Fatalf("second %d: %v are due", second, due)
			}
			attempted(t, s, Config, now, due...)
		}
		change(0)
		want(1, 0)
		want(6, 1)
		change(8)
		want(20, 0) // too soon after the last
		want(40, 1)
		want(200, 0)
	})
}

func TestACollectionClearsOnlyWhatItSawWorking(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, alarms, ctx := newStore(t, d), alarm.New(d), t.Context()
		s.Correct(alarms)
		device, began := addDevice(t, s, "r1"), db.Now().Add(-time.Minute)
		raised := []alarm.Report{
			{Kind: alarm.Link, Port: "Gi0/1"}, {Kind: alarm.OSPF, Peer: "10.0.0.2"}, {Kind: alarm.Unreachable}, // their clears were lost
			{Kind: alarm.Link, Port: "Gi0/2"},                      // still down
			{Kind: alarm.Link, Port: "Gi0/3", At: began + 1},       // newer than the reading
			{Kind: alarm.BGP, Peer: "10.0.0.9"}, {Kind: alarm.Fan}, // not read
		}
		for i := range raised {
			raised[i].Action, raised[i].DeviceID, raised[i].At = alarm.Raise, device.ID, max(raised[i].At, began-1)
		}
		_, err := alarms.Take(ctx, "syslog", raised)
		must(t, err)
		port := func(n, oper string) parse.Row { return &parse.Interface{Name: "GigabitEthernet0/" + n, Oper: oper} }
		attempts := slices.Concat(succeeded(device, parse.Interfaces, began+5, port("1", parse.Up), port("2", parse.Down), port("3", parse.Up))[0],
			succeeded(device, parse.OSPFNeighbors, began+5, &parse.OSPFNeighbor{Interface: "GigabitEthernet0/1", NeighborID: "2.2.2.2", Address: "10.0.0.2", State: parse.Full})[0])
		must(t, s.write(ctx, [][]*attempt{attempts}, ""))
		s.publish(ctx, []Collected{{Device: device, Began: began, At: began + 5, Tables: []Status{attempts[0].Status, attempts[1].Status}}})

		current, _, err := alarms.Current(ctx, alarm.Scope{})
		must(t, err)
		left := map[string]bool{}
		for _, a := range current {
			left[string(a.Kind)+a.Port] = true
		}
		if got := fmt.Sprint(left); got != "map[bgp:true fan:true linkGi0/2:true linkGi0/3:true]" {
			t.Error(got)
		}
	})
}

func FuzzParseFilter(f *testing.F) {
	for _, text := range []string{"oper=down", "mtu >= 1500", "addresses=10.0.0.0/8|::1", "description!~'x'", "interface<>Gi0/1"} {
		f.Add(text)
	}
	row := &parse.Interface{Name: "eth0", Addresses: parse.List{"10.0.0.1/30"}, MTU: parse.IntOf(1500)}
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := ParseFilter(parse.Interfaces, text)
		if err != nil {
			return
		}
		opposite := filter
		opposite.negate = !filter.negate
		passes, undecided := judge([]Filter{filter}, &inventory.Device{}, row)
		if also, _ := judge([]Filter{opposite}, &inventory.Device{}, row); passes == also && !undecided {
			t.Errorf("%q and its opposite agree", text)
		}
	})
}
