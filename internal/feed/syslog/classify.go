package syslog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"netx/internal/platform"
	"netx/internal/platform/vendors"
)

// Other is the kind of a message that no rule places.
const Other = "other"

// Meaning is what a message says. Port, Peer, VRF and Part together tell one fault from the others of its kind.
type Meaning struct {
	Code     string // the message's name, or its program's
	Kind     string
	Effect   platform.SyslogEffect
	Layer    platform.LinkLayer
	Port     string // as the message spells it
	Peer     string
	VRF      string // empty for the default one
	Part     string
	Severity string // the device's own word, if it gave one
}

// Classify reads a message by its platform's rules. If p is nil, every platform's are tried.
func Classify(p *platform.Platform, m Message) Meaning {
	if p != nil {
		meaning, _ := dialects()[p.Syslog].classify(m)
		return meaning
	}
	best := Meaning{Code: m.Program, Kind: Other, Effect: platform.Notes}
	var last *platform.Syslog
	for _, p := range vendors.All {
		if p.Syslog == last {
			continue
		}
		last = p.Syslog
		meaning, ok := dialects()[last].classify(m)
		if ok {
			return meaning
		} else if best.Code == m.Program {
			best.Code = meaning.Code
		}
	}
	return best
}

type rule struct {
	platform.SyslogRule
	code, text *regexp.Regexp
}

type dialect struct {
	code  *regexp.Regexp
	rules []rule
	// A network has few message names, and most match no rule, so a storm mostly skips the expressions.
	byCode *lru.Cache[string, []*rule]
}

var dialects = sync.OnceValue(func() map[*platform.Syslog]*dialect {
	all := map[*platform.Syslog]*dialect{}
	for _, p := range vendors.All {
		s := p.Syslog
		if all[s] != nil {
			continue
		}
		d := &dialect{code: regexp.MustCompile(`^(?:` + s.Code + `)`)}
		d.byCode, _ = lru.New[string, []*rule](4096) // fails only for a size below one
		for _, r := range s.Rules {
			d.rules = append(d.rules, rule{r, regexp.MustCompile(`^(?:` + r.Code + `)$`), regexp.MustCompile(`^(?is:` + r.Text + `)`)})
		}
		all[s] = d
	}
	return all
})

// maxRead is how much of a message the rules see, which bounds their time.
const maxRead = 1024

func (d *dialect) classify(m Message) (Meaning, bool) {
	var head groups
	text := m.Text[:min(len(m.Text), maxRead)]
	length, _ := head.match(d.code, text)
	code := cmp.Or(head.code, m.ID, m.Program)
	for _, r := range d.named(code) {
		g := head
		if _, ok := g.match(r.text, text[length:]); !ok {
			continue
		}
		g.match(r.code, code)
		meaning := Meaning{Code: code, Kind: r.Kind, Effect: cmp.Or(r.Effect, effectOf(g.was, g.state)), Layer: r.Layer,
			Port: g.port, Peer: g.peer, Part: g.part, Severity: strings.ToLower(g.severity)}
		if r.Kind == "" {
			meaning.Kind = kindOf(g.kind)
		}
		if !slices.Contains(defaultVRFs, strings.ToLower(g.vrf)) {
			meaning.VRF = g.vrf
		}
		return meaning, true
	}
	return Meaning{Code: code, Kind: Other, Effect: platform.Notes}, false
}

func (d *dialect) named(code string) []*rule {
	rules, ok := d.byCode.Get(code)
	if !ok && len(code) < 128 {
		for i := range d.rules {
			if d.rules[i].code.MatchString(code) {
				rules = append(rules, &d.rules[i])
			}
		}
		d.byCode.Add(strings.Clone(code), rules)
	}
	return rules
}

type groups struct{ code, port, peer, vrf, part, state, was, kind, severity string }

// match adds the named groups of a match to g, and returns its length.
func (g *groups) match(re *regexp.Regexp, text string) (int, bool) {
	found := re.FindStringSubmatch(text)
	if found == nil {
		return 0, false
	}
	for i, name := range re.SubexpNames() {
		value := strings.TrimSpace(found[i])
		if value == "" {
			continue
		}
		switch name {
		case "code":
			g.code = value
		case "port":
			g.port = value
		case "peer":
			g.peer = value
		case "vrf":
			g.vrf = value
		case "state":
			g.state = value
		case "was":
			g.was = value
		case "severity":
			g.severity = value
		case "part":
			g.part = strings.TrimSpace(g.part + " " + value)
		case "kind":
			g.kind = value + " " + g.kind
		}
	}
	return len(found[0]), true
}

var (
	defaultVRFs = strings.Fields("default master public _public_ base")
	wellStates  = strings.Fields("up full established operational inservice ok normal recovered recovery clear cleared disappeared")
	// A session passes through these on its way up, and a pair of OSPF routers may rest in the first three.
	restStates    = strings.Fields("2way 2-way twoway")
	passingStates = strings.Fields("init initializing attempt exstart exchangestart exchange loading connect opensent openconfirm reset")
)

// effectOf reads a change of state. A word that it doesn't know is a fault, never a recovery.
func effectOf(was, state string) platform.SyslogEffect {
	was, state = strings.ToLower(was), strings.ToLower(state)
	switch {
	case slices.Contains(wellStates, state):
		return platform.Clears
	case slices.Contains(restStates, state), slices.Contains(restStates, was):
		return platform.Notes
	case slices.Contains(wellStates, was):
		return platform.Raises
	case slices.Contains(passingStates, state), state == "active" && was != "":
		return platform.Notes
	}
	return platform.Raises
}

// kindWords is in order: an optic's power is optics, and a power supply's fan is a fan.
var kindWords = []struct{ kind, words string }{
	{"optics", "optic xcvr transceiver sfp"}, {"fan", "fan rpm"}, {"temperature", "temp thermal hot"},
	{"power", "power pwr pem psu volt vin vout"}, {"link", "link"}, {"bgp", "bgp"}, {"ospf", "ospf"}, {"ldp", "ldp"},
}

func kindOf(text string) string {
	text = strings.ToLower(text)
	for _, k := range kindWords {
		for word := range strings.FieldsSeq(k.words) {
			if at := strings.Index(text, word); at == 0 || at > 0 && (len(word) > 3 || word == "fan" || text[at-1] == ' ') {
				return k.kind
			}
		}
	}
	return Other
}
