// Package insight computes the answers to an operator's questions from alarms, topology, state and history together.
//
// It stores nothing and reaches no router. The same data gives the same answer. Each answer leads with its
// conclusion, holds only what its viewer's scopes cover, and says what it doesn't know.
package insight

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/audit"
	"netx/internal/clip"
	"netx/internal/cutover"
	"netx/internal/inventory"
	"netx/internal/state"
	"netx/internal/topology"
	"netx/rbac"
)

// Service answers the questions.
type Service struct {
	Inventory *inventory.Store
	Alarms    *alarm.Store
	Topology  *topology.Store
	State     *state.Store
	Audit     *audit.Log
	Cutovers  *cutover.Store

	addresses addressCache
}

// Viewer is whom an answer is for.
type Viewer struct {
	Scopes rbac.Scopes
	Lang   i18n.Lang
}

// inquiry is one question, and the network as it stood when that was asked.
type inquiry struct {
	*Service
	Viewer
	g       *topology.Graph
	fleet   *inventory.Fleet
	book    *addressBook
	unknown []string // what the answer doesn't cover
	deaf    bool     // a lack of alarms may mean nothing
}

func (s *Service) inquire(ctx context.Context, v Viewer) (q *inquiry, err error) {
	q = &inquiry{Service: s, Viewer: v, unknown: []string{}}
	if q.g, err = s.Topology.Graph(ctx); err != nil {
		return nil, err
	}
	if q.fleet, err = s.Inventory.Fleet(ctx); err != nil {
		return nil, err
	}
	q.book, err = s.addresses.get(ctx, s.State, q.fleet)
	return q, err
}

func (q *inquiry) say(m i18n.Msg) string { return m.In(q.Lang) }

// admit notes something that the answer doesn't cover.
func (q *inquiry) admit(m i18n.Msg) {
	if text := q.say(m); text != "" && !slices.Contains(q.unknown, text) {
		q.unknown = append(q.unknown, text)
	}
}

// may reports whether the viewer can read a source, and admits that it is left out if not.
func (q *inquiry) may(scope rbac.Scopes, source i18n.Msg) bool {
	if !q.Scopes.Has(scope) {
		q.admit(i18n.M("Left out, for lack of the scope %s: %s.", scope, source))
		q.deaf = q.deaf || scope == rbac.AlarmsRead
	}
	return q.Scopes.Has(scope)
}

// admitFeeds says if a lack of alarms may mean nothing.
func (q *inquiry) admitFeeds(ctx context.Context) error {
	feeds, err := q.Alarms.Feeds(ctx)
	q.admit(feeds.Warning())
	q.deaf = !feeds.Warning().IsZero()
	return err
}

// hedge keeps a conclusion that rests on a lack of alarms from reading as good news, if that lack may mean nothing.
func (q *inquiry) hedge(conclusion i18n.Msg) i18n.Msg {
	if q.deaf {
		return i18n.M("%s More may be down, since alarms may be missing: see unknown.", conclusion)
	}
	return conclusion
}

// device is a node's entry in the inventory, or nil.
func (q *inquiry) device(n *topology.Node) *inventory.Device {
	if n == nil || n.DeviceID == "" {
		return nil
	}
	d, _ := q.fleet.Find(n.DeviceID) // one that was just removed has none
	return d
}

// nodeOf is the node that an alarm is about. For a device outside the fabric it is a new one, with no id.
func (q *inquiry) nodeOf(o alarm.Origin) *topology.Node {
	if n := cmp.Or(q.g.OfDevice(o.DeviceID), q.g.OfNMS(o.NEID), q.g.Lookup(o.Host)); n != nil {
		return n
	}
	return &topology.Node{Name: cmp.Or(o.Host, o.NEID, "?"), Level: topology.NoLevel}
}

func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }

// some joins the first few names.
func some(names []string) string {
	const most = 4
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}

// brief shortens text from the network or from a caller.
func brief(text string) string { return clip.Bytes(text, 140) }

func each[T, U any](all []T, f func(T) U) []U {
	mapped := make([]U, len(all))
	for i, item := range all {
		mapped[i] = f(item)
	}
	return mapped
}

func only[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
