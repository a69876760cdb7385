package topology

import "slices"

// claim is a source's word that a node has a cable to a peer.
type claim struct {
	peer       ID
	near, far  *Port
	farAliases []*Port // what else the source calls the far port
	missing    bool
}

func (p *Port) is(other *Port) bool { return p.Key != "" && p.Key == other.Key }

func (c *claim) namesFar(p *Port) bool { return p.is(c.far) || slices.ContainsFunc(c.farAliases, p.is) }

// match returns the edge that each of a node's claims is about, and nil for a cable that is new. An edge serves one claim.
//
// Sources disagree about names: a neighbour may be told a port's description, index or MAC address. So one
// port in common is enough, and what is left pairs off with the edges whose near port is unnamed, as far as vague can tell.
func (w *writer) match(from ID, claims []claim, vague func(*Edge, *claim) bool) []*Edge {
	open := map[ID][]*Edge{}
	for _, e := range w.edgesAt(from) {
		open[e.Other(from)] = append(open[e.Other(from)], e)
	}
	matched := make([]*Edge, len(claims))
	for _, fits := range []func(*Edge, *claim) bool{
		func(e *Edge, c *claim) bool { return e.Port(from).is(c.near) && c.namesFar(e.Port(c.peer)) },
		func(e *Edge, c *claim) bool { return e.Port(from).is(c.near) },
		func(e *Edge, c *claim) bool { return c.namesFar(e.Port(c.peer)) },
		func(e *Edge, c *claim) bool { return !e.Missing && vague(e, c) },
		vague,
	} {
		for i := range claims {
			if c := &claims[i]; matched[i] == nil {
				edges := open[c.peer]
				if at := slices.IndexFunc(edges, func(e *Edge) bool { return fits(e, c) }); at >= 0 {
					matched[i] = edges[at]
					open[c.peer] = slices.Delete(edges, at, at+1)
				}
			}
		}
	}
	return matched
}

// assert records what a file or a management system says of a node's cables, and returns their edges.
// It names no port that the device itself has named, and overrules no device about whether a cable is there.
func (w *writer) assert(from ID, claims []claim, source Evidence) []*Edge {
	edges := w.match(from, claims, func(e *Edge, c *claim) bool {
		unsure := func(end ID, named *Port) bool {
			hearsay := e.Evidence&^e.seenBy(e.Other(end)) == 0
			return named.Key == "" || e.Port(end).Key == "" || hearsay
		}
		return unsure(from, c.near) && unsure(c.peer, c.far)
	})
	for i, c := range claims {
		if edges[i] == nil {
			edges[i] = w.addEdge(from, c.peer)
		}
		w.edit(edges[i], func(e *Edge) {
			name := func(end ID, port *Port) {
				if e.Evidence&e.seenBy(end) == 0 && port.Name != "" && !port.is(e.Port(end)) {
					*e.port(end) = port
				}
			}
			name(from, c.near)
			name(c.peer, c.far)
			watched := func(end ID) bool { return w.read[end] && e.Port(end).Key != "" }
			if e.Evidence = e.Evidence&^FromSubnet | source; source == FromNMS && e.Evidence&FromLLDP == 0 || e.Evidence == FromFile {
				e.Missing = c.missing || e.Missing && (watched(from) || watched(c.peer))
			}
		})
	}
	return edges
}
