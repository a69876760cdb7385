package sim

import (
	"regexp"
	"strings"
	"testing"
)

func TestDemoOutputsAgreeWithTheModel(t *testing.T) {
	routers, nodes := Demo(), demoNetwork()
	if len(routers) != len(dialects) {
		t.Fatalf("%d routers for %d platforms", len(routers), len(dialects))
	}
	for i, r := range routers {
		neighbours := 0
		for cmd, text := range r.Outputs {
			if strings.TrimSpace(text) == "" || strings.Contains(text, "%!") {
				t.Errorf("%s, %s:\n%s", r.Name, cmd, text)
			}
			if !strings.Contains(cmd, "ospf") {
				continue
			}
			neighbours++
			for _, p := range nodes[i].Ports {
				if listed := regexp.MustCompile(p.Far.Node.Loopback() + `\b`).MatchString(text); listed != p.Up {
					t.Errorf("%s, %s: %s listed %v, link up %v", r.Name, cmd, p.Far.Node.Name, listed, p.Up)
				}
			}
		}
		if neighbours == 0 || len(nodes[i].BGP) != len(nodes)-1 {
			t.Errorf("%s has %d OSPF commands and %d BGP routes", r.Name, neighbours, len(nodes[i].BGP))
		}
	}
}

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
