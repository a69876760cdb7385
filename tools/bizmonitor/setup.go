package bizmonitor

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/when"
	"netx/rbac"
	"netx/tools"
)

// Named is the argument of every operation on a cutover.
type Named struct {
	Name string `json:"name" required:"true"`
}

// Settings is what can be set on a cutover. What is left out stays as it is.
type Settings struct {
	Note      *string  `json:"note,omitempty"`
	PortMap   []byte   `json:"port_map,omitempty" secret:"true"`
	Encoding  string   `json:"encoding,omitempty"`
	Template  []byte   `json:"template,omitempty" secret:"true"`
	Every     *int     `json:"every,omitempty"`
	Metrics   []string `json:"metrics,omitempty" list:"true"`   // "all" for the default
	Intervals []string `json:"intervals,omitempty" list:"true"` // METRIC=SECONDS
	From      *string  `json:"from,omitempty"`
	To        *string  `json:"to,omitempty"`
}

func (in Settings) settings() (cutover.Settings, error) {
	intervals := map[string]int{}
	for _, pair := range in.Intervals {
		metric, text, _ := strings.Cut(pair, "=")
		seconds, err := strconv.Atoi(text)
		if intervals[metric] = seconds; err != nil {
			return cutover.Settings{}, fault.Invalid("invalid_argument", "The argument %s can't be %q.", "intervals", pair).Hint("Write it as %s.", "METRIC=SECONDS")
		}
	}
	moments := map[*string]int64{}
	for _, text := range []*string{in.From, in.To} {
		if text != nil && *text != "" {
			at, err := when.Future(*text, time.Now())
			if moments[text] = int64(db.At(at)); err != nil {
				return cutover.Settings{}, err
			}
		}
	}
	return cutover.Settings{Note: in.Note, PortMap: in.PortMap, Encoding: in.Encoding, Template: in.Template, Sampling: func(s *cutover.Sampling) {
		if in.Every != nil {
			s.Every = *in.Every
		}
		if in.Metrics != nil {
			s.Metrics = slices.DeleteFunc(in.Metrics, func(m string) bool { return m == "all" })
		}
		if in.Intervals != nil {
			s.Intervals = intervals
		}
		if in.From != nil {
			s.From = moments[in.From]
		}
		if in.To != nil {
			s.To = moments[in.To]
		}
	}}, nil
}

// CreateInput is the arguments of createCutover.
type CreateInput struct {
	Named
	Before string `json:"before" required:"true"`
	After  string `json:"after,omitempty"`
	Settings
}

// UpdateInput is the arguments of updateCutover.
type UpdateInput struct {
	Named
	Settings
}

// WaveInput is the arguments of addCutoverWave.
type WaveInput struct {
	Named
	Label string   `json:"label" required:"true"`
	Note  string   `json:"note,omitempty"`
	Ports []string `json:"ports,omitempty" list:"true"`
	Items []string `json:"items,omitempty"` // SHEET:KEY
}

// StartInput is the arguments of startCutoverWave.
type StartInput struct {
	Named
	Label      string `json:"label,omitempty"`
	NoSampling bool   `json:"no_sampling,omitempty"`
}

// FinishInput is the arguments of finishCutoverWave.
type FinishInput struct {
	Named
	Capture bool `json:"capture,omitempty"` // log in first
	Done    bool `json:"done,omitempty"`
}

// WaiveInput is the arguments of waiveCutover.
type WaiveInput struct {
	Named
	Device string `json:"device,omitempty"`
	Metric string `json:"metric,omitempty"`
	Reason string `json:"reason" required:"true"`
}

// ResolveInput is the arguments of resolveCutoverTickets.
type ResolveInput struct {
	Named
	Ticket string `json:"ticket,omitempty"` // all that are resolvable, if empty
	Note   string `json:"note,omitempty"`
}

// BaselineInput is the arguments of setCutoverBaseline.
type BaselineInput struct {
	BatchID string `json:"batch_id" required:"true"`
}

// Resolved counts tickets.
type Resolved struct {
	Resolved int64 `json:"resolved"`
}

const writeScope = rbac.OpsWrite | rbac.CutoversRead

