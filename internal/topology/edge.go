package topology

import (
	"strconv"

	"netx/internal/db"
	"netx/internal/parse"
)

// Port is one end's name for a cable. Its name is empty where nobody has given one.
type Port struct {
	Name string
	Key  string // the same for every spelling of the name
}

// ports shares one Port among all edges that spell it alike.
type ports map[string]*Port

func (p ports) get(name string) *Port {
	port := p[name]
	if port == nil {
		port = &Port{name, parse.PortKey(name)}
		p[name] = port
	}
	return port
}

// Evidence is the set of sources that vouch for an edge.
type Evidence uint8

// The sources.
const (
	seenByA    Evidence = 1 << iota // A has listed B as its neighbour
	seenByB                         // and the reverse
	FromNMS                         // the management system's topology
	FromFile                        // an imported link file
	FromSubnet                      // a subnet that holds just these two interfaces

	FromLLDP = seenByA | seenByB // or CDP
)

// Edge is one cable, between two ports. A is the smaller id.
type Edge struct {
	ID           int32
	A, B         ID
	Evidence     Evidence
	Missing      bool
	APort, BPort *Port
	Since        db.Time // when it appeared, went missing or came back
}

// Source names the best evidence for the edge: lldp, ume, manual or subnet.
func (e *Edge) Source() string {
	switch {
	case e.Evidence&FromLLDP != 0:
		return "lldp"
	case e.Evidence&FromNMS != 0:
		return "ume"
	case e.Evidence&FromFile != 0:
		return "manual"
	}
	return "subnet"
}

// Inferred reports whether only addresses speak for the edge.
func (e *Edge) Inferred() bool { return e.Evidence == FromSubnet }

// Status is active or missing.
func (e *Edge) Status() string {
	if e.Missing {
		return "missing"
	}
	return "active"
}

// Other is the end that is not id.
func (e *Edge) Other(id ID) ID { return e.A + e.B - id }

// Port is the port at the end that is id.
func (e *Edge) Port(id ID) *Port { return *e.port(id) }

func (e *Edge) port(id ID) **Port {
	if id == e.A {
		return &e.APort
	}
	return &e.BPort
}

func (e *Edge) seenBy(id ID) Evidence {
	if id == e.A {
		return seenByA
	}
	return seenByB
}

// Link is all the edges from one node to a peer.
type Link struct {
	Peer          ID
	Count, Active int32 // edges, and those of them that are not missing
	first         int32
}

// Ref is the edge's id as callers see it.
func (e *Edge) Ref() string { return "fe_" + strconv.Itoa(int(e.ID)) }
