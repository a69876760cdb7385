package linkfile

import (
	"fmt"
	"strings"
	"testing"

	"netx/internal/fault"
)

const graphML = `<?xml version="1.0"?>
<graphml><key id="d0" for="node" attr.name="label"/><key id="d1" for="edge" attr.name="status"/>
<graph><node id="1"><data key="d0">Oslo</data></node><node id="2"><data key="d0">Hub</data></node><node id="3"><data key="d0">Hub</data></node>
<edge source="1" target="2" sourceport="e1"/><edge source="1" target="3"><data key="d1">down</data></edge></graph></graphml>`

func TestFilesReadAsTheirCables(t *testing.T) {
	const header = "a_device,a_port,b_device,b_port,status\n"
	for name, c := range map[string]struct{ file, want string }{
		"seen from both ends":    {header + "r1,Gi0/1,r2,Gi0/2,\nR2,GigabitEthernet0/2,r1,GE0/1,Admin-Down\n", "r1:Gi0/1-r2:Gi0/2!"},
		"parallel":               {header + "r1,e1,r2,e1,\nr1,e2,r2,e2,\nr1,e2,r2,e2,\nr1,e3,r1,e4,\n", "r1:e1-r2:e1 r1:e2-r2:e2"},
		"parallel without ports": {"from,to\nr1,r2\nr1,r2\nr2,r1\nr2,r1\n", "r1:-r2: r1:-r2:"},
		"only the near port":     {header + "r1,e1,r2,,\nr2,e7,r1,,\n", "r1:e1-r2:"},
		"Chinese":                {"本端设备;本端端口;对端设备;对端端口\r\n北京;e1;上海;e2\r\n", "北京:e1-上海:e2"},
		"GraphML":                {graphML, "Oslo:e1-Hub#2: Oslo:-Hub#3:!"},
	} {
		f, err := Read([]byte(c.file), "")
		if err != nil {
			t.Fatal(name, err)
		}
		var got []string
		for _, l := range f.Cables() {
			got = append(got, fmt.Sprintf("%s:%s-%s:%s%s", l.ADevice, l.APort, l.BDevice, l.BPort, map[bool]string{true: "!"}[l.Missing]))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	for file, want := range map[string]string{
		"a_device,b_device\nr1,\n":                              "b_device",
		strings.Replace(graphML, `target="3"`, `target="9"`, 1): `Line 4: the edge ends at "9"`,
		"from,to,status\nr1,r2,planned\n":                       `"planned" doesn't say`,
		graphML[:200]:                                           "GraphML",
		"<html/>":                                               "<html>",
	} {
		if _, err := Read([]byte(file), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", file, err, want)
		}
	}
	for _, rows := range []string{"r1,NaN,0", "r1,,0", "r1,1,2\nR1,3,4"} {
		if _, err := ReadPositions([]byte("device,x,y\n"+rows), ""); !fault.Is(err, "invalid_row") {
			t.Errorf("%q: got %v", rows, err)
		}
	}
}

func FuzzGraphML(f *testing.F) {
	f.Add(graphML)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read([]byte(text), "")
		if err != nil {
			if fault.From(err).Code == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		for _, l := range file.Cables() {
			if !file.Names(l.ADevice) || !file.Names(l.BDevice) {
				t.Fatalf("%+v ends at no device", l)
			}
		}
	})
}

func TestAccentsComposedOrNotNameOneDevice(t *testing.T) {
	f, err := Read([]byte("a_device,b_device\nZ\u00fcrich,a\nzu\u0308rich,b\n"), "")
	if err != nil || len(f.Devices) != 3 || f.Links[1].ADevice != "Z\u00fcrich" {
		t.Errorf("got %+v, %v", f, err)
	}
}
