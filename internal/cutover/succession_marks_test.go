package cutover

import "testing"

func TestAHostIsKnownWithMoreOrLessOfItsDomain(t *testing.T) {
	m := marks{}
	m.addHost("pe2.lon", place{})
	m.addHost("192.0.2.1", place{})
	for heard, want := range map[string]bool{
		"PE2.lon": true, "pe2": true, "pe2.lon.example.net": true, "pe2(FOX123)": true, "192.0.2.1": true,
		"pe2.par": false, "pe2.par.example.net": false, "pe": false, "192.0.2": false, "": false,
	} {
		if got := m.hosts(heard) != nil; got != want {
			t.Errorf("%q: got %t", heard, got)
		}
	}
}
