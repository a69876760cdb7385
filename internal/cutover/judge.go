package cutover

import (
	"slices"
	"strconv"
	"strings"

	"netx/internal/parse"
)

// A view is one router's rows of one sheet, before and now.
type view struct {
	charter
	base, now *index
	sample    *Batch
	waived    bool
	claims    map[int32]string   // the service that each row of now was taken for
	rivals    map[string][]int32 // rows of now, by their anonymous keys; nil until it is needed
}

// A judge judges one sheet.
type judge struct {
	*rules
	scope      *scope
	succession *succession
	acceptance bool
	views      map[*router]*view // of the routers in the move
	card       *Card
	out        *sheetWriter

	key, probeKey               []byte
	probe, hostRoute            row
	was, left, arrived, waiting row // room for the rows at hand
}

// moves judges the rows of an old router that are due to move, and the loose ones that followed them.
func (j *judge) moves(v *view) {
	demandOf := j.scope.demandsIn(j.rules)
	for i := range v.base.size() {
		was := v.base.row(i, &j.was)
		c := v.course(was)
		if d := demandOf(c, was); d != nil || c.loose {
			j.move(v, i, was, c, d)
		}
	}
}

// An arrival is a row as one target has it.
type arrival struct {
	view    *view
	port    string
	at      int32
	cells   row // until the next search
	quality int // absent, present, healthy, intact
}

const (
	absent = iota
	present
	healthy
	intact
)

// seek looks for a row on its targets, and returns the best. blind is a target that has no data, if any hasn't.
func (j *judge) seek(v *view, was row, c *course) (best arrival, blind *view) {
	for _, t := range c.targets {
		a := arrival{view: j.views[t.router], port: t.port}
		fits := func(cells row) bool { return j.healthy(cells) && len(j.altered(v, was, a.view, cells)) == 0 }
		j.key = j.appendKey(j.key[:0], was, v.ports, t.port)
		at, cells, fit := a.view.now.match(j.key, &j.arrived, fits)
		switch a.at, a.cells = at, cells; {
		case !a.view.now.known:
			blind = a.view
		case fit:
			a.quality = intact
		case j.healthy(cells):
			a.quality = healthy
		case cells != nil:
			a.quality = present
		}
		if best.view == nil || a.quality > best.quality {
			best = a
		}
	}
	if len(c.targets) > 1 {
		best.cells = best.view.now.row(best.at, &j.arrived)
	}
	return best, blind
}

// altered names the fields of a moved row that aren't as they were. Some platforms print a BGP route's own next hop and
// others the gateway that leads to it, so between two platforms either will do.
func (j *judge) altered(from *view, was row, to *view, now row) []string {
	names := j.differing(was, now, true)
	if j.table == parse.Routes && from.Platform != to.Platform && slices.Contains(names, "next_hop") &&
		(j.leadsTo(from, from.base, was, now[j.address]) || j.leadsTo(to, to.now, now, was[j.address])) {
		return slices.DeleteFunc(names, func(name string) bool { return name == "next_hop" })
	}
	return names
}

// leadsTo reports whether a table has a host route to a route's next hop through a gateway.
func (j *judge) leadsTo(v *view, x *index, route row, gateway string) bool {
	hop, length := route[j.address], "/32"
	if strings.Contains(hop, ":") {
		length = "/128"
	}
	j.probe = append(j.probe[:0], route...)
	j.probe[slices.Index(j.columns, "prefix")] = hop + length
	for _, vrf := range []string{route[j.vrf], parse.DefaultVRF} {
		j.probe[j.vrf] = vrf
		j.probeKey = j.appendKey(j.probeKey[:0], j.probe, v.ports, "")
		if _, _, found := x.match(j.probeKey, &j.hostRoute, func(cells row) bool { return cells[j.address] == gateway }); found {
			return true
		}
	}
	return false
}

// settle keeps a row that was judged as moving from being judged again as damage, on either side.
func (j *judge) settle(v *view, i, left int32, was row, c *course) {
	v.base.settle(i)
	v.now.settle(left)
	if j.Several && !j.keyedByPort {
		v.base.entries[v.base.find(v.base.key(i))].planned = true
	}
	for _, t := range c.targets {
		target := j.views[t.router]
		j.key = j.appendKey(j.key[:0], was, v.ports, t.port)
		if target.now.settleAll(j.key); target.partners == nil || t.port != c.port && j.keyedByPort && target.due[t.port] == nil {
			target.base.settleAll(j.key)
		}
	}
}

