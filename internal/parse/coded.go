package parse

import (
	"net/netip"
	"strconv"
	"strings"
)

// CodedRoutes reads the route tables in which a letter names each route's protocol, as Cisco IOS, IOS XR and EOS
// print them. These are the largest outputs, so it is written for speed.
func CodedRoutes(s *Set, text string, emit func(Row)) (recognised, whole bool) {
	c := codedRoutes{set: s, emit: emit, ports: map[string]string{}, hops: map[string]bool{}, whole: true}
	for line := range strings.Lines(text) {
		c.read(strings.TrimSpace(line))
	}
	return c.recognised, c.whole && !c.waiting
}

type codedRoutes struct {
	set   *Set
	emit  func(Row)
	ports map[string]string
	hops  map[string]bool // those known to be in normal form
	room  []Route         // rows are allocated in batches

	route             Route        // what its next hops share
	subnetted         netip.Prefix // the last "is subnetted" heading
	waiting           bool         // the route has had no next hop yet
	recognised, whole bool
}

var routeCodes = [256]string{
	'C': "connected", 'L': "local", 'S': "static", 'U': "static", 'O': "ospf", 'B': "bgp", 'R': "rip", 'D': "eigrp", 'E': "eigrp",
	'i': "isis", 'I': "isis", 'K': "kernel", 'A': "aggregate", 'H': "nhrp", 'l': "lisp", 'm': "omp", 'N': "nd",
}

// word cuts off the first word, without a comma after it.
func word(text string) (first, rest string) {
	if i := strings.IndexByte(text, ' '); i >= 0 {
		text, rest = text[:i], text[i+1:]
		for rest != "" && rest[0] == ' ' {
			rest = rest[1:]
		}
	}
	return strings.TrimSuffix(text, ","), rest
}

func (c *codedRoutes) read(line string) {
	switch {
	case line == "":
	case line[0] == '[' || strings.HasPrefix(line, "via ") || strings.HasPrefix(line, "is ") || strings.HasPrefix(line, "directly "):
		c.hop(line)
	case !c.entry(line):
		c.heading(line)
	}
}

// entry reads a line that starts with codes and a prefix.
func (c *codedRoutes) entry(line string) bool {
	code, rest := word(line)
	if len(code) > 5 || !isLetter(line[0]) {
		return false
	}
	for range 3 {
		var prefix string
		switch prefix, rest = word(rest); {
		case prefix == "" || prefix == "-":
			return false
		case len(prefix) < 4 && !isDigit(prefix[0]):
			continue
		}
		if strings.HasPrefix(rest, "255.") {
			var mask string
			mask, rest = word(rest)
			prefix += " " + mask
		} else if !strings.Contains(prefix, "/") {
			prefix = c.classful(prefix)
		}
		normal, ok := cidr(prefix)
		if !ok {
			c.whole = c.whole && (prefix == "" || !isDigit(prefix[0]) || !strings.Contains(prefix, "."))
			return false
		}
		protocol := routeCodes[code[0]]
		if protocol == "" || code == "DH" || code == "DP" {
			protocol = strings.ToLower(strings.TrimRight(code, "*+%&"))
		}
		c.begin(normal, protocol)
		c.hop(rest)
		return true
	}
	return false
}

func (c *codedRoutes) begin(prefix, protocol string) {
	c.whole = c.whole && !c.waiting
	c.route, c.waiting, c.recognised = Route{VRF: c.route.VRF, Prefix: prefix, Protocol: protocol}, true, true
}

// classful gives an address the length that its heading names or, outside that network, the length of its class.
func (c *codedRoutes) classful(address string) string {
	a, err := netip.ParseAddr(address)
	if err != nil || !a.Is4() {
		return address
	}
	length := 24
	if first := a.As4()[0]; first < 128 {
		length = 8
	} else if first < 192 {
		length = 16
	}
	if netip.PrefixFrom(a, length).Contains(c.subnetted.Addr()) {
		length = c.subnetted.Bits()
	}
	return address + "/" + strconv.Itoa(length)
}

