package render

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/sfnt"
	"pgregory.net/rapid"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/property"
)

const markup = `<b x="1">&'`

func sample() Map {
	return Map{
		Title: "North " + markup,
		Nodes: []Node{
			{ID: "n1", Name: "core-1", Role: Core, At: xy(0, 0), Alarms: 3, Severity: "Critical"},
			{ID: "n2", Name: "北京-汇聚-01", Role: Aggregation, At: xy(400, 0)},
			{ID: markup, Name: markup + "\x00\u202e", Role: markup, At: xy(400, 300)},
		},
		Links: []Link{{ID: "l1", A: 0, B: 1, Count: 2}, {A: 1, B: 0, Count: 2, Missing: 1}, {ID: "l2", A: 1, B: 2, Inferred: true}, {A: 2, B: 2}},
	}
}

func written(t *testing.T, m Map, o Options) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, m, o); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// parsed lists a document's elements, each as its attributes with its name under "", and its texts.
func parsed(t *testing.T, doc []byte) (elements []map[string]string, texts []string) {
	t.Helper()
	for dec := xml.NewDecoder(bytes.NewReader(doc)); ; {
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return elements, texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := map[string]string{"": token.Name.Local}
			for _, a := range token.Attr {
				e[a.Name.Local] = a.Value
			}
			elements = append(elements, e)
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
}

func TestAnSVGNamesItsPartsAndNeedsNoStyleOrScript(t *testing.T) {
	m := sample()
	m.Lang = i18n.Chinese
	elements, texts := parsed(t, written(t, m, Options{Format: SVG}))
	classes := map[string]string{}
	for _, e := range elements {
		if !slices.Contains([]string{"svg", "title", "g", "rect", "path", "polygon", "text"}, e[""]) || e["style"] != "" {
			t.Errorf("unexpected %v", e)
		}
		classes[e["data-id"]] = e["class"]
	}
	for id, want := range map[string]string{"n1": "node core alarm critical", "n2": "node aggregation", markup: "node unknown", "l1": "link missing", "l2": "link inferred"} {
		if classes[id] != want {
			t.Errorf("%s has the class %q, want %q", id, classes[id], want)
		}
	}
	for _, want := range []string{"北京-汇聚-01", markup, "3/4", "3", "缺失链路"} {
		if !slices.Contains(texts, want) {
			t.Errorf("no text %q in %q", want, texts)
		}
	}
}

func TestADrawIOFileAttachesLinksToNodes(t *testing.T) {
	elements, _ := parsed(t, written(t, sample(), Options{Format: DrawIO}))
	values := map[string]string{}
	var links []string
	for _, e := range elements {
		if values[e["id"]] = e["value"]; strings.Contains(e["style"], "html=1") {
			t.Errorf("%v takes markup", e)
		}
	}
	for _, e := range elements {
		if e["edge"] == "1" {
			links = append(links, values[e["source"]]+"|"+e["value"]+"|"+values[e["target"]])
		}
	}
	if want := []string{"core-1\nAlarms, worst critical: 3|3/4|北京-汇聚-01", "北京-汇聚-01||" + markup}; !slices.Equal(links, want) {
		t.Errorf("got %q", links)
	}
}

func picture(t *testing.T, m Map, maxSide int) *image.RGBA {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(written(t, m, Options{Format: PNG, MaxSide: maxSide})))
	if err != nil {
		t.Fatal(err)
	}
	return img.(*image.RGBA)
}

func TestAPNGKeepsToItsSizeAndShowsTroubleAtAnyScale(t *testing.T) {
	for _, far := range []float64{400, 40_000, 1e9} {
		m := sample()
		m.Nodes[2].At, m.Nodes[0].Severity = xy(far, far), "major"
		img, s := picture(t, m, 700), newScene(m, 1, 700)
		if size := img.Rect.Size(); size.X > 700 || size.Y > 700 {
			t.Errorf("%v apart: the size is %v", far, size)
		}
		for _, n := range m.Nodes {
			if p := s.place(n.At); p.X < 0 || p.X > s.size.X || p.Y < s.head.height || p.Y > s.size.Y {
				t.Errorf("%v apart: %s is off the page, at %v", far, n.Name, p)
			}
		}
		major, belowKey := alarmLooks[1].fill.rgba(), img.Pix[img.PixOffset(0, int(s.head.height)):]
		if !bytes.Contains(belowKey, []byte{major.R, major.G, major.B, major.A}) {
			t.Errorf("%v apart: the alarm is not drawn", far)
		}
	}
}

func TestAnOverviewNamesTheAlarmedFirstAndSaysWhatItLeavesOut(t *testing.T) {
	var m Map
	for i := range 900 {
		m.Nodes = append(m.Nodes, Node{Name: "access-router", Role: Core, At: xy(float64(i%30)*200, float64(i/30)*200)})
	}
	m.Nodes[444].Alarms, m.Nodes[444].Role = 1, Edge
	s := newScene(m, 1, 800)
	if !s.named[444] || s.named[445] || !strings.Contains(s.head.lines[0].text, "of 900 names") {
		t.Errorf("named: %v, heading: %v", s.named[443:446], s.head.lines)
	}
	if s := newScene(m, 1, MaxSide); slices.Contains(s.named, false) || len(s.head.lines) > 0 {
		t.Errorf("names are left out at full size: %v", s.head.lines)
	}
}

func TestChineseIsDrawnOrItsLackIsSaid(t *testing.T) {
	named := func(name string) Map { return Map{Nodes: []Node{{Name: name}}} }
	found := wideFont
	defer func() { wideFont = found }()
	wideFont = func() *sfnt.Font { return nil }
	if got := Undrawable(named("Köln-Москва-北京")); got != "北京" {
		t.Errorf("undrawable: %q", got)
	}
	if picture(t, named("北京"), 0).Rect.Dy() <= picture(t, named("BJ"), 0).Rect.Dy() {
		t.Error("the picture has no line about the font")
	}
	if wideFont = found; found() == nil {
		t.Skip("needs fonts-noto-cjk")
	}
	if bytes.Equal(picture(t, named("北京"), 0).Pix, picture(t, named("上海"), 0).Pix) {
		t.Error("two names look the same")
	}
}

func TestACaptionFitsItsBoxAndKeepsBothEnds(t *testing.T) {
	if got := caption("BJ-CHAOYANG-DASHANZI-AN-01.MAN.NE40E-X8A.example.net"); !slices.Equal(got, []string{"BJ-CHAOYANG-DASHAN", "…E-X8A.example.net"}) {
		t.Errorf("got %q", got)
	}
	property.Check(t, func(t *rapid.T) {
		lines := caption(oneLine(rapid.StringOfN(rapid.RuneFrom([]rune("ab-. 北é")), 0, 80, -1).Draw(t, "name")))
		if len(lines) > 2 || slices.ContainsFunc(lines, func(l string) bool { return columns.StringWidth(l) > captionColumns }) {
			t.Fatalf("got %q", lines)
		}
	})
}

func TestAnEmptyMapSaysSoAndABadOneIsRefused(t *testing.T) {
	if _, texts := parsed(t, written(t, Map{}, Options{Format: SVG})); !slices.Contains(texts, "Nothing is on this map.") {
		t.Errorf("got %q", texts)
	}
	if err := Write(io.Discard, Map{Links: []Link{{B: 1}}}, Options{Format: PNG}); !fault.Is(err, "invalid_link") {
		t.Errorf("got %v", err)
	}
	if err := Write(io.Discard, Map{}, Options{Format: "gif"}); !fault.Is(err, "unknown_format") {
		t.Errorf("got %v", err)
	}
}
