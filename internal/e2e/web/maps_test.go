package web

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/tidwall/gjson"

	"netx/internal/netxtest"
)

// onScreen is the middle of a device's icon.
func (b *browser) onScreen(name string) (x, y float64) {
	b.t.Helper()
	at := gjson.Parse(b.eval(`JSON.stringify((m => [m.e, m.f])([...document.querySelectorAll('.node')].find(n => n.firstChild.textContent == ` + quoted(name) + `).getScreenCTM()))`))
	return at.Get("0").Num, at.Get("1").Num
}

func (b *browser) drag(x, y, dx, dy float64) {
	b.t.Helper()
	act(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	act(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x+dx, y+dy, chromedp.ButtonLeft))
	act(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, x+dx, y+dy, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func TestExploringAndEditingAMap(t *testing.T) {
	t.Parallel()
	n, s, key, b := watching(t)
	b.open("/maps")
	b.upload("[name=file]", n.Write("links.csv", sheet([]string{"a_device", "a_role", "b_device", "b_role"},
		[]string{"core-1", "core", "core-2", "core"}, []string{"core-1", "core", "agg-1", "aggregation"},
		[]string{"core-2", "core", "agg-1", "aggregation"}, []string{"agg-1", "aggregation", hostile, "access"})))
	b.press("import")
	b.want("#notice", "new links: 4")
	b.fill("#draw [name=name]", hostile)
	b.press("draw")
	b.want("h1", hostile)
	b.want(".node title", hostile, "agg-1")
	b.want("#caveats", "no alarm source")
	b.hurry()
	address := b.location()
	stored := func() (x, y float64) {
		at := s.Client("/mcp", s.Token).Call("getTopologyView", `{"view_id":`+quoted(hostile)+`}`).Get(`sample_nodes.#(name=="agg-1")`)
		return at.Get("x").Num, at.Get("y").Num
	}

	x, y := b.onScreen("agg-1")
	b.drag(x, y, 0, 0)
	b.await("#verdict", "cut off: 1 ("+hostile)
	b.want(".node.isolated title", hostile, "!core")
	b.shot("map-impact")
	x1, y1 := b.onScreen("core-1")
	b.drag((x+x1)/2, (y+y1)/2, 0, 0)
	b.await("#verdict", "No device would be cut off")
	b.want("#chosen h2", "core-1", "agg-1")

	oldX, oldY := stored()
	b.drag(x, y, 60, 0)
	netxtest.Eventually(t, "the drag to be saved", func() bool { x, y := stored(); return x > oldX+20 && math.Abs(y-oldY) < 1 })
	box := gjson.Parse(b.eval(`JSON.stringify(map.getBoundingClientRect())`))
	b.drag(box.Get("x").Num+20, box.Get("y").Num+20, 0, 30)
	panX, panY := b.onScreen("agg-1")
	netxtest.WantEqual(t, "the device, dragged and panned", fmt.Sprint(math.Round((panX-x)/10), math.Round((panY-y)/10)), "6 3")
	spread := func() float64 {
		ax, ay := b.onScreen("core-1")
		bx, by := b.onScreen("core-2")
		return math.Hypot(ax-bx, ay-by)
	}
	before := spread()
	act(b, chromedp.KeyEvent("+"))
	netxtest.WantEqual(t, "zoom", math.Round(10*spread()/before), 14)

	// By keyboard alone.
	oldX, oldY = stored()
	b.eval(`document.querySelector('#find input').focus()`)
	act(b, chromedp.KeyEvent("agg\r"))
	b.want("#chosen h2", "agg-1", "!core")
	act(b, chromedp.KeyEvent(kb.ArrowDown, chromedp.KeyModifiers(kb.ModifierShift)))
	netxtest.Eventually(t, "the key's move to be saved", func() bool { x, y := stored(); return x == oldX && y == oldY+20 })
	act(b, chromedp.KeyEvent(kb.ArrowUp+kb.ArrowLeft+kb.Escape+"0\r"))
	netxtest.WantEqual(t, "Enter chooses", b.eval(`document.querySelectorAll('.node.chosen').length`), "1")

	alert(t, s, key, "firing", hostile, "Fan failed "+hostile)
	b.await(".node.critical title", hostile)
	b.await("#incidents", hostile)
	netxtest.WantText(t, b.export(), "<svg", "agg-1", "!<script>")
	b.press("layout")
	if x, y := stored(); x == oldX && y == oldY+20 {
		t.Error("laying out left the device where it was dragged")
	}

	s.Stop()
	x, y = b.onScreen("agg-1")
	b.drag(x, y, 60, 0)
	b.await("#unsaved:not([hidden])", "not saved")
	backX, _ := b.onScreen("agg-1")
	netxtest.WantEqual(t, "a move that was not saved is undone", math.Abs(backX-x) < 1, true)
	n.Serve("--listen", s.Address())

	b.press("sign-out")
	b.logIn("mei", password)
	b.open(address)
	b.want("main", "Alarms are not shown", "!Lay out", "!Fan failed")
	netxtest.WantEqual(t, "alarms without their scope", strings.Contains(b.eval(`drawing.textContent`), "critical"), false)
}

// TestTheDemosPages visits every page in both languages and themes. Its pictures are the manual's.
func TestTheDemosPages(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Env = append(n.Env, "NETX_DEMO=true")
	b := signedIn(t, n, n.Serve())
	b.follow(`[name=theme][value=dark]`)
	b.want("#incidents", "core-1", "agg-1")
	netxtest.WantEqual(t, "the overview's map", b.eval(`document.querySelectorAll('.node').length + ' ' + document.querySelectorAll('#map .missing').length`), "11 1")
	b.shot("demo-overview")
	b.click("#incidents summary")
	b.want("#incidents code", "show ")
	b.shot("demo-incident")
	b.follow(`[name=theme][value=light]`)
	b.follow(".glance .canvas")
	b.click("#incidents summary")
	b.await(".node.blamed title", "agg-1")
	b.click("#incidents summary")
	x, y := b.onScreen("agg-3")
	b.drag(x, y, 0, 0)
	b.await("#verdict", "acc-1")
	b.want("#about", "links alone", "!are listed")
	b.shot("demo-map")
	b.open("/devices?keyword=core")
	netxtest.WantEqual(t, "what the buttons reach after a search", b.eval(`document.querySelector('[name=targets]').value`), "core-1,core-2")
	b.follow(`[name=lang]`)
	b.follow(`[name=theme][value=dark]`)
	for _, path := range []string{"/", "/alarms", "/alarms/events", "/devices", "/devices/core-1", "/maps", "/tasks", "/notes", "/calendar"} {
		netxtest.WantEqual(t, path, b.open(path), 200)
		b.shot("demo-zh" + strings.ReplaceAll(path, "/", "-"))
	}
}
