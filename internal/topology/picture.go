package topology

import (
	"cmp"
	"context"
	"strings"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/render"
)

// Alarms is a node's current alarms.
type Alarms struct {
	Count int
	Worst alarm.Severity
}

// Alarms counts the current alarms of each node.
func (s *Store) Alarms(ctx context.Context, g *Graph) (map[ID]Alarms, error) {
	tallies, err := s.alarms.Tallies(ctx)
	byNode := map[ID]Alarms{}
	for _, t := range tallies {
		if n := cmp.Or(g.OfDevice(t.DeviceID), g.OfNMS(t.NEID), g.Lookup(t.Host)); n != nil {
			byNode[n.ID] = Alarms{byNode[n.ID].Count + t.Count, max(byNode[n.ID].Worst, t.Worst)}
		}
	}
	return byNode, err
}

// Picture is a view ready to be drawn. Its note says how old the links are, and what is known of alarms.
func (s *Store) Picture(ctx context.Context, v *View, lang i18n.Lang, withAlarms bool) (render.Map, error) {
	coverage, err := s.Coverage(ctx, v.Graph)
	if err != nil {
		return render.Map{}, err
	}
	age, caveat := i18n.M("No link has been read from a device."), i18n.M("Alarms are not shown: they need the scope alarms:read.")
	if coverage.Read > 0 {
		age = i18n.M("Links as read from %s UTC on.", time.UnixMilli(int64(coverage.Oldest)).UTC().Format("2006-01-02 15:04"))
	}
	var alarms map[ID]Alarms
	if withAlarms {
		feeds, err := s.alarms.Feeds(ctx)
		if err != nil {
			return render.Map{}, err
		}
		if alarms, err = s.Alarms(ctx, v.Graph); err != nil {
			return render.Map{}, err
		}
		caveat = feeds.Warning()
	}
	m := v.drawn(lang, alarms)
	m.Note = strings.TrimSpace(age.In(lang) + " " + caveat.In(lang))
	return m, nil
}

func (v *View) drawn(lang i18n.Lang, alarms map[ID]Alarms) render.Map {
	m := render.Map{Title: v.Name, Lang: lang}
	for i, at := range Points(v.Placed) {
		p := v.Placed[i]
		n := render.Node{ID: p.ID.String(), Name: p.Caption(), Role: render.Role(RoleOf(p.Name, p.Role())), At: at, Alarms: alarms[p.ID].Count, Severity: alarms[p.ID].Worst.String()}
		m.Nodes = append(m.Nodes, n)
	}
	const mostPorts = 8
	for _, s := range v.Spans() {
		l := render.Link{ID: s.A.String() + "-" + s.Peer.String(), A: v.index[s.A], B: v.index[s.Peer], Count: int(s.Count), Missing: int(s.Count - s.Active), Inferred: true}
		var cables []string
		for e := range v.Graph.Edges(s.Link) {
			if l.Inferred = l.Inferred && e.Inferred(); len(cables) < mostPorts && e.APort.Name+e.BPort.Name != "" {
				cables = append(cables, e.APort.Name+" – "+e.BPort.Name)
			}
		}
		l.Detail = strings.Join(cables, ", ")
		m.Links = append(m.Links, l)
	}
	return m
}

// Caption is the label, or else the name.
func (p *Placement) Caption() string {
	if p.Label != "" {
		return p.Label
	}
	return p.Name
}
