package topology

import (
	"context"
	"regexp"
	"slices"

	"netx/internal/db"
	"netx/internal/parse"
)

// Reading is what one device said when it was collected. A table that could not be read is nil, and an empty one is not.
type Reading struct {
	DeviceID   string
	At         db.Time
	Hostname   string
	Neighbors  []*parse.Neighbor
	Interfaces []*parse.Interface
}

// reading is a Reading, with its node and what it says of each port.
type reading struct {
	Reading
	id     ID
	down   map[string]bool // by port key, for every interface
	claims []claim
}

// Discover brings the links of the devices that were read up to date. It ignores a reading that is older than the last.
func (s *Store) Discover(ctx context.Context, readings []Reading) error {
	if _, err := s.Graph(ctx); err != nil {
		return err
	}
	return s.change(ctx, func(w *writer) error {
		fresh, hostnames := []*reading{}, map[ID]string{}
		for _, r := range readings {
			n := w.g.OfDevice(r.DeviceID)
			if n == nil || r.Neighbors == nil && r.Interfaces == nil {
				continue
			}
			newest, err := w.tx.Exec(ctx, `INSERT INTO fabric_readings (node_id, at) VALUES (?, ?)
				ON CONFLICT (node_id) DO UPDATE SET at = excluded.at WHERE fabric_readings.at <= excluded.at`, n.ID, r.At)
			if err != nil {
				return err
			}
			if newest > 0 {
				if fresh, w.wrote = append(fresh, &reading{Reading: r, id: n.ID}), true; r.Hostname != "" {
					hostnames[n.ID] = r.Hostname
				}
			}
		}
		if err := w.learnHostnames(ctx, hostnames); err != nil {
			return err
		}
		heard := map[int32]bool{}
		for _, r := range fresh {
			w.listen(r, heard)
			w.dropGuesses(r.id)
		}
		if err := w.infer(ctx, fresh); err != nil {
			return err
		}
		w.judge(fresh, heard)
		return nil
	})
}

// opaque is a port id that says nothing to a person: an index or a MAC address.
var opaque = regexp.MustCompile(`^(\d+|([[:xdigit:]]{2,4}[-:.]){2,5}[[:xdigit:]]{2,4})?$`)

// listen merges a device's neighbours into the edges, and notes those edges in heard.
func (w *writer) listen(r *reading, heard map[int32]bool) {
	r.down = map[string]bool{}
	for _, i := range r.Interfaces {
		r.down[parse.PortKey(i.Name)] = isDown(i)
	}
	for _, row := range r.Neighbors {
		c := claim{peer: w.neighbour(row), near: w.ports.get(row.Interface), far: w.ports.get(row.RemotePort)}
		described := w.ports.get(row.RemotePortDescription)
		c.farAliases = []*Port{described, w.ports.get(parse.ParentPort(row.RemotePort))}
		if opaque.MatchString(c.far.Name) && portLike.MatchString(described.Name) {
			c.far, c.farAliases[0] = described, c.far
		}
		// LLDP and CDP may both list a cable, and a table may outlive its port by the hold time.
		twice := func(o claim) bool { return o.peer == c.peer && o.near.is(c.near) }
		if c.peer != 0 && c.peer != r.id && !r.down[c.near.Key] && !slices.ContainsFunc(r.claims, twice) {
			r.claims = append(r.claims, c)
		}
	}
	edges := w.match(r.id, r.claims, func(e *Edge, _ *claim) bool {
		_, known := r.down[e.Port(r.id).Key]
		return e.Evidence&e.seenBy(r.id) == 0 && !known
	})
	for i, c := range r.claims {
		if edges[i] == nil {
			edges[i] = w.addEdge(r.id, c.peer)
		}
		heard[edges[i].ID] = true
		recabled := slices.ContainsFunc(edges, func(o *Edge) bool { return o != nil && o.Other(r.id) == c.peer && c.far.is(o.Port(c.peer)) })
		w.edit(edges[i], func(e *Edge) {
			// The far end's name for its own port stands, and so does a file's unless this is plainly another port.
			far := e.Port(c.peer)
			if !c.namesFar(far) && (far.Name == "" || recabled || e.Evidence&e.seenBy(c.peer) == 0 && portLike.MatchString(c.far.Name)) {
				*e.port(c.peer) = c.far
			}
			if e.Port(r.id).Name != c.near.Name {
				*e.port(r.id) = c.near
			}
			e.Evidence = e.Evidence&^FromSubnet | e.seenBy(r.id)
		})
	}
}

// portLike is a word that ends in a number and is not only a number.
var portLike = regexp.MustCompile(`^(\d*[A-Za-z][A-Za-z-]* ?|\d+/)[\d/:.c]*\d$`)

func isDown(i *parse.Interface) bool { return i.Oper == parse.Down || i.Admin == parse.Down }

// judge decides which edges of the devices just read are missing: those on a port that is down, and those that
// a device used to list and that neither end lists now.
func (w *writer) judge(fresh []*reading, heard map[int32]bool) {
	missing, edges := map[int32]bool{}, map[int32]*Edge{}
	for _, r := range fresh {
		for _, e := range w.edgesAt(r.id) {
			down, known := r.down[e.Port(r.id).Key]
			switch {
			case down, !heard[e.ID] && r.Neighbors != nil && e.Evidence&e.seenBy(r.id) != 0:
				missing[e.ID] = true
			case heard[e.ID], known && e.Evidence&(FromLLDP|FromSubnet) == 0:
			default:
				continue
			}
			edges[e.ID] = e
		}
	}
	for id, e := range edges {
		w.edit(e, func(e *Edge) { e.Missing = missing[id] })
	}
}
