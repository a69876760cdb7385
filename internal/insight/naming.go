package insight

import (
	"cmp"
	"slices"
	"strings"

	"netx/internal/fault"
	"netx/internal/topology"
)

// findAll reads what is to be taken out.
func (q *inquiry) findAll(query ImpactQuery) (outage, error) {
	taken := newOutage()
	nodes, err := q.g.FindAll(query.Devices)
	if err != nil {
		return taken, err
	}
	for _, n := range nodes {
		taken.nodes[n.ID] = true
	}
	for _, ref := range query.Links {
		edges, err := q.findLink(strings.TrimSpace(ref))
		if err != nil {
			return taken, err
		}
		for _, e := range edges {
			taken.edges[e] = true
		}
	}
	return taken, nil
}

// findLink reads an edge's id, an end as device:port, or two ends, whose ports may be left out to mean every link between them.
func (q *inquiry) findLink(ref string) ([]*topology.Edge, error) {
	if strings.HasPrefix(ref, "fe_") {
		for e := range q.g.AllEdges() {
			if e.Ref() == ref {
				return []*topology.Edge{e}, nil
			}
		}
	}
	for _, separator := range []string{" -- ", "<->", "–", "↔", ",", " to ", "--", " - ", " ", ":", "-"} {
		for at := range len(ref) {
			rest, cut := strings.CutPrefix(ref[at:], separator)
			if !cut {
				continue
			}
			if a, aPort := q.findEnd(ref[:at]); a != nil {
				if b, bPort := q.findEnd(rest); b != nil {
					return q.linksAt(a, aPort, b, bPort)
				}
			}
		}
	}
	n, port := q.findEnd(ref)
	if n == nil {
		name, _, _ := strings.Cut(strings.ReplaceAll(ref, " ", ":"), ":")
		_, err := q.g.Find(name)
		return nil, cmp.Or(err, error(badLink(ref)))
	} else if port == "" {
		return nil, badLink(ref)
	}
	return q.linksAt(n, port, nil, "")
}

func badLink(ref string) *fault.Error {
	return fault.Invalid("invalid_argument", "%q is not a link.", brief(ref)).Hint(`Give one end, as in "core-1:Te0/0/0/2", or both devices, as in "core-1 -- agg-1".`)
}

func (q *inquiry) findEnd(text string) (*topology.Node, string) {
	text = strings.TrimSpace(text)
	if n := q.g.Lookup(text); n != nil {
		return n, ""
	}
	for at, r := range text {
		if r != ':' && r != ' ' {
			continue
		}
		if n := q.g.Lookup(text[:at]); n != nil {
			return n, strings.TrimSpace(text[at+1:])
		}
	}
	return nil, ""
}

func (q *inquiry) linksAt(a *topology.Node, aPort string, b *topology.Node, bPort string) ([]*topology.Edge, error) {
	all := slices.Collect(q.g.EdgesAt(a.ID))
	edges := only(all, func(e *topology.Edge) bool {
		return (b == nil || e.Other(a.ID) == b.ID) && (aPort == "" || slices.Contains(q.cables(a, aPort), e)) && (bPort == "" || slices.Contains(q.cables(b, bPort), e))
	})
	if edges != nil {
		return edges, nil
	}
	asked := endName(a.Name, aPort)
	if b != nil {
		asked += " -- " + endName(b.Name, bPort)
	}
	miss := fault.NotFound("link_not_found", "netx knows no link %s.", brief(asked))
	if all == nil {
		return nil, miss.Hint("It knows no link of that device. Run `netx collect` or `netx import links`.")
	}
	return nil, miss.Hint("Links of that device: %s.", some(each(all, q.linkName)))
}
