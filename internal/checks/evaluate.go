package checks

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
)

// Limits of one check.
const (
	maxHits     = 1000 // on a device
	maxEvidence = 600
	maxSubject  = 120
	maxOverruns = 3 // of the cost limit, after which a run gives the check up
)

// A hit is a row that failed a check, or that couldn't be judged.
type hit struct {
	check             int32 // in the evaluation's
	subject, evidence string
	quoted            bool // they may hold text of the configuration
	undecided         bool
}

// A verdict is what came of the checks on one device.
type verdict struct {
	outcomes []Outcome
	complete []bool // every row was seen, so an earlier finding that is no hit is resolved
	hits     []hit
	oldest   db.Time // of the data that was judged
}

// An evaluation is a run before it is anybody's.
type evaluation struct {
	at       db.Time
	catalog  *Catalog
	fleet    []*inventory.Device
	checks   []*runningCheck
	verdicts []*verdict // for each of fleet; nil for a device that wasn't chosen
}

type runningCheck struct {
	*Check
	relation func() relation
	overruns atomic.Int32
	problem  atomic.Pointer[string] // its first error
}

// inParallel calls work with each number below n.
func inParallel(n int, work func(int)) {
	var workers sync.WaitGroup
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}

func (s *Store) evaluate(ctx context.Context, e *evaluation, chosen []*inventory.Device) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	wanted := make(map[*inventory.Device]bool, len(chosen))
	for _, d := range chosen {
		wanted[d] = true
	}
	n := s.newNetwork(ctx, fail, e.fleet, e.at)
	var judged []*parse.Table
	for _, c := range e.checks {
		if len(c.Same) > 0 {
			c.relation = n.relation(c.table, c.Same...)
		}
		if c.table != nil && !bulky(c.table) && !slices.Contains(judged, c.table) {
			judged = append(judged, c.table)
		}
	}
	for _, b := range n.batches {
		if !slices.ContainsFunc(b.devices, func(d *inventory.Device) bool { return !wanted[d] }) {
			b.readTogether(judged)
		}
	}
	e.verdicts = make([]*verdict, len(e.fleet))
	inParallel(len(n.batches), func(i int) {
		b := n.batches[i]
		devices := slices.DeleteFunc(slices.Clone(b.devices), func(d *inventory.Device) bool { return !wanted[d] })
		configs := sync.OnceValue(func() map[*inventory.Device]state.Configuration {
			all := make(map[*inventory.Device]state.Configuration, len(devices))
			if err := s.state.Configs(ctx, state.Query{Devices: devices}, func(c state.Configuration) error { all[c.Device] = c; return nil }); err != nil {
				fail(err)
			}
			return all
		})
		for _, r := range b.routers {
			if wanted[r.Device] && ctx.Err() == nil {
				e.verdicts[i*batchSize+r.place] = (&judge{router: r, configs: configs}).all(e.checks)
			}
		}
	})
	return context.Cause(ctx)
}

// A judge makes the checks on one device. It is what their expressions read variables from.
type judge struct {
	verdict
	router   *router
	configs  func() map[*inventory.Device]state.Configuration
	doc      *document
	values   map[string]ref.Val // the variables that have been read
	sheets   map[*parse.Table]*sheet
	row, far *record
	spent    uint64
	read     bool // the check under way has read the configuration
}

func (j *judge) Parent() interpreter.Activation { return nil }

func (j *judge) ResolveName(name string) (any, bool) {
	value := j.variable(name)
	return value, value != nil
}

func (j *judge) variable(name string) ref.Val {
	switch name {
	case "row":
		return j.row
	case "far":
		return j.far
	case "device":
		return j.router
	case "config", "drift":
		j.read = true
	}
	value, ok := j.values[name]
	if !ok {
		value = j.load(name)
		j.values[name] = value
	}
	return value
}

func (j *judge) load(name string) ref.Val {
	if t := parse.TableNamed(name); t != nil {
		s := j.sheet(t)
		if s.gap != nil {
			return types.WrapErr(s.gap)
		}
		return listOf(s.rows)
	}
	if name != "config" && name != "drift" {
		return nil
	}
	c, ok := j.configs()[j.router.Device]
	if !ok { // the run has failed
		return types.WrapErr(NotCollected)
	}
	if gap := j.router.net.gap(c.Status); gap != nil {
		return types.WrapErr(gap)
	}
	if j.oldest = earlier(j.oldest, c.CollectedAt); name == "drift" {
		return j.router.net.drift(c)
	}
	j.doc = readDocument(c, j.router.net)
	return j.doc.root
}

func (j *judge) sheet(t *parse.Table) (s *sheet) {
	if !bulky(t) {
		s = j.router.sheet(t)
	} else if s = j.sheets[t]; s == nil {
		s = j.router.readAlone(t)
		j.sheets[t] = s
	}
	if s.gap == nil {
		j.oldest = earlier(j.oldest, s.collectedAt)
	}
	return s
}

func (j *judge) all(checks []*runningCheck) *verdict {
	j.outcomes, j.complete = make([]Outcome, len(checks)), make([]bool, len(checks))
	j.values, j.sheets = map[string]ref.Val{}, map[*parse.Table]*sheet{}
	for i, c := range checks {
		first := len(j.hits)
		j.outcomes[i], j.complete[i] = j.check(c)
		if c.table != nil && c.plans[j.router.PlatformID] != nil && j.sheet(c.table).partial {
			j.outcomes[i], j.complete[i] = worse(j.outcomes[i], NotCollected), false
		}
		for h := range j.hits[first:] {
			j.hits[first+h].check = int32(i) //nolint:gosec // the folder's limits keep it small
		}
	}
	return new(j.verdict) // a copy, which lets the configuration go
}

