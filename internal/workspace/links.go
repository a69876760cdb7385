package workspace

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/redact"
	"netx/rbac"
)

// TargetKind is a kind of thing in the network that an item can link to.
type TargetKind string

// The kinds of target.
const (
	DeviceTarget  TargetKind = "device"
	AlarmTarget   TargetKind = "alarm"
	FindingTarget TargetKind = "finding"
	CutoverTarget TargetKind = "cutover"
)

// Target is what a link leads to.
type Target struct {
	ID    string // lasts as long as the target, and resolves to it again
	Label string // a line that tells a person what it is now
}

// Resolver finds the targets of one kind.
type Resolver struct {
	Scope rbac.Scopes // without which a caller learns nothing of a target, not even that it exists
	// Resolve takes an id, or whatever else users name a target by. A miss is a fault.NotFound.
	// It may read the database, and must not write to it.
	Resolve func(ctx context.Context, ref string) (Target, error)
}

func (s *Store) resolveDevice(ctx context.Context, ref string) (Target, error) {
	fleet, err := s.inventory.Fleet(ctx)
	if err != nil {
		return Target{}, err
	}
	d, err := fleet.Find(ref)
	if err != nil {
		return Target{}, err
	}
	return Target{d.ID, d.Name}, nil
}

func (w *Space) resolve(ctx context.Context, kind TargetKind, ref string) (Target, error) {
	resolver, ok := w.store.Resolvers[kind]
	if !ok {
		return Target{}, fault.Invalid("target_unavailable", "This netx has no targets of the kind %s.", kind).Hint("Name it in the item's text instead.")
	}
	if err := w.need(resolver.Scope); err != nil {
		return Target{}, err
	}
	return resolver.Resolve(ctx, strings.TrimSpace(ref))
}

// LacksScope refuses a caller who lacks a scope beyond the workspace's own.
type LacksScope struct{ Scopes rbac.Scopes }

func (e LacksScope) Error() string { return "the caller lacks " + e.Scopes.String() }

func (w *Space) need(scope rbac.Scopes) error {
	if lacking := scope &^ w.caller.Scopes; lacking != 0 {
		return LacksScope{lacking}
	}
	return nil
}

// Link ties an item to something in the network.
type Link struct {
	ItemID string     `json:"item_id" required:"true" doc:"The task, event or other item that it belongs to."`
	Kind   TargetKind `json:"target_kind" required:"true" enum:"device,alarm,finding,cutover" doc:"The kind of target."`
	Target string     `json:"target" required:"true" doc:"The target's id. A device or cutover may be given by name."`
	// Label and State are looked up at each reading. State is found, gone, or unknown for want of a scope.
	Label string `json:"label,omitempty"`
	State string `json:"target_state,omitempty"`
}

func (l *Link) settle(ctx context.Context, c *change) error {
	if err := cmp.Or(given("item_id", l.ItemID), line("target", &l.Target, 500)); err != nil {
		return err
	}
	target, err := c.resolve(ctx, l.Kind, l.Target)
	l.Target, l.Label, l.State = target.ID, "", ""
	return err
}

func (l *Link) facts() facts {
	target := string(l.Kind) + ":" + l.Target
	return facts{title: string(l.Kind) + " " + l.Target, terms: []string{"target_kind:" + string(l.Kind), "target:" + target},
		refs: []ref{{id: l.ItemID, parent: true}}, unique: "link:" + l.ItemID + ":" + target}
}

func (l *Link) describe(ctx context.Context, w *Space) error {
	if resolver, ok := w.store.Resolvers[l.Kind]; !ok || !w.caller.Scopes.Has(resolver.Scope) {
		l.State = "unknown"
		return nil
	}
	switch target, err := w.resolve(ctx, l.Kind, l.Target); {
	case err == nil:
		l.Label, l.State = clip.Runes(redact.Credentials(target.Label), maxTitle), "found"
	case isMiss(err):
		l.State = "gone"
	default:
		return err
	}
	return nil
}

func isMiss(err error) bool { return fault.From(err).Status == http.StatusNotFound }

// LinkFilter chooses links.
type LinkFilter struct {
	ItemID string     `json:"item_id" doc:"Only those of this item."`
	Kind   TargetKind `json:"target_kind" enum:"device,alarm,finding,cutover" doc:"Only those to this kind of target."`
	Target string     `json:"target" doc:"Only those to this target. It needs target_kind."`
}

func (f LinkFilter) narrow(ctx context.Context, w *Space, q *query) error {
	q.equal("target_kind", string(f.Kind))
	if f.Target != "" {
		if err := given("target_kind", string(f.Kind)); err != nil {
			return err
		}
		// A link outlives its target, so an id that links hold needs no resolving.
		term := "target:" + string(f.Kind) + ":"
		linked, err := w.members(ctx, term+f.Target)
		target := Target{ID: f.Target}
		if err == nil && linked.IsEmpty() {
			target, err = w.resolve(ctx, f.Kind, f.Target)
		}
		if err != nil {
			return err
		}
		q.require(term + target.ID)
	}
	return w.tiedTo(ctx, q, "", f.ItemID, childTerm)
}
