package insight

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/parse"
	"netx/internal/state"
)

// Incident is one fault, and the alarms that it explains.
type Incident struct {
	ID           string         `json:"id"` // the same for as long as its cause is in the same place
	Summary      string         `json:"summary"`
	Cause        Cause          `json:"cause"`
	Confidence   Confidence     `json:"confidence"`
	Severity     alarm.Severity `json:"severity"`
	Since        db.Time        `json:"since"`
	AlarmCount   int            `json:"alarm_count"`
	CutOffCount  int            `json:"cut_off_count,omitempty"` // devices that have no way left to the core
	CutOff       []string       `json:"cut_off,omitempty"`       // the first of them
	Acknowledged bool           `json:"acknowledged,omitempty"`  // all its alarms are
	Expected     bool           `json:"expected,omitempty"`      // all its alarms are in a maintenance window
	Evidence     []string       `json:"evidence"`
	Advice       string         `json:"advice"`
	Commands     []Command      `json:"next_commands,omitempty"`
}

// Cause is where a fault is. The lists hold the first few.
type Cause struct {
	Kind    CauseKind `json:"kind"`
	Devices []string  `json:"devices"`
	Ports   []string  `json:"ports"` // as device:port
	Site    string    `json:"site,omitempty"`
	// FaultyEnd is the device whose end of a link is at fault, or Between. It is empty if nothing shows which.
	FaultyEnd string `json:"faulty_end,omitempty"`
}

// Between is the FaultyEnd of a link whose two ends are sound.
const Between = "between"

// Command is one to run with execManagedNe.
type Command struct {
	Device  string `json:"device"`
	Command string `json:"command"`
}

// named is how many devices or ports an incident lists.
const named = 8

func endName(device, port string) string {
	if port == "" {
		return device
	}
	return device + ":" + port
}

func (c *circuit) names() (ends []string) {
	for i, s := range c.ends {
		if s != nil {
			ends = append(ends, endName(s.Name, c.ports[i]))
		}
	}
	slices.Sort(ends)
	return ends
}

// ports are those at which the cause is.
func (f *finding) ports() []string {
	ports := []string{}
	for _, c := range f.circuits {
		for i, s := range c.ends {
			if s != nil && c.ports[i] != "" && !f.lost && (f.kind != CardFailure || s == f.spots[0]) {
				ports = append(ports, endName(s.Name, c.ports[i]))
			}
		}
	}
	for _, s := range f.symptoms {
		if f.circuits == nil && s.Port != "" && !f.lost {
			ports = append(ports, endName(s.spot.Name, s.Port))
		}
	}
	return distinct(ports)
}

// describe puts a finding in words, from its alarms alone.
func (q *inquiry) describe(f *finding) Incident {
	devices, ports := namesOf(f.spots), f.ports()
	in := Incident{ID: fmt.Sprintf("inc_%08x", xxhash.Sum64String(strings.Join(slices.Concat(devices, ports), "\n")+f.topic())>>32),
		Cause: Cause{Kind: f.kind, Devices: clip.First(devices, named), Ports: clip.First(ports, named)}, Confidence: f.confidence, Severity: f.severity, Since: f.since(),
		AlarmCount: len(f.symptoms), CutOffCount: len(f.cutOff), CutOff: clip.First(namesOf(f.cutOff), named), Acknowledged: f.acknowledged(), Expected: q.expected(f)}
	if f.kind == SitePower {
		in.Cause.Site = f.spots[0].Area
	}
	summary, advice := f.words(devices, ports)
	in.Summary, in.Advice, in.Evidence, in.Commands = q.say(summary), q.say(advice), each(f.evidence(), q.say), q.commands(f)
	return in
}

// topic tells apart the findings that are on one device and at no port.
func (f *finding) topic() string {
	if f.local() && f.symptoms != nil {
		return string(f.symptoms[0].Kind)
	}
	return ""
}

func textOf(a *alarm.Outline) string {
	return brief(cmp.Or(a.Text, a.Object, string(a.Kind)))
}

func (f *finding) words(devices, ports []string) (summary, advice i18n.Msg) {
	where := some(devices)
	if len(f.circuits) == 1 && !f.lost {
		where = strings.Join(f.circuits[0].names(), " – ")
	}
	switch f.kind {
	case SitePower:
		return i18n.M("Power has failed at the site of %s.", where), i18n.M("Have the site's mains, rectifiers and batteries checked.")
	case DeviceDown:
		if advice = i18n.M("Check its power and its console. Its neighbours' ports show whether it sends light."); f.confidence == Low {
			return i18n.M("%s is down, or its only link is.", where), advice
		}
		return i18n.M("%s is down.", where), advice
	case CardFailure:
		return i18n.M("A card of %s has failed, with %d ports.", devices[0], len(f.circuits)), i18n.M("Read the device's log and the state of its cards.")
	case ConfigChange:
		effect, _ := f.effect.words(namesOf(f.effect.spots), f.effect.ports())
		return i18n.M("The configuration of %s was changed at %s, just before this: %s", devices[0], f.change.to, effect), i18n.M("Read the change with diffConfig, and ask its author before it is undone.")
	case PortFlapping:
		return i18n.M("%s is flapping.", where), i18n.M("Compare light levels and errors at both ends, and consider taking the link out of service.")
	case Unreachable:
		return i18n.M("No answer from %s, though no neighbour reports a loss.", where), i18n.M("Check the management path first: traffic may still flow.")
	case SessionDown:
		return i18n.M("Sessions of %s are down, and no failed link explains it.", where), i18n.M("Compare the session's settings and state at both ends.")
	case PortDown:
		if len(ports) > 0 {
			where = some(ports)
		}
		return i18n.M("%s is down, and its far end is unknown.", where), i18n.M("The port's description may say what is on it.")
	case Equipment:
		return i18n.M("%s reports: %s", where, textOf(f.symptoms[0].Outline)), i18n.M("Read the device's log and the state of its cards.")
	}
	if advice = i18n.M("Compare both ends: whether each is enabled, and the light that each sends and receives."); !f.circuits[0].portDown {
		return i18n.M("The link %s has lost its routing.", where), advice
	}
	return i18n.M("The link %s is down.", where), advice
}

