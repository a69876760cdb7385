package bench

import (
	"testing"

	"netx/internal/netxtest"
)

func TestMain(m *testing.M) { netxtest.Main(m) }
