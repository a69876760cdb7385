package bench

import (
	"testing"

	"netx/internal/netxtest"
)

func TestMain(m *testing.M) { netxtest.Main(m) }

// unlimited lifts the limits on one caller, since a benchmark is a caller in a loop.
var unlimited = []string{"NETX_RATE_LIMIT=0"}
