package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"netx/internal/layout/layouttest"
	"netx/internal/netxtest"
)

func TestDrawingALinkFileAndThenAddingToIt(t *testing.T) {
	t.Parallel()
	n, links := netxtest.New(t, ""), string(layouttest.Carrier(25, 1).CSV())+"=cmd,e1,C0-CN-0,e9\n"
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(n.Dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	done := n.JSON("draw", n.Write("links.csv", links), "-o", "map.svg", "-o", "map.PNG", "-o", "map.drawio", "-o", "at.csv")
	wantEqual(t, "the devices", done.Get("devices").Int(), 26)
	wantEqual(t, "the overlaps", done.Get("overlaps").Raw, "0")
	wantText(t, read("map.svg"), `<g class="node core" data-id="C0-CN-0">`, "shows no alarms")
	wantText(t, read("map.PNG")[:4], "PNG")
	wantText(t, read("map.drawio"), "<mxGraphModel>")
	wantText(t, read("at.csv"), "device,x,y", "'=cmd,")
	if _, err := os.Stat(n.DataDir); err == nil {
		t.Error("drawing made a data directory")
	}

	rows := strings.SplitAfter(links, "\n")
	slices.Reverse(rows[1:])
	n.Pipe(strings.Join(rows, ""), "draw", "-", "-o", "again.csv")
	wantEqual(t, "the positions of reordered rows", read("again.csv"), read("at.csv"))

	done = n.JSON("draw", n.Write("more.csv", links+"new,e1,C0-CN-1,e9\n"), "--positions", "at.csv", "-o", "more-at.csv")
	wantEqual(t, "the positions kept", done.Get("positions_kept").Int(), 26)
	wantText(t, read("more-at.csv"), read("at.csv")+"new,")

	n.Run("draw", n.Write("fabric.csv", "a_device,a_role,b_device,b_role\na,leaf,z,spine\n"), "--rows", "-o", "rows.csv")
	wantText(t, strings.Join(strings.Fields(read("rows.csv")), " "), ",440 z,", ",120")

	refusedWith(t, n, "is the link file itself", "draw", "links.csv", "-o", "./links.csv")
	refusedWith(t, n, "is not a file of positions", "draw", "links.csv", "-o", "more.csv")
	wantEqual(t, "the link file", read("links.csv"), links)
	refusedWith(t, n, "unknown_format", "draw", "links.csv", "-o", "map.pdf")
}
