package checks

import (
	"testing"

	"netx/internal/db/dbtest"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
)

func TestARejectedCommandIsAnAbsentFeatureOnlyToAnAccountThatReadsTheConfiguration(t *testing.T) {
	b := newBench(t, dbtest.Open(t, t.TempDir(), ""))
	b.add("r1", "cisco_ios", "north")
	d, table, log := b.device("r1"), []*parse.Table{parse.OSPFNeighbors}, ""
	for _, command := range state.Commands(d.Platform(), table[0]) {
		log += "r1#" + command + "\n% Invalid input detected at '^' marker.\n"
	}
	_, err := b.state.Ingest(t.Context(), state.Saved{Device: d, Log: []byte(log + "r1#"), At: b.now, Tables: table})
	must(t, err)
	gap := func() error {
		devices := []*inventory.Device{d}
		n := b.newNetwork(t.Context(), func(err error) { t.Error(err) }, devices, b.now)
		return n.read(table, devices, n.batches[0].routers)[0][0].gap
	}
	want[error](t, "with no configuration", gap(), NotCollected)
	b.configure("r1", "hostname r1\nend\n")
	want(t, "with one", gap(), nil)
}
