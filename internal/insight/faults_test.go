package insight_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
)

// This file plays the network: it breaks things, and works out which messages would reach netx. It uses nothing of
// the analysis or of package topology.

type router struct {
	name, area, address string
	core                bool
	ports               []*socket
	skew                time.Duration
}

type socket struct {
	router *router
	name   string
	card   int
	far    *socket
}

type world struct {
	routers []*router
	cables  []*socket // one end of each
}

const portsPerCard = 4

// newWorld gives each pair of core or aggregation routers a site, and puts ports on cards, which the files don't.
func newWorld(links [][]string) *world {
	w, named := &world{}, map[string]*router{}
	plug := func(name string) *socket {
		r := named[name]
		if r == nil {
			r = &router{name: name, area: name, address: fmt.Sprintf("198.18.%d.%d", len(named)/250, 1+len(named)%250), core: strings.Contains(name, "-CR-")}
			if r.core || strings.Contains(name, "-AGG-") {
				r.area = name[:strings.LastIndexByte(name, '-')]
			}
			named[name], w.routers = r, append(w.routers, r)
		}
		n := len(r.ports)
		r.ports = append(r.ports, &socket{router: r, card: n / portsPerCard, name: fmt.Sprintf("GE0/%d/%d", n/portsPerCard, n%portsPerCard)})
		return r.ports[n]
	}
	for _, l := range links {
		a, b := plug(l[0]), plug(l[2])
		a.far, b.far, w.cables = b, a, append(w.cables, a)
	}
	return w
}

func (w *world) files() (devices, links string) {
	var d, l strings.Builder
	d.WriteString("name,host,platform,username,password,area,role\n")
	for _, r := range w.routers {
		fmt.Fprintf(&d, "%s,%s,huawei_vrp,nobody,never-used,%s,%s\n", r.name, r.address, r.area, map[bool]string{true: "core"}[r.core])
	}
	l.WriteString("a_device,a_port,b_device,b_port\n")
	for _, c := range w.cables {
		fmt.Fprintf(&l, "%s,%s,%s,%s\n", c.router.name, c.name, c.far.router.name, c.far.name)
	}
	return d.String(), l.String()
}

type truth struct {
	kind    string
	devices []string
}

type loss struct {
	at    db.Time
	light bool // the port goes down, and not only its protocols
}

// trial is one night.
type trial struct {
	*world
	*rand.Rand
	now       db.Time
	outOfBand bool // a router that is cut off can still be heard
	dead      map[*router]bool
	lost      map[*socket]loss
	lostAt    map[*router]db.Time
	reports   []alarm.Report
	truths    []truth
}

var faultKinds = []string{"link_down", "device_down", "card_failure", "site_power", "port_flapping", "config_change"}

func (t *trial) between(from, to time.Duration) time.Duration {
	return from + time.Duration(t.Int64N(int64(to-from)))
}

func pick[T any](t *trial, all []T) T { return all[t.IntN(len(all))] }

// say sends a message by its router's clock. A fifth of the alarms and clears never arrive.
func (t *trial) say(r *router, at db.Time, report alarm.Report) {
	if report.Action == alarm.Note || t.IntN(5) > 0 {
		report.Host, report.At, report.Cause = r.name, at.Add(r.skew), "message"
		t.reports = append(t.reports, report)
	}
}

func (t *trial) raise(r *router, at db.Time, kind alarm.Kind, severity alarm.Severity, port, peer string) {
	t.say(r, at, alarm.Report{Action: alarm.Raise, Kind: kind, Severity: severity, Port: port, Peer: peer})
}

func (t *trial) cut(s *socket, l loss) {
	if _, already := t.lost[s]; !already {
		t.lost[s], t.lost[s.far] = l, l
	}
}

// reached is the routers that have a way to a core router.
func (t *trial) reached() map[*router]bool {
	seen := map[*router]bool{}
	var walk func(*router)
	walk = func(r *router) {
		if seen[r] || t.dead[r] {
			return
		}
		seen[r] = true
		for _, s := range r.ports {
			if _, lost := t.lost[s]; !lost {
				walk(s.far.router)
			}
		}
	}
	for _, r := range t.routers {
		if r.core {
			walk(r)
		}
	}
	return seen
}

