package cutover

import (
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
)

// Preflight is what the baselines say of a plan, before any work.
type Preflight struct {
	Problems []i18n.Msg // each would fail the acceptance
	Warnings []i18n.Msg
	Ports    []PortLoad // the old devices' ports that are mapped or carry something

	unmet, collisions []string
}

// PortLoad is what an old port carries.
type PortLoad struct {
	Device   string         `json:"device"`
	Port     string         `json:"port"`
	Mapped   bool           `json:"mapped"`
	Services map[string]int `json:"services"` // working rows, by metric
}

// Preflight checks a cutover's plan against its baselines.
func (s *Store) Preflight(ctx context.Context, ref string) (*Preflight, error) {
	c, err := s.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	return s.preflight(ctx, c, newWave(c, onlyWave, "", Expect{All: true}))
}

// checkWave refuses a wave that expects what the baseline lacks, or whose services couldn't be told apart afterwards.
func (s *Store) checkWave(ctx context.Context, c *Cutover, w *Wave) error {
	p, err := s.preflight(ctx, c, w)
	switch {
	case err != nil:
		return err
	case p.unmet != nil:
		return fault.Invalid("expect_not_in_baseline", "Expected, but not in the old baseline: %s.", few(p.unmet)).
			Hint("`netx cutover preflight` lists the ports. With several old devices, write DEVICE:PORT.")
	case p.collisions != nil:
		return fault.Invalid("mapping_target_ambiguous", "Services that can't be told apart: %s.", few(p.collisions)).Hint("Map their ports to different ports or sub-interfaces.")
	}
	return nil
}

func (s *Store) preflight(ctx context.Context, c *Cutover, w *Wave) (*Preflight, error) {
	if _, err := s.baselineTime(ctx, c); err != nil {
		return nil, err
	}
	sc, err := s.newScope(ctx, c, w, nil)
	if err != nil {
		return nil, err
	}
	sheets, err := sc.plan.Template.compile()
	if err != nil {
		return nil, err
	}
	p, loads, taken := &Preflight{}, map[place]*PortLoad{}, map[string]string{}
	for _, m := range sc.routers {
		p.checkBaseline(m)
		for _, r := range sheets {
			if m.baseline == nil || m.partners == nil {
				break
			}
			if o, tried := m.baseline.Outcome(r.Table); !tried || !o.gaveRows() {
				continue
			}
			x, err := s.index(ctx, r, m, m.baseline)
			if err != nil {
				return nil, err
			}
			p.weigh(sc, &charter{m, r, map[[2]string]*course{}}, x, loads, taken)
		}
	}
	p.conclude(sc, loads)
	return p, nil
}

func (p *Preflight) checkBaseline(m *router) {
	if m.baseline == nil {
		p.Problems = append(p.Problems, i18n.M("%s has no baseline.", m.Name))
		return
	}
	for _, o := range m.baseline.Failures() {
		p.Problems = append(p.Problems, i18n.M("Unknown on %s, for want of a baseline (%s): %s", m.Name, o.Table, o.Failure.Cause))
	}
}

// weigh counts what one sheet has on each port, and finds the rows that would collide or couldn't be looked for.
func (p *Preflight) weigh(sc *scope, c *charter, x *index, loads map[place]*PortLoad, taken map[string]string) {
	r, demandOf, metric := c.rules, sc.demandsIn(c.rules), c.rules.Metric()
	var room row
	var targets []*router
	for i := range x.size() {
		cells := x.row(i, &room)
		on := c.course(cells)
		due := demandOf(on, cells) != nil
		if on.port == "" || r.Passive {
			continue
		}
		load := loads[place{c.router, on.port}]
		if load == nil {
			_, _, mapped := nearest(c.moves, on.port)
			load = &PortLoad{Device: c.Name, Port: on.port, Mapped: mapped || on.demand != nil, Services: map[string]int{}}
			loads[place{c.router, on.port}] = load
		}
		if r.port >= 0 && cells[r.port] != "" && load.Port == on.port {
			load.Port = cells[r.port]
		}
		if !r.healthy(cells) {
			continue
		}
		if load.Services[metric]++; !due {
			continue
		}
		for _, t := range on.targets {
			if targets = appendNew(targets, t.router); r.mergeable() || len(on.targets) > 1 {
				continue
			}
			key, name := r.ID+" "+t.router.ID+" "+string(r.appendKey(nil, cells, c.ports, t.port)), c.Name+" "+printed(r.key, cells, "|")
			if other, collides := taken[key]; collides {
				p.collisions = append(p.collisions, r.ID+" "+other+" + "+name)
			}
			taken[key] = name
		}
	}
	for _, t := range targets {
		if !t.device().Platform().Parsers.Gives(r.table) {
			p.Problems = append(p.Problems, i18n.M("netx can't read %s from %s, where some should arrive.", r.ID, t.Name))
		}
	}
}

func (p *Preflight) conclude(sc *scope, loads map[place]*PortLoad) {
	var unmapped, idle, absent []string
	for at, load := range loads {
		if busy := len(load.Services) > 0; load.Mapped || busy && !virtualPort.MatchString(at.port) {
			p.Ports = append(p.Ports, *load)
		}
	}
	slices.SortFunc(p.Ports, func(a, b PortLoad) int { return strings.Compare(a.Device+" "+a.Port, b.Device+" "+b.Port) })
	for _, load := range p.Ports {
		if name := load.Device + ":" + load.Port; !load.Mapped {
			unmapped = append(unmapped, name)
		} else if len(load.Services) == 0 {
			idle = append(idle, name)
		}
	}
	for _, m := range sc.plan.Moves {
		to := sc.routers[slices.IndexFunc(sc.routers, func(r *router) bool { return r.Name == m.NewDevice })]
		if _, _, exists := nearest(to.down, to.ports.key(m.NewPort)); !exists && len(to.down) > 0 {
			absent = append(absent, m.NewDevice+":"+m.NewPort)
		}
	}
	add := func(to *[]i18n.Msg, names []string, m i18n.Msg) {
		if names != nil {
			*to = append(*to, m)
		}
	}
	p.unmet = sc.unmet()
	add(&p.Problems, p.unmet, i18n.M("Expected, but not in the old baseline: %s.", few(p.unmet)))
	add(&p.Problems, p.collisions, i18n.M("Services that can't be told apart: %s.", few(p.collisions)))
	add(&p.Warnings, unmapped, i18n.M("In use and not mapped, so expected to stay: %s.", few(unmapped)))
	add(&p.Warnings, idle, i18n.M("Mapped, but down already, so nothing is expected of: %s.", few(idle)))
	add(&p.Warnings, absent, i18n.M("Not on the new device yet: %s.", few(absent)))
}
