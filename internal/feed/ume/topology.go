package ume

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"

	"github.com/tidwall/gjson"

	"netx/internal/topology"
)

var (
	nePattern     = regexp.MustCompile(`\bME(?:=\{?|\{)([\w-]+)`)
	subnetPattern = regexp.MustCompile(`\bSBN(?:=\{?|\{)([\w-]+)`)
	brokenPattern = regexp.MustCompile(`(?i)disconnect|down|broken`)
	portPattern   = regexp.MustCompile(`\bPTP=\{([^}]*)\}`)
)

func embedded(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

func (c *client) topology(ctx context.Context) (t topology.NMSMap, err error) {
	nodes, err := c.dump(ctx, "nodes", "toponodes", "toponode", "nodes", "node")
	if err != nil {
		return t, err
	}
	links, err := c.dump(ctx, "links", "topologicallinks", "topologicallink", "links", "link")
	if err != nil {
		return t, err
	}
	// A parent may be named by its node id, which need not be the subnet's UUID.
	ids := map[string]string{}
	for _, row := range nodes {
		f := fieldsOf(row)
		n := topology.NMSNode{Subnet: f.text("nodetype") == "TOPO_NODE_SBN", Label: f.text("userlabel"), Parent: f.text("parentnode"), X: f["xpos"].Float(), Y: f["ypos"].Float()}
		pattern := nePattern
		if n.Subnet {
			pattern = subnetPattern
		} else if f.text("nodetype") != "TOPO_NODE_ME" {
			continue
		}
		if n.ID = cmp.Or(embedded(pattern, f.text("name")), embedded(pattern, f.text("nodeid")), f.text("nodeid")); n.ID != "" {
			t.Nodes, ids[cmp.Or(f.text("nodeid"), n.ID)] = append(t.Nodes, n), n.ID
		}
	}
	for i, n := range t.Nodes {
		t.Nodes[i].Parent = cmp.Or(ids[n.Parent], embedded(subnetPattern, n.Parent), n.Parent)
	}
	for _, row := range links {
		f := fieldsOf(row)
		a, z := firstOf(f["aendtpreflist"]), firstOf(f["zendtpreflist"])
		l := topology.NMSLink{ANE: embedded(nePattern, a), APort: embedded(portPattern, a), ZNE: embedded(nePattern, z), ZPort: embedded(portPattern, z),
			Down: brokenPattern.MatchString(f.text("connectionstatus"))}
		if l.ANE != "" && l.ZNE != "" {
			t.Links = append(t.Links, l)
		}
	}
	return t, nil
}

func (c *client) dump(ctx context.Context, step string, lists ...string) ([]gjson.Result, error) {
	got, err := c.call(ctx, request{method: http.MethodGet, step: step, timeout: dumpTimeout})
	if err != nil {
		return nil, err
	}
	rows, ok := listIn(got.Result, lists...)
	if !ok {
		return nil, fmt.Errorf("%s: the reply holds no list", step)
	}
	return rows, nil
}

func firstOf(list gjson.Result) string {
	if items := list.Array(); len(items) > 0 {
		return items[0].String()
	}
	return ""
}
