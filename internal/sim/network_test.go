package sim

import (
	"strings"
	"testing"
)

func TestTrafficGoesRoundTheFault(t *testing.T) {
	const want = "O    10.255.0.3/32 [110/20] via 10.0.1.2," // from core-1 to agg-1, by core-2
	if routes := Demo()[0].Outputs["show route"]; !strings.Contains(routes, want) {
		t.Errorf("no %q in:\n%s", want, routes)
	}
}

func TestAbbreviationsAndPipes(t *testing.T) {
	r := &Running{outputs: map[string]string{"show ip route": "a\nb\n", "show ip rip": "rip\n", "show ip route 10.0.0.10": "ten\n"}}
	for line, want := range map[string]string{
		"sh ip ro": "a\nb\n", "sh ip ro | include b": "b\n", "sh ip ro 10.0.0.10": "ten\n",
		"sh ip r": "", "sh ip ro 10.0.0.1": "", "sh ip ro | save x": "",
	} {
		if _, text, ok := r.lookUp(line); text != want || ok != (want != "") {
			t.Errorf("%q gives %q, %v", line, text, ok)
		}
	}
}