// hop reads "[110/20] via 10.0.0.1, 1d18h, Ethernet1" and its like.
func (c *codedRoutes) hop(text string) {
	if c.route.Prefix == "" {
		return
	}
	r := c.route
	for text != "" && r.Interface == "" {
		var w string
		switch w, text = word(text); {
		case w != "" && isDigit(w[0]):
			c.target(&r, w)
		case w == "" || w == "is" || w == "directly" || w == "connected" || w == "a" || w == "summary" || w == "indirectly" || w == "via":
		case w[0] == '[':
			distance, metric, _ := strings.Cut(strings.TrimSuffix(w[1:], "]"), "/")
			r.Distance, r.Metric = intFrom(distance), intFrom(metric)
			c.route.Distance, c.route.Metric = r.Distance, r.Metric
		case w == "(nexthop": // in vrf NAME)
			w, text, _ = strings.Cut(strings.TrimPrefix(text, "in vrf "), ")")
			r.NextHopVRF = w
		case w == "(source" || w == "(egress":
			_, text, _ = strings.Cut(text, ")")
		case w == "(!)":
			r.Standby = "backup"
		case w[0] == '(':
			r.NextHopVRF = strings.Trim(w, "()")
		case w == "from" || w == "VNI" || w == "router-mac" || w == "label":
			_, text = word(text)
		default:
			c.target(&r, w)
		}
	}
	if r.NextHop == "" && r.Interface == "" {
		return
	}
	if c.waiting = false; strings.Contains(text, "(!)") {
		r.Standby = "backup"
	}
	if len(c.room) == 0 {
		c.room = make([]Route, 56) // 8 KB
	}
	c.room[0] = r
	c.emit(&c.room[0])
	c.room = c.room[1:]
}

// target takes a word as the next hop or the interface. Ages are neither.
func (c *codedRoutes) target(r *Route, w string) {
	if r.NextHop == "" {
		if c.hops[w] {
			r.NextHop = w
			return
		}
		address, vrf, _ := strings.Cut(w, "%")
		if ip, ok := IP(address); ok {
			if r.NextHop, r.NextHopVRF = ip, vrf; len(c.hops) < 4096 {
				c.hops[w] = ip == w
			}
			return
		}
	}
	if !isLetter(w[0]) {
		return
	}
	if r.Interface = c.ports[w]; r.Interface == "" && strings.ContainsAny(w, "0123456789") {
		name, _, _ := strings.Cut(w, "%")
		r.Interface = c.set.Port(name)
		c.ports[w] = r.Interface
	}
}

func (c *codedRoutes) heading(line string) {
	first, rest := word(line)
	for _, start := range []string{"Routing Table: ", "VRF: ", "VRF name: ", "IPv6 Routing Table - "} {
		if name, ok := strings.CutPrefix(line, start); ok {
			if name, _ = word(name); name == "" || strings.EqualFold(name, DefaultVRF) || isDigit(name[0]) && start[0] == 'I' {
				name = DefaultVRF
			}
			c.whole = c.whole && !c.waiting
			c.route, c.recognised = Route{VRF: name}, true
			return
		}
	}
	switch {
	case strings.HasPrefix(line, "Gateway of last resort"), strings.HasPrefix(line, "Default gateway is"):
		c.recognised = true
	case strings.HasPrefix(rest, "is subnetted"):
		c.subnetted, _ = netip.ParsePrefix(first)
	case strings.HasPrefix(line, "Routing entry for "):
		prefix, _ := word(line[len("Routing entry for "):])
		if prefix, ok := cidr(prefix); ok {
			c.begin(prefix, "")
		}
	case strings.HasPrefix(line, `Known via "`):
		name, numbers, _ := strings.Cut(line[len(`Known via "`):], `"`)
		c.route.Protocol = Routes.Column("protocol").Normal(name)
		if words := strings.FieldsFunc(numbers, isSeparator); len(words) > 3 {
			c.route.Distance, c.route.Metric = intFrom(words[1]), intFrom(words[3])
		}
	case first == "*":
		c.hop(rest)
	case !strings.HasPrefix(rest, "is "):
		// IOS XR breaks an attached IPv6 route's line before its age.
		if _, ok := IP(first); ok || c.waiting && isDigit(line[0]) && !strings.Contains(first, ".") {
			c.hop(line)
		}
	}
}
