package insight

import (
	"strings"
	"testing"
	"time"

	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/tools"
)

func TestOldDataComesWithAWarning(t *testing.T) {
	collected := db.Now().Add(-72 * time.Hour)
	var c state.Coverage
	c.Add(state.Status{Device: &inventory.Device{Name: "r1"}, Table: parse.Facts, AttemptedAt: collected, CollectedAt: collected})
	if got := Cover(&tools.Call{}, &c, 0); got.Current != 1 || !strings.Contains(got.Warning, "72 h old") {
		t.Errorf("three days on: %+v", got)
	}
	if got := Cover(&tools.Call{}, &c, collected.Add(59*time.Minute)); got.Warning != "" {
		t.Errorf("as of the hour after: %+v", got)
	}
}
