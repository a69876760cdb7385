package checks

import (
	"context"
	"slices"
	"sync"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"netx/internal/db"
	"netx/internal/inventory"
	"netx/internal/parse"
	"netx/internal/state"
)

// network is the stored state as one run sees it. Each part is read when an expression first asks for it, so a run
// pays only for the tables that its checks use. It is safe for concurrent use.
type network struct {
	ctx     context.Context
	fail    context.CancelCauseFunc // ends the run at an error of the database
	store   *Store
	oldest  db.Time // data from before this is stale
	batches []*batch

	patterns  sync.Map // text → pattern
	relations sync.Map // a table and columns → func() relation
	owners    func() map[string][]*record
	names     func() map[string]*router
	exits     func() map[string][]string
	baselines func() map[string]db.Time
}

const batchSize = 128

// A batch is devices whose tables are read together.
type batch struct {
	routers []*router
	devices []*inventory.Device
	tables  map[*parse.Table]func() []sheet
	earlier map[*parse.Table]func() []sheet
	configs func() []state.Status
}

// A router is a device in a run.
type router struct {
	opaque
	*inventory.Device
	net   *network
	batch *batch
	place int // in the batch

	knownNeighbors lazy[[]*router]
}

func (r *router) Type() ref.Type { return deviceType }
func (r *router) Value() any     { return r }

// A sheet is one table of one device.
type sheet struct {
	router *router
	table  *parse.Table
	gap    error // why its rows can't be relied on; a stale sheet still has them, and tells who is joined to whom
	rows   []*record

	partial     bool // the device may have more rows, which netx's account wasn't shown
	collectedAt db.Time

	mu      sync.Mutex
	indexes [indexCount]map[string][]*record
	earlier *sheet
}

// A record is a row.
type record struct {
	opaque
	row   parse.Row
	sheet *sheet
	place int // in the sheet

	knownPeer lazy[*router]
	knownPort lazy[*record] // an interface's row of OSPF, and any other row's interface
}

// lazy is a value that many checks ask for, and the first one finds.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(find func() T) T {
	l.once.Do(func() { l.value = find() })
	return l.value
}

func (r *record) Type() ref.Type { return rowTypes[r.sheet.table] }
func (r *record) Value() any     { return r }

var rowTypes = func() map[*parse.Table]*types.Type {
	all := map[*parse.Table]*types.Type{}
	for _, t := range parse.Tables {
		all[t] = types.NewObjectType("netx." + t.Name)
	}
	return all
}()

// bulky tables are read one device at a time and not kept.
func bulky(t *parse.Table) bool { return t == parse.Routes || t == parse.ARP || t == parse.MACs }

func (s *Store) newNetwork(ctx context.Context, fail context.CancelCauseFunc, devices []*inventory.Device, now db.Time) *network {
	n := &network{ctx: ctx, fail: fail, store: s}
	if s.MaxAge > 0 {
		n.oldest = now.Add(-s.MaxAge)
	}
	n.owners, n.names, n.exits = sync.OnceValue(n.findOwners), sync.OnceValue(n.findNames), sync.OnceValue(n.findExits)
	n.baselines = sync.OnceValue(n.readBaselines)
	for part := range slices.Chunk(devices, batchSize) {
		b := &batch{devices: part, tables: map[*parse.Table]func() []sheet{}, earlier: map[*parse.Table]func() []sheet{}}
		b.configs = sync.OnceValue(func() []state.Status { return n.readConfigStatuses(part) })
		for i, d := range part {
			b.routers = append(b.routers, &router{Device: d, net: n, batch: b, place: i})
		}
		for _, t := range parse.Tables {
			b.tables[t] = sync.OnceValue(func() []sheet { return n.read([]*parse.Table{t}, part, b.routers)[0] })
			b.earlier[t] = sync.OnceValue(func() []sheet { return n.readEarlier(t, part, b.routers) })
		}
		n.batches = append(n.batches, b)
	}
	return n
}

