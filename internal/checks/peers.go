package checks

import (
	"net/netip"
	"slices"
	"strings"
)

// settings is the statements that a configuration makes of one BGP neighbour, group or template.
type settings struct {
	first      *line
	name       string
	statements []string
	inherits   []string
	localAS    string
}

// speakers gathers settings by a key that tells VRFs apart.
type speakers struct {
	byKey map[string]*settings
	peers []*settings
}

func (s *speakers) at(key, name string, l *line, isPeer bool) *settings {
	if s.byKey[key] == nil {
		if s.byKey[key] = (&settings{first: l, name: name}); isPeer {
			s.peers = append(s.peers, s.byKey[key])
		}
	}
	return s.byKey[key]
}

// bgpPeers gives a line for each BGP neighbour, with all that applies to it under it, inherited or not. So a rule about
// neighbours is written once, whichever way a vendor groups them.
func (d *document) bgpPeers() []*line {
	if d.peers != nil {
		return d.peers
	}
	s := speakers{byKey: map[string]*settings{}}
	if d.flat {
		s.readFlat(d.root)
	} else {
		s.readIndented(d.root)
	}
	d.peers = make([]*line, len(s.peers))
	for i, p := range s.peers {
		statements := s.gather(p, nil, 0)
		lines := make([]line, len(statements)+1)
		peer := &lines[0]
		*peer = line{text: "neighbor " + p.name, number: p.first.number, size: len(statements), parent: d.root, doc: d, external: true}
		for j, text := range slices.Backward(statements) { // the nearest statement comes last, and decides
			lines[j+1] = line{text: text, number: peer.number, parent: peer, next: peer.child, doc: d}
			peer.child = &lines[j+1]
			if word, rest := nextWord(strings.TrimPrefix(text, "interface ")); word == "remote-as" || word == "as-number" || word == "peer-as" {
				as, _ := nextWord(rest)
				peer.external = as != p.localAS && as != "internal"
			}
		}
		peer.external = peer.external && !slices.Contains(statements, "type internal") && !slices.Contains(statements, "internal")
		d.peers[i] = peer
	}
	return d.peers
}

// maxInheritance ends a loop of templates.
const maxInheritance = 4

func (s *speakers) gather(from *settings, into []string, depth int) []string {
	into = append(into, from.statements...)
	for _, key := range from.inherits {
		if group := s.byKey[key]; group != nil && depth < maxInheritance {
			into = s.gather(group, into, depth+1)
		}
	}
	return into
}

func (s *speakers) readIndented(root *line) {
	for top := root.child; top != nil; top = top.next {
		kind, rest := nextWord(strings.TrimPrefix(top.text, "router "))
		if kind != "bgp" {
			continue
		}
		localAS, _ := nextWord(rest)
		top.walk(func(l *line) bool {
			kind, rest := nextWord(strings.TrimPrefix(l.text, "template "))
			switch kind {
			case "neighbor", "peer", "neighbor-group", "session-group", "af-group", "peer-session", "peer-policy", "group":
			default:
				return true
			}
			key, statement := nextWord(rest)
			name := key
			_, err := netip.ParseAddr(hostOf(name))
			isPeer := err == nil || strings.HasPrefix(statement, "interface") // FRR peers over an interface too
			if err == nil {
				key += vrfAbove(l)
			}
			p := s.at(key, name, l, isPeer)
			p.localAS = localAS
			p.add(statement)
			l.walk(func(l *line) bool { p.add(l.text); return true })
			return true
		})
	}
}

func vrfAbove(l *line) string {
	for l = l.parent; l != nil; l = l.parent {
		for _, keyword := range []string{"vrf ", "vpn-instance "} {
			if _, name, ok := strings.Cut(l.text, keyword); ok {
				return " " + name
			}
		}
	}
	return ""
}

func (p *settings) add(statement string) {
	word, rest := nextWord(strings.TrimPrefix(statement, "interface "))
	if word == "use" || word == "inherit" || word == "peer" {
		_, rest = nextWord(rest)
	} else if word != "peer-group" && word != "group" {
		rest = ""
	}
	if group, _ := nextWord(rest); group != "" && !slices.Contains(p.inherits, group) {
		p.inherits = append(p.inherits, group)
	}
	if statement != "" {
		p.statements = append(p.statements, statement)
	}
}

func (s *speakers) readFlat(root *line) {
	localAS := ""
	for l := root.child; l != nil; l = l.next {
		if rest, ok := strings.CutPrefix(l.text, "routing-options autonomous-system "); ok && localAS == "" {
			localAS, _ = nextWord(rest)
		}
		instance, statement, ok := strings.Cut(l.text, "protocols bgp ")
		if !ok || instance != "" && !strings.HasPrefix(instance, "routing-instances ") && !strings.HasPrefix(instance, "logical-systems ") {
			continue
		}
		key := instance
		p := s.at(key, "", l, false)
		for _, level := range []string{"group ", "neighbor "} {
			if rest, ok := strings.CutPrefix(statement, level); ok {
				var name string
				name, statement = nextWord(rest)
				above := key
				key += level + name + " "
				p = s.at(key, name, l, level == "neighbor ")
				p.inherits = []string{above}
			}
		}
		if statement != "" {
			p.statements = append(p.statements, statement)
		}
	}
	for _, p := range s.peers {
		p.localAS = localAS
	}
}