func (j *judge) move(v *view, i int32, was row, c *course, d *demand) {
	leftAt, left, there := v.now.match(v.base.key(i), &j.left, func(cells row) bool {
		return j.healthy(cells) && (!j.Several || j.differing(was, cells, false) == nil && v.course(cells).port == c.port)
	})
	if d == nil && (there || !v.now.known || !j.healthy(was)) {
		return
	}
	a, blind := j.seek(v, was, c)
	as := was
	if a.quality < intact && j.succession.leaving(j.rules, was) { // both ends of its link are being replaced
		for _, t := range c.targets {
			if heir, _ := j.successor(j.views[t.router], t.port, was); heir != nil {
				as = heir
			}
		}
		a, blind = j.seek(v, as, c)
	}
	j.key = j.appendKey(j.key[:0], as, v.ports, a.port)
	_, waiting, had := a.view.base.match(j.key, &j.waiting, func(cells row) bool {
		return j.healthy(cells) && (!j.Several || j.differing(was, cells, true) == nil)
	})
	unknown := blind != nil && a.quality < intact || !v.now.known && !v.waived
	if d == nil && !unknown && (a.quality < healthy || had || a.view == v) { // it didn't follow, so it is damage
		return
	}
	j.settle(v, i, leftAt, as, c)
	current := d != nil && !d.previous
	switch {
	case !j.healthy(was), j.Passive && (a.quality == absent || v.down[c.port]): // it was no service
		j.card.Steady++
		return
	case unknown:
		if j.card.Unknown++; current && (blind != nil && !blind.waived || !v.now.known && !v.waived) {
			j.card.Total++
		}
		return
	}
	arrived := a.cells
	old, fresh := j.fate(was, left), j.fate(waiting, arrived)
	if !v.now.known {
		old.kind = ""
	}
	f := finding{from: v.number, to: a.view.number, expected: d != nil, previous: d != nil && d.previous, moved: true, oldKind: old.kind, newKind: fresh.kind,
		port: a.port, was: v.base.line(i), left: v.now.line(leftAt), now: a.view.now.line(a.at)}
	mayStay := c.stays || j.Passive || a.view == v && !j.keyedByPort
	j.decide(&f, a, old, fresh, !there || mayStay, v)
	if f.verdict == Anomaly && a.quality == healthy {
		f.changes = j.altered(v, was, a.view, arrived)
	}
	if v.base.entries[i].repeated || a.at != none && a.view.now.entries[a.at].repeated {
		j.card.duplicate(v.Name + " " + printed(j.rules.key, was, "|"))
	}
	j.claim(v, was, a)
	j.record(f)
}

// decide gives the verdict on a row that is due.
func (j *judge) decide(f *finding, a arrival, old, fresh fate, left bool, v *view) {
	matches := func(pattern func(old, fresh fate) bool) bool { return pattern(old, fresh) }
	success := slices.IndexFunc(j.success, matches)
	if len(j.success) == 0 && left && a.quality >= healthy {
		success = 0
	}
	switch anomaly := slices.IndexFunc(j.anomaly, matches); {
	case left && a.quality < healthy && v.sample != nil && a.view.sample.predates(v.sample):
		f.verdict, f.rule = AwaitingPeer, "target_sample_predates_source"
	case left && a.quality < healthy:
		f.verdict, f.rule = Lost, "service_not_received"
	case success >= 0 && a.quality < healthy:
		f.verdict, f.rule = Anomaly, "target_unhealthy"
	case success >= 0 && a.quality < intact:
		f.verdict, f.rule = Anomaly, "service_content_changed"
	case success == 0:
		f.verdict, f.rule = Migrated, "success#1"
	case success > 0:
		f.verdict, f.rule = Migrated, "success#"+strconv.Itoa(success+1)
	case anomaly >= 0:
		f.verdict, f.rule = Anomaly, "anomaly#"+strconv.Itoa(anomaly+1)
	case j.acceptance:
		f.verdict, f.rule = Unfinished, "heuristic:unfinished"
	default:
		f.verdict, f.rule = Migrating, "heuristic:migrating"
	}
	switch {
	case !f.previous, f.verdict == Lost, f.verdict == Anomaly:
	case f.verdict == Migrated:
		f.verdict, f.rule = MigratedPrevious, "previous_batch_received"
	default:
		f.verdict, f.rule = UnfinishedPrevious, "previous_batch_not_received"
	}
}

