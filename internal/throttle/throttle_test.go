package throttle_test

import (
	"testing"
	"testing/synctest"
	"time"

	"netx/internal/fault"
	"netx/internal/throttle"
)

func TestALoopingCallerIsHeldBackAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := throttle.New(throttle.Limits{PerSecond: 20, AtOnce: 2})
		expect := func(caller string, router bool, want int) {
			t.Helper()
			admitted := 0
			for range 1000 {
				if done, err := limit.Admit(caller, router); err == nil {
					admitted++
					done()
				}
			}
			if admitted != want {
				t.Errorf("%s got %d calls in, want %d", caller, admitted, want)
			}
		}
		expect("loop", true, 60)
		expect("loop", false, 540)
		expect("other", false, 600)
		time.Sleep(time.Second)
		expect("loop", true, 2)

		done, _ := limit.Admit("slow", false)
		_, _ = limit.Admit("slow", false)
		time.Sleep(time.Hour)
		if _, err := limit.Admit("slow", false); !fault.Is(err, "too_many_calls") {
			t.Errorf("a third call at once gave %v", err)
		}
		done()
		expect("slow", false, 600)
		limit = throttle.New(throttle.Limits{})
		expect("benchmark", true, 1000)
	})
}
