package insight

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
	"netx/rbac"
)

// examine adds to an incident what collected state and configurations show.
func (q *inquiry) examine(ctx context.Context, f *finding, in *Incident, at db.Time) error {
	if len(f.circuits) == 1 && f.circuits[0].edge != nil && !f.lost {
		if err := q.examineEnds(ctx, f, in, at); err != nil {
			return err
		}
	}
	if f.kind == Equipment || f.kind == SitePower || !q.may(rbac.ConfigRead, i18n.M("stored configurations")) {
		return nil
	}
	devices := only(each(clip.First(f.spots, 2), func(s *spot) *inventory.Device { return q.device(s.Node) }), func(d *inventory.Device) bool { return d != nil })
	changes, err := q.State.Changes(ctx, state.Period{Devices: devices, Tables: []*parse.Table{state.Config}, From: in.Since.Add(-together)})
	for _, c := range clip.First(only(changes, func(c state.Change) bool { return c.Since <= in.Since }), 2) {
		lines, err := q.changedLines(ctx, c)
		if err != nil {
			return err
		}
		in.Evidence = append(in.Evidence, q.say(i18n.M("The configuration of %s changed between %s and %s: %s", c.Device.Name, c.Since, c.At, strings.Join(lines, " | "))))
	}
	return err
}

// changedLines returns the first lines that a change of configuration added or removed, each under its section.
func (s *Service) changedLines(ctx context.Context, c state.Change) (lines []string, err error) {
	diff, err := s.State.Diff(ctx, state.Edit{Device: c.Device, Since: c.Since, At: c.At})
	if fault.Is(err, state.NotCollected) { // the older one has expired
		return nil, nil
	}
	const most = 6
	var section string
	for _, line := range diff.Lines {
		text := line[1:]
		indented := strings.HasPrefix(text, " ") || strings.HasPrefix(text, "\t")
		switch {
		case line[0] == '@':
			_, section, _ = strings.Cut(text, " @@ ")
		case line[0] == ' ' && !indented:
			section = text
		case line[0] == ' ':
		case len(lines) >= most:
			return append(lines, "…"), nil
		default:
			if indented && section != "" {
				lines = append(lines, brief(section))
			}
			lines, section = append(lines, line[:1]+" "+brief(strings.TrimSpace(text))), ""
		}
	}
	return lines, err
}

// end is one end of a link, as it was last collected. What was not collected since the fault began is empty.
type end struct {
	device string
	at     db.Time
	port   parse.Interface
	optic  parse.Optic
	ospf   parse.OSPFInterface
}

// rowOn fills in a device's row for a port, and returns when it was collected, or zero if that was before since.
func rowOn[T any, R interface {
	*T
	parse.Row
}](ctx context.Context, store *state.Store, q state.Query, port string, since db.Time, into R) (db.Time, error) {
	readings, err := state.Read[R](ctx, store, q)
	if err != nil || readings[0].CollectedAt < since {
		return 0, err
	}
	column := parse.TableOf(into).Column("interface")
	for _, name := range []string{port, port + ".0"} {
		if i := slices.IndexFunc(readings[0].Rows, func(r R) bool { return parse.PortKey(column.Text(r)) == parse.PortKey(name) }); i >= 0 {
			*into = *readings[0].Rows[i]
			return readings[0].CollectedAt, nil
		}
	}
	return 0, nil
}

