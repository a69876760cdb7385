// Package property runs property tests from a fixed seed, so that a commit passes or fails alike everywhere.
// RAPID_SEED=N and RAPID_CHECKS=N in the environment explore further.
package property

import (
	"flag"
	"sync"

	"pgregory.net/rapid"
)

var seed = sync.OnceValue(func() error {
	if f := flag.Lookup("rapid.seed"); f.Value.String() == "0" {
		return f.Value.Set("1")
	}
	return nil
})

// Check is rapid.Check, with the seed fixed unless one was given.
func Check(t rapid.TB, holds func(*rapid.T)) {
	t.Helper()
	if err := seed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, holds)
}