// check adds a check's hits, and returns its outcome and whether it saw every row.
func (j *judge) check(c *runningCheck) (Outcome, bool) {
	compile, applies := c.plans[j.router.PlatformID]
	switch {
	case !applies:
		return Inapplicable, true
	case compile == nil && len(state.Commands(j.router.Platform(), state.Config)) == 0:
		return Unsupported, false
	case compile == nil:
		return NoRule, false
	case c.overruns.Load() >= maxOverruns:
		return Broken, false
	}
	p, err := compile()
	if err != nil {
		return c.reason(err), false
	}
	rows := []*record{nil}
	if c.table != nil {
		s := j.sheet(c.table)
		if rows = s.rows; s.gap != nil {
			return c.reason(s.gap), false
		}
	}
	j.spent, j.read = 0, false
	outcome, first := Inapplicable, len(j.hits)
	var partners [][][]*record
	if c.relation != nil && len(rows) > 0 {
		if partners = c.relation()[rows[0].sheet]; partners == nil {
			return Inapplicable, true
		}
	}
	for _, j.row = range rows {
		o := j.pairs(c, p, partners)
		if o.Unchecked() {
			j.hits = append(j.hits, hit{subject: j.subject(p), undecided: true})
		}
		if outcome = worse(outcome, o); o == Broken || len(j.hits)-first >= maxHits || j.router.net.ctx.Err() != nil {
			return worse(outcome, NoValue), false
		}
	}
	return outcome, true
}

// worse is the outcome of two rows together: a failure, or else a doubt, or else a pass.
func worse(a, b Outcome) Outcome {
	if a == Failed || b == Failed {
		return Failed
	}
	return max(a, b)
}

// pairs judges the row, beside each of its partners if the check has any, as far as the first failure.
func (j *judge) pairs(c *runningCheck, p *plan, partners [][][]*record) Outcome {
	if c.relation == nil {
		return j.one(c, p)
	}
	outcome := Inapplicable
	for _, group := range partners[j.row.place] {
		for _, j.far = range group {
			if j.far.sheet != j.row.sheet && outcome != Failed && outcome != Broken {
				outcome = worse(outcome, j.one(c, p))
			}
		}
	}
	return outcome
}

func (j *judge) one(c *runningCheck, p *plan) Outcome {
	if p.where != nil {
		if applies, err := j.value(p.where); err != nil {
			return c.reason(err)
		} else if applies == types.False {
			return Inapplicable
		}
	}
	if j.doc != nil {
		j.doc.asked = j.doc.asked[:0]
	}
	fails, err := j.value(p.fails)
	if err != nil {
		return c.reason(err)
	}
	lines, listed := fails.(traits.Lister)
	if fails == types.False || listed && lines.Size() == types.IntZero {
		return Passed
	}
	var h hit
	switch {
	case p.evidence != nil:
		h.evidence = j.fill(p.evidence)
		h.quoted = j.read
	case listed:
		h.evidence, h.quoted = show(lines), true
	case j.read && j.doc != nil:
		h.evidence, h.quoted = j.doc.answers()
	case j.row != nil:
		h.evidence = j.row.describe(false)
	}
	h.subject, h.evidence = j.subject(p), clip.Bytes(h.evidence, maxEvidence)
	h.quoted = h.quoted || j.read && p.subject != nil
	j.hits = append(j.hits, h)
	return Failed
}

func (j *judge) value(e expression) (ref.Val, error) {
	value, err := e(j)
	if j.spent > costLimit {
		return nil, errTooCostly
	}
	return value, err
}

// reason is the outcome of a check that met an error.
func (c *runningCheck) reason(err error) Outcome {
	if gap, ok := errors.AsType[Outcome](err); ok {
		return gap
	}
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled || errors.Is(err, errTooCostly) {
		err = errTooCostly
		c.overruns.Add(1)
	}
	c.problem.CompareAndSwap(nil, new(clip.Bytes(err.Error(), 200)))
	return Broken
}

func (j *judge) fill(t template) string {
	var b strings.Builder
	for _, p := range t {
		if b.WriteString(p.text); p.value == nil {
			continue
		}
		if value, err := j.value(p.value); err != nil {
			b.WriteByte('?')
		} else {
			b.WriteString(show(value))
		}
	}
	return b.String()
}

// subject tells a finding from the check's others on the device, and stays the same from run to run.
func (j *judge) subject(p *plan) string {
	switch {
	case p.subject != nil:
		return clip.Bytes(j.fill(p.subject), maxSubject)
	case j.row != nil:
		return clip.Bytes(j.row.describe(true), maxSubject)
	}
	return ""
}

// describe gives a row's key, or its other columns with their names.
func (r *record) describe(key bool) string {
	var parts []string
	for _, c := range r.sheet.table.Columns {
		switch text := c.Text(r.row); {
		case c.Key != key || text == "" || c.Name == "vrf" && text == "default":
		case key:
			parts = append(parts, text)
		default:
			parts = append(parts, c.Name+"="+text)
		}
	}
	return strings.Join(parts, " ")
}

// answers tells what the searches of a condition found, and whether that quotes a line.
func (d *document) answers() (text string, quoted bool) {
	for i, q := range d.asked {
		if i > 0 {
			text += "; "
		}
		if q.found == nil {
			text += missing + q.pattern
		} else {
			text, quoted = text+q.found.quote(), true
		}
	}
	return text, quoted
}