// predates reports whether a batch was over before another, of a later capture, began.
func (b *Batch) predates(other *Batch) bool {
	return b.Snapshot != other.Snapshot && !b.Saved && !other.Saved && b.EndedAt < other.StartedAt
}

// mergeable reports whether the rows of several ports may become one.
func (r *rules) mergeable() bool {
	return !r.keyedByPort || r.Several || r.Passive || r.table == parse.Interfaces
}

// claim notes when two services are taken for one row, which can't show that both arrived.
func (j *judge) claim(v *view, was row, a arrival) {
	if a.at == none || j.mergeable() {
		return
	}
	name := v.Name + " " + printed(j.rules.key, was, "|")
	if other, taken := a.view.claims[a.at]; taken {
		j.card.duplicate(other + " + " + name)
	}
	a.view.claims[a.at] = name
}

// planned reports whether a key is that of a row that is moving. Every router's path to it may then change.
func (j *judge) planned(key []byte) bool {
	for _, v := range j.views {
		if at := v.base.find(key); at != none && v.base.entries[at].planned {
			return true
		}
	}
	return false
}

// rest judges the rows of a router that should have stayed as they were.
func (j *judge) rest(v *view) {
	if !v.base.known || !v.now.known {
		for _, e := range v.base.entries {
			if !e.settled {
				j.card.Unknown++
			}
		}
		return
	}
	for i := range v.base.size() {
		if !v.base.entries[i].settled {
			j.stay(v, i)
		}
	}
	for i := range v.now.size() {
		if !v.now.entries[i].settled && (!j.Several || !j.planned(v.now.key(i))) && !j.ofTarget(v, v.now.row(i, &j.left)) {
			j.record(finding{verdict: UnexpectedNew, rule: "out_of_expect:added", from: v.number, to: v.number, newKind: Added, now: v.now.line(i)})
		}
	}
}

// ofTarget reports whether a row only describes a port that was waiting for its cable.
func (j *judge) ofTarget(v *view, cells row) bool {
	return j.Passive && v.involved && v.down[v.course(cells).port]
}

func (j *judge) stay(v *view, i int32) {
	key := v.base.key(i)
	if at := v.now.find(key); at != none && v.now.line(at) == v.base.line(i) {
		v.now.settle(at)
		j.card.Steady++
		return
	}
	was := v.base.row(i, &j.was)
	at, now, same := v.now.match(key, &j.left, func(cells row) bool { return j.fate(was, cells).kind == Unchanged })
	if !same && j.succeed(v, i, was) {
		return
	}
	v.now.settle(at)
	f := finding{verdict: Anomaly, rule: "out_of_expect:anomaly", from: v.number, to: v.number, oldKind: Changed, was: v.base.line(i), now: v.now.line(at)}
	if now != nil && j.healthy(now) {
		f.changes = j.differing(was, now, false)
		if v.involved && v.course(was).port == "" { // what a session between loopbacks carries shifts as the services do
			f.changes = slices.DeleteFunc(f.changes, func(name string) bool { return j.table.Column(name).Sample })
		}
	}
	switch {
	case same, j.ofTarget(v, was), j.healthy(was) && j.healthy(now) && (len(f.changes) == 0 || j.Several && j.planned(key)):
		j.card.Steady++
		return
	case now == nil:
		f.verdict, f.rule, f.oldKind = Lost, "out_of_expect:lost", Removed
	case !j.healthy(was):
		f.verdict, f.rule, f.changes = UnexpectedNew, "out_of_expect:came_up", nil
	}
	if f.newKind = f.oldKind; !v.Old {
		f.oldKind = ""
	} else if !v.New {
		f.newKind = ""
	}
	j.record(f)
}

func (j *judge) record(f finding) {
	c := j.card
	c.Counts[f.verdict]++
	if f.expected && f.moved && !f.previous {
		if c.Total++; f.verdict == Migrated {
			c.OK++
		}
	}
	if f.verdict.Color() == Red {
		if c.Red++; f.expected {
			c.RedExpected++
		}
	}
	j.out.write(&f)
}