func newTrial(w *world, seed uint64, kinds ...string) *trial {
	t := &trial{world: w, Rand: rand.New(rand.NewPCG(seed, 10)), now: db.Now(), dead: map[*router]bool{}, lost: map[*socket]loss{}, lostAt: map[*router]db.Time{}}
	t.outOfBand = t.IntN(4) == 0
	for _, r := range w.routers {
		if r.skew = t.between(-90*time.Second, 90*time.Second); t.IntN(50) == 0 { // the wrong time zone
			r.skew -= time.Duration(1+t.IntN(8)) * time.Hour
		}
	}
	t.noise()
	start := t.now.Add(-t.between(12*time.Minute, 25*time.Minute))
	for _, kind := range kinds {
		at := start.Add(t.between(0, 2*time.Minute))
		t.fail(kind, at)
		t.noteLosses(at)
	}
	t.tell()
	slices.SortStableFunc(t.reports, func(a, b alarm.Report) int { return int(a.At - b.At) })
	return t
}

func (t *trial) noteLosses(at db.Time) {
	reached := t.reached()
	for _, r := range t.routers {
		if !reached[r] && t.lostAt[r] == 0 {
			t.lostAt[r] = at
		}
	}
}

// noise is what any network has: links and a router that have been down for hours or weeks, slight alarms old and
// new, customers' ports and sessions, and changes that do no harm.
func (t *trial) noise() {
	old := func() db.Time { return t.now.Add(-t.between(3*time.Hour, pick(t, []time.Duration{24, 720})*time.Hour)) }
	for range 3 {
		at := old()
		t.cut(pick(t, t.cables), loss{at, true})
		t.noteLosses(at)
	}
	if r, at := pick(t, t.routers), old(); len(r.ports) <= 2 {
		t.kill(r, at)
		t.noteLosses(at)
	}
	for i := range 30 + len(t.routers)/20 {
		r, at := pick(t, t.routers), old()
		if i%3 == 0 {
			at = t.now.Add(-t.between(2*time.Minute, 40*time.Minute))
		}
		severity := pick(t, []alarm.Severity{alarm.Warning, alarm.Minor, alarm.Major, alarm.Critical})
		switch kind := pick(t, []alarm.Kind{alarm.Fan, alarm.Temperature, alarm.Resource, alarm.Power, alarm.Hardware, alarm.Link, alarm.BGP, alarm.Config}); kind {
		case alarm.Link:
			t.raise(r, at, kind, severity, fmt.Sprint("GE0/9/", t.IntN(24)), "")
		case alarm.BGP:
			t.raise(r, at, kind, severity, "", fmt.Sprint("203.0.113.", t.IntN(250)))
		case alarm.Config:
			t.say(r, at, alarm.Report{Action: alarm.Note, Kind: kind})
		default:
			t.raise(r, at, kind, severity, "", "")
		}
	}
}

func (t *trial) kill(r *router, at db.Time) {
	t.dead[r] = true
	for _, s := range r.ports {
		t.cut(s, loss{at, true})
	}
}