// readTogether has the first use of any of these tables read them all. It comes before any use.
func (b *batch) readTogether(tables []*parse.Table) {
	all := sync.OnceValue(func() [][]sheet { return b.routers[0].net.read(tables, b.devices, b.routers) })
	for i, t := range tables {
		b.tables[t] = func() []sheet { return all()[i] }
	}
}

// read returns, for each table, the sheet of each router.
func (n *network) read(tables []*parse.Table, devices []*inventory.Device, routers []*router) [][]sheet {
	sheets := make([][]sheet, len(tables))
	for i, t := range tables {
		sheets[i] = make([]sheet, len(routers))
		for place, r := range routers {
			sheets[i][place].router, sheets[i][place].table = r, t
		}
	}
	err := n.store.state.Several(n.ctx, tables, devices, func(table, device int, reading state.Reading[parse.Row]) {
		s, r := &sheets[table][device], routers[device]
		s.gap, s.collectedAt = n.gap(reading.Status), reading.CollectedAt
		if s.fill(reading.Rows); s.gap != nil {
			return
		}
		switch doubt, err := n.store.state.Doubt(n.ctx, reading.Status, r.batch.configs()[r.place], ""); {
		case err != nil:
			n.fail(err)
		case doubt != nil && reading.OK():
			s.partial = true
		case doubt != nil:
			s.gap = NotCollected
		}
	})
	if err != nil {
		n.fail(err)
	}
	return sheets
}

func (n *network) readConfigStatuses(devices []*inventory.Device) []state.Status {
	statuses, err := n.store.state.Statuses(n.ctx, state.Config, state.Query{Devices: devices})
	if err != nil {
		n.fail(err)
		return make([]state.Status, len(devices))
	}
	return statuses
}

// gap is why a table can't be relied on, or nil. A device that lacks the feature has an empty table.
func (n *network) gap(s state.Status) error {
	switch {
	case s.OK() && s.CollectedAt >= n.oldest:
		return nil
	case s.Known():
		return Stale
	case !s.Unsupported():
		return NotCollected
	case s.Table == state.Config || len(state.Commands(s.Device.Platform(), s.Table)) == 0:
		return Unsupported
	}
	return nil
}

func (r *router) sheet(t *parse.Table) *sheet { return &r.batch.tables[t]()[r.place] }

func (r *router) readAlone(t *parse.Table) *sheet {
	return &r.net.read([]*parse.Table{t}, []*inventory.Device{r.Device}, []*router{r})[0][0]
}

// everywhere returns a table's rows on all devices, in the inventory's order.
func (n *network) everywhere(t *parse.Table) (rows []*record) {
	inParallel(len(n.batches), func(i int) { n.batches[i].tables[t]() })
	for _, b := range n.batches {
		for _, r := range b.routers {
			rows = append(rows, r.sheet(t).rows...)
		}
	}
	return rows
}

// before returns the sheet's keys and samples at the collection before.
func (s *sheet) before() *sheet {
	r := s.router
	if !bulky(s.table) {
		return &r.batch.earlier[s.table]()[r.place]
	}
	if s.earlier == nil { // only the device's own judge has a bulky sheet
		s.earlier = &r.net.readEarlier(s.table, []*inventory.Device{r.Device}, []*router{r})[0]
	}
	return s.earlier
}

func (n *network) readEarlier(t *parse.Table, devices []*inventory.Device, routers []*router) []sheet {
	byDevice, err := n.store.state.EarlierSamples(n.ctx, t, devices)
	if err != nil {
		n.fail(err)
	}
	sheets := make([]sheet, len(routers))
	for i, r := range routers {
		s := &sheets[i]
		if s.router, s.table = r, t; byDevice[r.ID] == nil {
			s.gap = NoHistory
		}
		s.fill(byDevice[r.ID])
	}
	return sheets
}

func (s *sheet) fill(rows []parse.Row) {
	records := make([]record, len(rows))
	s.rows = make([]*record, len(rows))
	for i, row := range rows {
		records[i] = record{row: row, sheet: s, place: i}
		s.rows[i] = &records[i]
	}
}
