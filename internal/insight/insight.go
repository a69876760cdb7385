// Package insight computes the answers to an operator's questions from alarms, topology, state and history together.
//
// It writes nothing and reaches no router. The same data gives the same answer. Each answer leads with its
// conclusion, holds only what its viewer's scopes cover, and says what it doesn't know.
package insight

import (
	"cmp"
	"context"
	"slices"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/audit"
	"netx/internal/cutover"
	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/state"
	"netx/internal/topology"
	"netx/rbac"
)

// Service answers the questions.
type Service struct {
	DB        *db.DB
	Inventory *inventory.Store
	Alarms    *alarm.Store
	Topology  *topology.Store
	State     *state.Store
	Audit     *audit.Log
	Cutovers  *cutover.Store

	addresses addressCache
	analyses  shared[basis, *analysis]
	maxAlarms int // zero is MaxAlarms
}

// Viewer is whom an answer is for.
type Viewer struct {
	Scopes rbac.Scopes
	Lang   i18n.Lang
}

// network is the devices, their links and their addresses at one moment. It never changes.
type network struct {
	g     *topology.Graph
	fleet *inventory.Fleet
	book  *addressBook
}

func (s *Service) readNetwork(ctx context.Context) (n network, err error) {
	if n.g, err = s.Topology.Graph(ctx); err != nil {
		return n, err
	}
	if n.fleet, err = s.Inventory.Fleet(ctx); err != nil {
		return n, err
	}
	n.book, err = s.addresses.get(ctx, s.State, n.fleet)
	return n, err
}

// inquiry is one question, and the network as it stood when that was asked.
type inquiry struct {
	*Service
	Viewer
	network
	windows alarm.Windows // the viewer's
	unknown []string      // what the answer doesn't cover
	deaf    bool          // a lack of alarms may mean nothing
}

func (s *Service) inquire(ctx context.Context, v Viewer) (*inquiry, error) {
	n, err := s.readNetwork(ctx)
	return &inquiry{Service: s, Viewer: v, network: n, unknown: []string{}}, err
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

// doubt admits why a lack of alarms may mean nothing, unless the reason is zero.
func (q *inquiry) doubt(why i18n.Msg) {
	q.admit(why)
	q.deaf = q.deaf || !why.IsZero()
}

// admitFeeds says if a lack of alarms may mean nothing.
func (q *inquiry) admitFeeds(ctx context.Context) error {
	feeds, err := q.Alarms.Feeds(ctx)
	q.doubt(feeds.Warning())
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
func (w network) device(n *topology.Node) *inventory.Device {
	if n == nil || n.DeviceID == "" {
		return nil
	}
	d, _ := w.fleet.Find(n.DeviceID) // one that was just removed has none
	return d
}

// nodeOf is the node that an alarm is about. For a device outside the fabric it is a new one, with no id.
func (w network) nodeOf(o *alarm.Origin) *topology.Node {
	if n := cmp.Or(w.g.OfDevice(o.DeviceID), w.g.OfNMS(o.NEID), w.g.Lookup(o.Host)); n != nil {
		return n
	}
	return &topology.Node{Name: cmp.Or(o.Host, o.NEID, "?"), Level: topology.NoLevel}
}