// fail breaks something that works.
func (t *trial) fail(kind string, at db.Time) {
	for {
		s := pick(t, t.cables)
		if t.IntN(2) == 0 {
			s = s.far
		}
		r := s.router
		if kind == "device_down" { // any router, not one by its number of cables
			r = pick(t, t.routers)
		}
		site := slices.DeleteFunc(slices.Clone(t.routers), func(o *router) bool { return o.area != r.area })
		card := slices.DeleteFunc(slices.Clone(r.ports), func(o *socket) bool { return o.card != s.card })
		_, lost := t.lost[s]
		taken := slices.ContainsFunc(t.truths, func(f truth) bool {
			return slices.Contains(f.devices, r.name) || slices.Contains(f.devices, s.far.router.name)
		})
		if lost || taken || t.lostAt[r] != 0 || kind == "site_power" && len(site) < 2 || kind == "card_failure" && (len(r.ports) <= portsPerCard || len(card) < 2) {
			continue
		}
		devices := []string{r.name}
		switch kind {
		case "link_down":
			devices = append(devices, s.far.router.name)
			t.cut(s, loss{at, true})
		case "device_down":
			t.kill(r, at)
		case "card_failure":
			t.raise(r, at, alarm.Hardware, alarm.Critical, "", "")
			for _, o := range card {
				t.cut(o, loss{at, true})
			}
		case "site_power":
			devices = nil
			mains := at.Add(-t.between(time.Second, 40*time.Minute))
			for _, o := range site {
				devices = append(devices, o.name)
				t.raise(o, mains, alarm.Power, alarm.Critical, "", "")
				t.kill(o, at.Add(t.between(0, 30*time.Second)))
			}
		case "port_flapping":
			devices = append(devices, s.far.router.name)
			t.flap(s, at)
		case "config_change": // it shuts a port, or breaks the routing protocol on one or on all
			t.say(r, at.Add(-t.between(time.Second, 90*time.Second)), alarm.Report{Action: alarm.Note, Kind: alarm.Config})
			how := t.IntN(3)
			for _, o := range r.ports {
				if o == s || how == 0 {
					t.cut(o, loss{at, how == 1})
				}
			}
		}
		slices.Sort(devices)
		t.truths = append(t.truths, truth{kind, devices})
		return
	}
}

func (t *trial) flap(s *socket, from db.Time) {
	for at, action := from, alarm.Raise; at < t.now.Add(-2*time.Minute); at, action = at.Add(t.between(15*time.Second, 90*time.Second)), alarm.Raise+alarm.Clear-action {
		for _, end := range []*socket{s, s.far} {
			t.say(end.router, at, alarm.Report{Action: action, Kind: alarm.Link, Severity: alarm.Major, Port: end.name})
			t.say(end.router, at, alarm.Report{Action: action, Kind: alarm.OSPF, Severity: alarm.Major, Port: end.name, Peer: end.far.router.address})
		}
	}
}

// tell has each router that can be heard report its losses, a poller miss those that can't, and two reflectors lose their sessions.
func (t *trial) tell() {
	reflectors := slices.DeleteFunc(slices.Clone(t.routers), func(r *router) bool { return !r.core })[:2]
	heard := func(r *router, at db.Time) bool {
		return t.lostAt[r] == 0 || t.lostAt[r] > at.Add(time.Minute) || t.outOfBand && !t.dead[r]
	}
	for _, r := range t.routers {
		for _, s := range r.ports {
			l, lost := t.lost[s]
			if !lost || !heard(r, l.at) {
				continue
			}
			if l.light {
				t.raise(r, l.at, alarm.Link, alarm.Major, s.name, "")
			}
			t.raise(r, l.at.Add(t.between(0, 40*time.Second)), alarm.OSPF, alarm.Major, s.name, s.far.router.address)
			if r.area != r.name { // only the backbone runs BFD
				t.raise(r, l.at, alarm.BFD, alarm.Major, s.name, "10.9.9.9")
			}
		}
		at := t.lostAt[r]
		if at == 0 {
			continue
		}
		if !heard(r, at) {
			t.raise(&router{name: r.name}, at.Add(t.between(30*time.Second, 5*time.Minute)), alarm.Unreachable, alarm.Critical, "", "")
		}
		for _, rr := range reflectors {
			for _, pair := range [][2]*router{{rr, r}, {r, rr}} {
				if heard(pair[0], at) {
					t.raise(pair[0], at.Add(t.between(time.Minute, 3*time.Minute)), alarm.BGP, alarm.Major, "", pair[1].address)
				}
			}
		}
	}
}

// loudest is the guess to beat: the devices with the most alarms.
func (t *trial) loudest(n int) []string {
	counts := map[string]int{}
	for _, r := range t.reports {
		if r.Action == alarm.Raise {
			counts[r.Host]++
		}
	}
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b string) int { return counts[b] - counts[a] })
	return names[:n]
}