// change declares an operation whose answer is the cutover as it then stands.
func change[In interface{ name() string }](g Group, name string, do func(context.Context, *tools.Call, In) error) *tools.Tool {
	return tools.Define(tools.Spec{Name: name, Scope: writeScope}, func(ctx context.Context, call *tools.Call, in In) (Project, error) {
		if err := do(ctx, call, in); err != nil {
			return Project{}, err
		}
		b, err := g.Store.Board(ctx, in.name(), "")
		if err != nil {
			return Project{}, err
		}
		return project(b), nil
	})
}

func (n Named) name() string { return n.Name }

func (g Group) setUp() []*tools.Tool {
	return []*tools.Tool{
		change(g, "createCutover", g.create),
		change(g, "updateCutover", func(ctx context.Context, _ *tools.Call, in UpdateInput) error {
			settings, err := in.settings()
			if err != nil {
				return err
			}
			return g.Store.Update(ctx, in.Name, settings)
		}),
		tools.Define(tools.Spec{Name: "deleteCutover", Scope: writeScope, Destructive: true}, func(ctx context.Context, _ *tools.Call, in Named) (Named, error) {
			return in, g.Store.Delete(ctx, in.Name)
		}),
		tools.Define(tools.Spec{Name: cutover.CaptureTool, Scope: writeScope | rbac.Exec, OpenWorld: true}, g.logIn),
		tools.Define(tools.Spec{Name: "importCutoverLogs", Scope: writeScope}, g.importLogs),
		tools.Define(tools.Spec{Name: "setCutoverBaseline", Scope: writeScope}, func(ctx context.Context, _ *tools.Call, in BaselineInput) (BaselineInput, error) {
			return in, g.Store.SetBaseline(ctx, in.BatchID)
		}),
		tools.Define(tools.Spec{Name: "addCutoverWave", Scope: writeScope}, func(ctx context.Context, _ *tools.Call, in WaveInput) (*cutover.Wave, error) {
			expect := cutover.Expect{Ports: in.Ports}
			for _, item := range in.Items {
				sheet, key, _ := strings.Cut(item, ":")
				expect.Items = append(expect.Items, cutover.Item{Sheet: sheet, Key: key})
			}
			return g.Store.AddWave(ctx, in.Name, in.Label, in.Note, expect)
		}),
		tools.Define(tools.Spec{Name: "startCutoverWave", Scope: writeScope}, func(ctx context.Context, call *tools.Call, in StartInput) (*cutover.Wave, error) {
			if !in.NoSampling {
				if err := g.mayReach(ctx, call, in.Name); err != nil {
					return nil, err
				}
			}
			return g.Store.StartWave(ctx, in.Name, in.Label, !in.NoSampling)
		}),
		change(g, "evaluateCutover", func(ctx context.Context, _ *tools.Call, in Named) error { return g.Store.Evaluate(ctx, in.Name) }),
		change(g, "finishCutoverWave", func(ctx context.Context, call *tools.Call, in FinishInput) error {
			if in.Capture { // if it is incomplete, the verdict says what is missing
				if _, err := g.logIn(ctx, call, CaptureInput{Named: in.Named, Phase: cutover.After}); err != nil {
					return err
				}
			}
			return g.Store.Finish(ctx, in.Name, in.Done)
		}),
		change(g, "waiveCutover", func(ctx context.Context, call *tools.Call, in WaiveInput) error {
			return g.Store.Waive(ctx, in.Name, cutover.Waiver{Device: in.Device, Metric: in.Metric, Reason: in.Reason, By: call.Caller.User})
		}),
		tools.Define(tools.Spec{Name: "resolveCutoverTickets", Scope: writeScope}, func(ctx context.Context, call *tools.Call, in ResolveInput) (Resolved, error) {
			n, err := g.Store.Resolve(ctx, in.Name, in.Ticket, call.Caller.User, in.Note)
			return Resolved{n}, err
		}),
	}
}

func (g Group) create(ctx context.Context, call *tools.Call, in CreateInput) error {
	if !call.Caller.Scopes.Has(rbac.DevicesRead) {
		return tools.Lacking("createCutover", rbac.DevicesRead)
	}
	settings, err := in.settings()
	if err != nil {
		return err
	}
	fleet, err := g.Inventory.Fleet(ctx)
	if err != nil {
		return err
	}
	before, errBefore := fleet.Select(in.Before)
	after, errAfter := fleet.Select(cmp.Or(in.After, in.Before))
	if err = cmp.Or(errBefore, errAfter); err == nil {
		_, err = g.Store.Create(ctx, in.Name, call.Caller.User, before, after, settings)
	}
	return err
}
