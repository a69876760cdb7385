package state

import (
	"slices"
	"strings"
	"testing"

	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/sim"
)

func TestRoutesAreStoredAsAnyTableWouldBe(t *testing.T) {
	t.Parallel()
	for _, r := range sim.Demo() {
		d := &inventory.Device{PlatformID: r.Platform}
		for _, times := range []int{1, 2} {
			output := func(command string) (string, error) {
				if text := r.Outputs[command]; times == 2 && r.Platform != "frr" { // its JSON can't be given twice
					return text + text, nil
				}
				return r.Outputs[command], nil
			}
			var quick, usual attempt
			quick.Device, usual.Table = d, parse.Routes
			table, err := d.Platform().Parsers.Table(parse.Routes, output)
			usual.setRows(table.Rows, nil)
			if errQuick := quick.setRoutes(output, nil); err != nil || errQuick != nil {
				t.Fatal(r.Platform, err, errQuick)
			}
			got, _ := unpack(quick.content)
			_, body := sheet(got).split()
			for i, line := range slices.Collect(strings.Lines(body)) {
				var want []string
				for _, c := range LineColumns(parse.Routes) {
					want = append(want, c.Text(table.Rows[i]))
				}
				if cells := Cells(nil, "华"+line); !slices.Equal(cells[1:], want[1:]) || cells[0] != "华"+want[0] {
					t.Fatalf("got %q, want %q", cells, want)
				}
			}
			if want, _ := unpack(usual.content); got != want || quick.digest != usual.digest || quick.Count != usual.Count || quick.Count == 0 {
				t.Errorf("%s: got %q, want %q", r.Platform, got, want)
			}
		}
	}
}
