package parse_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"netx/internal/parse"
	"netx/internal/platform/vendors"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/parsers.md")

// sampled is the tables that the required samples cover. It is written out so that the page can be checked without them.
var sampled = map[string]string{
	"arista_eos":    "arp bgp_neighbors facts interfaces isis_neighbors lldp_neighbors macs optics ospf_neighbors routes vrfs",
	"cisco_ios":     "arp bfd_sessions bgp_neighbors facts interfaces isis_neighbors lldp_neighbors macs optics ospf_neighbors routes vrfs",
	"cisco_nxos":    "arp bfd_sessions bgp_neighbors facts interfaces lldp_neighbors macs optics ospf_neighbors routes vrfs",
	"cisco_xr":      "arp bfd_sessions bgp_neighbors facts interfaces isis_neighbors ldp_neighbors lldp_neighbors ospf_neighbors routes vrfs",
	"hp_comware":    "arp bgp_neighbors interfaces lldp_neighbors macs routes vrfs",
	"huawei_vrp":    "arp bgp_neighbors facts interfaces isis_neighbors lldp_neighbors macs routes vrfs",
	"juniper_junos": "arp bgp_neighbors facts interfaces isis_neighbors lldp_neighbors macs ospf_neighbors",
	"nokia_sros":    "bgp_neighbors interfaces isis_neighbors",
	"zte_zxros":     "arp facts interfaces isis_neighbors",
}

// onRealFRR is the tables whose rows TestParsersReadRealRouters checks.
const onRealFRR = "facts interfaces routes bgp_neighbors ospf_neighbors ospf_interfaces"

func TestTheSampledTablesAreAsListed(t *testing.T) {
	found := map[string]map[string]bool{}
	for _, s := range requiredSamples(t) {
		id, _, _ := strings.Cut(strings.Replace(s.name, "alcatel", "nokia", 1), "/")
		if found[id] == nil {
			found[id] = map[string]bool{}
		}
		table, _, _ := s.set.Parse(s.command, s.raw)
		found[id][table.Name] = true
	}
	for id, want := range sampled {
		if got := strings.Join(slices.Sorted(maps.Keys(found[id])), " "); got != want {
			t.Errorf("%s: %s", id, got)
		}
	}
}

func markdown(rows [][]string) (text string) {
	for i, row := range rows {
		for _, cell := range row {
			text += "| " + strings.ReplaceAll(cell, "|", `\|`) + " "
		}
		if text += "|\n"; i == 0 {
			text += strings.Repeat("|---", len(row)) + "|\n"
		}
	}
	return text
}

func matrix() string {
	rows := [][]string{append([]string{"Table"}, vendors.IDs()...)}
	for _, table := range parse.Tables {
		row := []string{table.Name}
		for _, p := range vendors.All {
			switch {
			case !p.Parsers.Gives(table):
				row = append(row, "none")
			case p.ID == "frr" && slices.Contains(strings.Fields(onRealFRR), table.Name):
				row = append(row, "**real**")
			case slices.Contains(strings.Fields(sampled[strings.Replace(p.ID, "_xe", "_ios", 1)]), table.Name):
				row = append(row, "samples")
			default:
				row = append(row, "sim")
			}
		}
		rows = append(rows, row)
	}
	return markdown(rows)
}

func columns() string {
	rows := [][]string{{"Table", "Columns"}}
	for _, table := range parse.Tables {
		var names []string
		for _, c := range table.Columns {
			mark := ""
			if c.Key {
				mark = "**"
			} else if c.Sample {
				mark = "*"
			}
			names = append(names, mark+c.Name+mark)
		}
		rows = append(rows, []string{table.Name, strings.Join(names, ", ")})
	}
	return markdown(rows)
}

func commands() (text string) {
	for _, p := range vendors.All {
		rows := [][]string{{"Table", "Collected", "Also read"}}
		for _, table := range parse.Tables {
			by := map[bool][]string{}
			for _, r := range p.Parsers.Readings() {
				if r.Table == table {
					by[r.Collected] = append(by[r.Collected], "`"+r.Command+"`")
				}
			}
			if len(by) > 0 {
				rows = append(rows, []string{table.Name, strings.Join(by[true], ", "), strings.Join(by[false], ", ")})
			}
		}
		text += fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n</details>\n", p.ID, markdown(rows))
	}
	return text
}

func exceptionList() string {
	rows := [][]string{{"Sample", "Why it differs"}}
	for _, name := range slices.Sorted(maps.Keys(exceptions)) {
		rows = append(rows, []string{name, "The record is wrong: " + exceptions[name].reason + "."})
	}
	for _, name := range slices.Sorted(maps.Keys(departures)) {
		rows = append(rows, []string{name, "A miss: " + departures[name] + "."})
	}
	return markdown(rows)
}

func TestTheManualIsCurrent(t *testing.T) {
	path := filepath.Join("..", "..", "docs", "parsers.md")
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := string(old)
	for name, text := range map[string]string{"matrix": matrix(), "columns": columns(), "commands": commands(), "exceptions": exceptionList()} {
		start, end := "<!-- generated: "+name+" -->\n", "<!-- end -->\n"
		before, rest, _ := strings.Cut(page, start)
		_, after, ok := strings.Cut(rest, end)
		if !ok {
			t.Fatalf("the page has no %s", start)
		}
		page = before + start + text + "\n" + end + after
	}
	if *update {
		err = os.WriteFile(path, []byte(page), 0o600)
	} else if page != string(old) {
		t.Error("docs/parsers.md is stale: go test ./internal/parse -run Manual -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
