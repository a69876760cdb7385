package topology

import (
	"cmp"
	"context"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"netx/internal/parse"
)

func anyNode(*Node) bool { return true }

// sameHost returns the one node whose name or hostname is key but for a domain on either, or nil.
func (w *writer) sameHost(key string, fit func(*Node) bool) *Node {
	alike := func(name string) bool {
		return name != "" && (name == key || strings.HasPrefix(name, key+".") || strings.HasPrefix(key, name+"."))
	}
	host := hostLabel(key)
	var found *Node
	for _, id := range slices.Concat(w.g.byHost[host], w.hosts[host], []ID{w.g.byName[host], w.named[host]}) {
		if n := w.node(id); n != nil && n != found && (alike(n.key) || alike(n.Hostname)) && fit(n) {
			if found != nil {
				return nil
			}
			found = n
		}
	}
	return found
}

// cutAt is where the short LLDP listings of several platforms cut a name.
const cutAt = 20

// serialSuffix is what CDP on NX-OS adds to a name.
var serialSuffix = regexp.MustCompile(`\(\w+\)$`)

// neighbour returns the node that a device heard, which is made if it is new. It is 0 if the row names nothing.
func (w *writer) neighbour(row *parse.Neighbor) ID {
	name := cmp.Or(strings.TrimSpace(serialSuffix.ReplaceAllString(row.RemoteName, "")), row.RemoteAddress, row.ChassisID)
	if name == "" {
		return 0
	}
	var addressed *Node
	if address, err := netip.ParseAddr(row.RemoteAddress); err == nil && !address.IsLoopback() {
		addressed = w.node(only(w.g.byIP[row.RemoteAddress]))
	}
	key := nameKey(name)
	n := w.nodeNamed(key)
	if n == nil || n.LinkStatus() == "orphaned" {
		n = cmp.Or(w.sameHost(key, func(n *Node) bool { return n.LinkStatus() != "orphaned" }), n)
	}
	if n == nil {
		if n = cmp.Or(w.sameHost(key, anyNode), w.completed(key)); n == nil && addressed != nil && addressed.LinkStatus() != "orphaned" {
			n = addressed
		}
	}
	if n != nil {
		return n.ID
	}
	id, _ := w.setNode(Node{Name: name, IP: row.RemoteAddress, Level: NoLevel})
	return id
}

// completed returns the one node whose name a listing may have cut down to key, or nil.
func (w *writer) completed(key string) *Node {
	if len(key) != cutAt {
		return nil
	}
	at, _ := slices.BinarySearchFunc(w.g.Nodes, key, func(n *Node, key string) int { return strings.Compare(n.key, key) })
	begins := func(i int) bool { return i < len(w.g.Nodes) && strings.HasPrefix(w.g.Nodes[i].key, key) }
	if !begins(at) || begins(at+1) {
		return nil
	}
	return w.node(w.g.Nodes[at].ID)
}

// learnHostnames records what devices call themselves, and merges them with the nodes that neighbours made under those names.
func (w *writer) learnHostnames(ctx context.Context, hostnames map[ID]string) error {
	var changed []ID
	for id, hostname := range hostnames {
		n := *w.node(id)
		if n.Hostname = nameKey(hostname); n.Hostname == n.key {
			n.Hostname = ""
		}
		if _, differs := w.setNode(n); differs && n.Hostname != "" {
			changed = append(changed, id)
		}
	}
	for _, id := range changed {
		hostname := w.node(id).Hostname
		twin := w.sameHost(hostname, func(n *Node) bool { return n.LinkStatus() == "orphaned" })
		// Devices left with a factory name share it.
		if twin != nil && w.sameHost(hostname, func(n *Node) bool { return n.DeviceID != "" }) != nil {
			if err := w.absorb(ctx, id, twin); err != nil {
				return err
			}
		}
	}
	return nil
}