func (q *inquiry) examineEnds(ctx context.Context, f *finding, in *Incident, at db.Time) error {
	var ends [2]end
	c, since := f.circuits[0], in.Since
	if c.symptoms == nil { // it is dated by the end of the collection that found it
		since = since.Add(-changeLag)
	}
	for i, s := range c.ends {
		e, d := &ends[i], q.device(s.Node)
		if e.device = s.Name; d == nil {
			continue
		}
		own := state.Query{Devices: []*inventory.Device{d}, At: at}
		var errs [3]error
		e.at, errs[0] = rowOn(ctx, q.State, own, c.ports[i], since, &e.port)
		_, errs[1] = rowOn(ctx, q.State, own, c.ports[i], since, &e.optic)
		_, errs[2] = rowOn(ctx, q.State, own, c.ports[i], since, &e.ospf)
		if err := cmp.Or(errs[:]...); err != nil {
			return err
		}
		if e.at == 0 {
			q.admit(i18n.M("The ports of %s have not been collected since the fault began. refreshNetworkState may show which end is at fault.", s.Name))
		}
	}
	if f.kind == LinkDown && ends[0].port.Oper == parse.Up && ends[1].port.Oper == parse.Up && !c.portDown {
		in.Cause.Kind, in.Advice = AdjacencyDown, q.say(i18n.M("Compare the session's settings and state at both ends."))
	}
	var verdict i18n.Msg
	if in.Cause.FaultyEnd, verdict = judgeEnds(ends); !verdict.IsZero() {
		in.Evidence = append(in.Evidence, q.say(i18n.M("Collected at %s: %s", max(ends[0].at, ends[1].at), verdict)))
	}
	if in.Cause.FaultyEnd == Between && f.effect != nil { // no configuration takes the light from a fibre
		cut := q.describe(f.effect)
		in.Summary, in.Confidence, in.Cause.Kind, in.Cause.Devices = cut.Summary, cut.Confidence, cut.Cause.Kind, cut.Cause.Devices
	}
	if in.Cause.FaultyEnd == Between {
		in.Advice = q.say(i18n.M("Have the fibre checked, or call its carrier."))
	}
	return nil
}

// darkness is a level, in dBm, below what any receiver works at.
const darkness = -30

func (e *end) dim() bool {
	rx, low := e.optic.RxPower, e.optic.RxLow
	return rx.Known && (rx.N <= darkness || low.Known && rx.N < low.N)
}

func (e *end) mute() bool {
	tx, low := e.optic.TxPower, e.optic.TxLow
	return tx.Known && (tx.N <= darkness || low.Known && tx.N < low.N)
}

// judgeEnds says which end of a link is at fault, and why.
func judgeEnds(ends [2]end) (faulty string, why i18n.Msg) {
	for _, e := range ends {
		if e.port.Admin == parse.Down {
			return e.device, i18n.M("%s is shut down in the configuration.", endName(e.device, e.port.Name))
		}
	}
	for _, e := range ends {
		if e.mute() {
			return e.device, i18n.M("the optic of %s sends only %s dBm.", e.device, e.optic.TxPower)
		}
	}
	a, b := &ends[0], &ends[1]
	if a.dim() && b.dim() {
		return Between, i18n.M("neither end is shut down and neither receives light (%s %s dBm, %s %s dBm), so the fault is in the fibre between them.", a.device, a.optic.RxPower, b.device, b.optic.RxPower)
	}
	if b.dim() {
		a, b = b, a
	}
	differ := func(x, y parse.Int) bool { return x.Known && y.Known && x.N != y.N }
	switch {
	case a.dim() && b.optic.RxPower.Known:
		return a.device, i18n.M("only %s receives too little light (%s dBm). Check its receiver and the strand towards it.", a.device, a.optic.RxPower)
	case a.dim():
		return "", i18n.M("%s receives too little light (%s dBm), and the far end's level is unknown.", a.device, a.optic.RxPower)
	case differ(a.port.IPMTU, b.port.IPMTU):
		return "", i18n.M("the ends differ in %s: %s has %s and %s has %s.", "MTU", a.device, a.port.IPMTU, b.device, b.port.IPMTU)
	case differ(a.ospf.Hello, b.ospf.Hello):
		return "", i18n.M("the ends differ in %s: %s has %s and %s has %s.", "OSPF hello", a.device, a.ospf.Hello, b.device, b.ospf.Hello)
	case a.ospf.Area != "" && b.ospf.Area != "" && a.ospf.Area != b.ospf.Area:
		return "", i18n.M("the ends differ in %s: %s has %s and %s has %s.", "OSPF area", a.device, a.ospf.Area, b.device, b.ospf.Area)
	case a.port.Oper != "" && b.port.Oper != "":
		return "", i18n.M("the port of %s is %s, and that of %s is %s.", a.device, a.port.Oper, b.device, b.port.Oper)
	}
	return "", i18n.Msg{}
}
