package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how much garbage a small heap may gather between collections. With Go's default, a
// process whose live heap is a few megabytes spends a quarter of its time collecting.
const headroom = 32 << 20

// keepHeadroom sets the collector's pace after each collection, so that a large heap keeps the default.
func keepHeadroom() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*headroom/max(live[0].Value.Uint64(), 1), 100), 400)))
	runtime.AddCleanup(new([64]byte), func(struct{}) { keepHeadroom() }, struct{}{})
}