func (f *finding) evidence() (lines []i18n.Msg) {
	quote := func(s *symptom) {
		lines = append(lines, i18n.M("%s at %s: %s", s.spot.Name, s.RaisedAt, textOf(s.Outline)))
	}
	if f.change != nil && f.change.logged != "" {
		lines = append(lines, i18n.M("%s at %s: %s", f.change.node.Name, f.change.to, brief(f.change.logged)))
	}
	if f.proof != nil {
		quote(f.proof)
	}
	if f.lost {
		lines = append(lines, i18n.M("Its neighbours have lost it: %s.", some(namesOf(f.witnesses()))))
	}
	// The most telling alarm of each of two devices.
	rank := func(s *symptom) int {
		if s.Kind == alarm.Unreachable && (f.lost || f.kind == Unreachable) && slices.Contains(clip.First(f.spots, named), s.spot) {
			return 0
		} else if s.Kind == alarm.Link && parse.ParentPort(s.Port) == s.Port {
			return 1
		}
		return 2
	}
	var quoted *spot
	for range 2 {
		if rest := only(f.symptoms, func(s *symptom) bool { return s != f.proof && s.spot != quoted }); rest != nil {
			best := slices.MinFunc(rest, func(a, b *symptom) int { return rank(a) - rank(b) })
			quote(best)
			quoted = best.spot
		}
	}
	if len(f.symptoms) > 2 {
		lines = append(lines, i18n.M("Alarms by kind: %s.", f.tally()))
	}
	switch {
	case f.symptoms == nil:
		lines = append(lines, i18n.M("No alarm tells of it. The link has been marked missing since %s.", f.at))
	case f.confidence == Low && (f.kind == DeviceDown || f.kind == LinkDown && f.cutOff != nil):
		lines = append(lines, i18n.M("Only one side can be heard, and from there a cut link and a dead device look the same."))
	case f.kind == LinkDown && (!f.circuits[0].said[0] || !f.circuits[0].said[1]):
		lines = append(lines, i18n.M("Only one end has reported it."))
	}
	return lines
}

// witnesses are the working devices at the far ends of its circuits.
func (f *finding) witnesses() (spots []*spot) {
	for _, c := range f.circuits {
		for i, s := range c.ends {
			if s != nil && !s.dark && (c.said[i] || c.symptoms == nil) {
				spots = append(spots, s)
			}
		}
	}
	return spots
}

func (f *finding) tally() string {
	counts := map[alarm.Kind]int{}
	for _, s := range f.symptoms {
		counts[s.Kind]++
	}
	return strings.Join(each(slices.Sorted(maps.Keys(counts)), func(k alarm.Kind) string { return fmt.Sprint(k, " ", counts[k]) }), ", ")
}

var sessionTables = map[alarm.Kind]*parse.Table{alarm.BGP: parse.BGPNeighbors, alarm.OSPF: parse.OSPFNeighbors, alarm.ISIS: parse.ISISNeighbors,
	alarm.LDP: parse.LDPNeighbors, alarm.BFD: parse.BFDSessions, alarm.Optics: parse.Optics}

// commands are those that would confirm a finding, in the words of each device's platform.
func (q *inquiry) commands(f *finding) (commands []Command) {
	spots, tables := f.spots, []*parse.Table{parse.Interfaces, parse.Optics}
	switch {
	case f.lost:
		spots = f.witnesses()
	case f.kind == Unreachable, f.kind == SitePower:
		tables = []*parse.Table{parse.Facts}
	case !slices.ContainsFunc(f.circuits, func(c *circuit) bool { return c.portDown }) && f.symptoms != nil && f.kind != PortDown:
		tables = []*parse.Table{sessionTables[f.symptoms[0].Kind]}
	}
	for _, s := range clip.First(spots, 2) {
		d := q.device(s.Node)
		for _, t := range tables {
			if d == nil || t == nil {
				continue
			}
			for _, command := range clip.First(state.Commands(d.Platform(), t), 1) {
				if c := (Command{d.Name, command}); !slices.Contains(commands, c) {
					commands = append(commands, c)
				}
			}
		}
	}
	return commands
}
