package sim

import (
	"maps"
	"slices"
	"strings"
)

// Replacement is one network at two times: before a router is replaced by one of another platform, and after. The new
// router takes over the old one's addresses and links. Change either network to plant a fault.
type Replacement struct {
	Old, New      Node
	Before, After *Network
	// The old router once its cables are pulled, and the new one before they are plugged in.
	drained, waiting *Network
}

// Replace builds a replacement. old is among nodes, and links use its name.
func Replace(nodes []Node, links []Link, old string, with Node) *Replacement {
	at := slices.IndexFunc(nodes, func(n Node) bool { return n.Name == old })
	build := func(n Node, cabled bool) *Network {
		nodes, links := slices.Clone(nodes), slices.Clone(links)
		nodes[at] = n
		for i := range links {
			for _, end := range []*string{&links[i].A, &links[i].B} {
				if *end == old {
					*end, links[i].Down = n.Name, links[i].Down || !cabled
				}
			}
		}
		return mustNetwork(nodes, links)
	}
	return &Replacement{Old: nodes[at], New: with, Before: build(nodes[at], true), After: build(with, true), drained: build(nodes[at], false), waiting: build(with, false)}
}

// DemoReplacement is how the demo's agg-1 came to be: it replaced a Cisco router.
func DemoReplacement() *Replacement {
	nodes, links := slices.Clone(demoNodes), slices.Clone(demoLinks)
	at := slices.IndexFunc(nodes, func(n Node) bool { return n.Name == "agg-1" })
	nodes[at].Name, nodes[at].Platform = "agg-1-old", "cisco_ios"
	for i := range links {
		for _, end := range []*string{&links[i].A, &links[i].B} {
			if links[i].Down = false; *end == "agg-1" {
				*end = nodes[at].Name
			}
		}
	}
	return Replace(nodes, links, nodes[at].Name, demoNodes[at])
}

// PortMap is the cables' moves, as CSV.
func (r *Replacement) PortMap() string {
	old, fresh := r.Before.node(r.Old.Name), r.After.node(r.New.Name)
	text := "before_if,after_if\n"
	for i, p := range old.Ports {
		text += p.Name + "," + fresh.Ports[i].Name + "\n"
	}
	for i, w := range old.Wires {
		text += w.Circuit() + "," + fresh.Wires[i].Circuit() + "\n"
	}
	return text
}

// Network is the one that a router is in, before or after the work.
func (r *Replacement) Network(router string, after bool) *Network {
	switch {
	case router == r.Old.Name && after:
		return r.drained
	case router == r.New.Name && !after:
		return r.waiting
	case after:
		return r.After
	}
	return r.Before
}

// Router is a router as it is before or after the work, with its outputs fixed.
func (r *Replacement) Router(name string, after bool) Router {
	w := r.Network(name, after)
	router := w.Routers()[w.node(name).N-1]
	router.network, router.Outputs = nil, w.Outputs(name)
	return router
}

// Log is the session of someone who typed these commands at the router, or else all that it has.
func (r Router) Log(commands ...string) string {
	d := dialects[r.Platform]
	prompt := strings.NewReplacer("NAME", r.Name, "USER", r.Username).Replace(d.prompt)
	if commands == nil {
		commands = slices.Sorted(maps.Keys(r.Outputs))
	}
	var b strings.Builder
	for _, command := range commands {
		text, ok := r.Outputs[command]
		if !ok {
			text = d.unknown
		}
		b.WriteString(prompt + command + "\n")
		b.WriteString(text)
	}
	b.WriteString(prompt + "\n")
	return b.String()
}
