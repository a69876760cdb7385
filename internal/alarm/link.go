package alarm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/inventory"
)

// followDevices ties the NEs to the devices again if those have changed, in whichever process.
func (s *Store) followDevices(ctx context.Context) error {
	devices, err := db.Revision(ctx, s.db, devicesTopic)
	if err != nil {
		return err
	}
	if linked, err := db.Revision(ctx, s.db, linkedTopic); err != nil || linked == devices {
		return err
	}
	return s.changeNEs(ctx, func(map[string]NE) error { return nil })
}

func selectDevices(ctx context.Context, r db.Reader) (devices []*inventory.Device, err error) {
	err = r.Select(ctx, &devices, `SELECT id, name, name_key, host, platform, area, role, created_at, updated_at FROM devices`)
	return devices, err
}

// readDevices also notes which revision of them it read.
func readDevices(ctx context.Context, tx *db.Tx) ([]*inventory.Device, error) {
	n, err := db.Revision(ctx, tx, devicesTopic)
	if err != nil {
		return nil, err
	}
	if _, err := tx.Exec(ctx, `INSERT INTO revisions (topic, revision) VALUES (?, ?) `+overwrite("topic, revision"), linkedTopic, n); err != nil {
		return nil, err
	}
	return selectDevices(ctx, tx)
}

// mergeDevices ties each NE to the device with its name, or else to the only one with its address, and adds
// the devices that are left.
func mergeDevices(nes map[string]NE, devices []*inventory.Device) {
	byName, byHost, tied := map[string]string{}, map[string][]string{}, map[string]bool{}
	for _, d := range devices {
		byName[d.NameKey], byHost[d.Host] = d.ID, append(byHost[d.Host], d.ID)
	}
	sharers := map[string]int{}
	for id, ne := range nes {
		ne.DeviceID = cmp.Or(byName[strings.ToLower(ne.HostName)], byName[strings.ToLower(ne.UserLabel)], byName[strings.ToLower(ne.Name)])
		nes[id], tied[ne.DeviceID] = ne, true
		sharers[ne.IPAddress]++
	}
	for id, ne := range nes {
		if at := byHost[ne.IPAddress]; ne.DeviceID == "" && len(at) == 1 && sharers[ne.IPAddress] == 1 && !tied[at[0]] {
			ne.DeviceID = at[0]
			nes[id], tied[ne.DeviceID] = ne, true
		}
	}
	for _, d := range devices {
		if !tied[d.ID] {
			ne := NE{ID: d.ID, Name: d.Name, HostName: d.Name, IPAddress: d.Host, Type: d.PlatformID, DeviceLevel: d.Role,
				Location: d.Area, SourceType: FromDevices, FirstSeen: d.CreatedAt, LastSeen: d.UpdatedAt, DeviceID: d.ID}
			if p := d.Platform(); p != nil {
				ne.Vendor = p.Vendor
			}
			nes[d.ID] = ne
		}
	}
}

// node is a row of alarm_nodes.
type node struct {
	Origin
	Reported string `db:"reported"` // the name that its source gave, or that it last had
	Label    string `db:"label"`    // what it is ranked under; empty if it has no name
	NELabel  string `db:"ne_label"` // its NE's user label, unless that is a placeholder
	Search   string `db:"search"`
}

func (d *Directory) resolve(key, reported string) node {
	n := node{Origin: Origin{Node: key, Host: reported}, Reported: reported}
	ne := d.byDevice[key]
	if id, ok := strings.CutPrefix(key, nePrefix); ok {
		n.NEID, ne = id, cmp.Or(d.ByID(id), d.byDevice[id])
	} else if ne != nil {
		n.Reported = d.names[key]
	}
	if same := d.byName[strings.ToLower(reported)]; ne == nil && len(same) == 1 {
		ne = same[0]
	}
	if ne == nil {
		n.Label, n.Search = Named(n.Host), strings.ToLower(n.Host)
		return n
	}
	n.NEID, n.DeviceID, n.Host = ne.ID, ne.DeviceID, cmp.Or(Named(ne.HostName, d.names[ne.DeviceID], reported), ne.HostName)
	n.Label, n.NELabel, n.Search = Named(n.Host, ne.UserLabel), Named(ne.UserLabel), d.searchText(ne)+"\n"+strings.ToLower(n.Reported)
	return n
}

func (b *batch) saveNodes(ctx context.Context, nodes []node) error {
	const columns = "node, reported, ne_id, device_id, host_name, label, ne_label, search"
	return insert(ctx, b.tx, "alarm_nodes ("+columns+")", overwrite(columns), nodes, func(n node, args []any) []any {
		return append(args, n.Node, n.Reported, n.NEID, n.DeviceID, n.Host, n.Label, n.NELabel, n.Search)
	})
}

// addNodes stores those of the nodes, given with their reported names, that are new.
func (b *batch) addNodes(ctx context.Context, reported map[string]string) error {
	known, err := db.SelectIn[string](ctx, b.tx, `SELECT node FROM alarm_nodes WHERE node`, slices.Collect(maps.Keys(reported)))
	for _, key := range known {
		delete(reported, key)
	}
	if err != nil || len(reported) == 0 {
		return err
	}
	dir, err := b.store.directory(ctx, b.tx)
	if err != nil {
		return err
	}
	var nodes []node
	for key, name := range reported {
		nodes = append(nodes, dir.resolve(key, name))
	}
	return b.saveNodes(ctx, nodes)
}

// relink resolves every node again, and closes the alarms of removed devices, which nothing else would clear.
func (b *batch) relink(ctx context.Context, dir *Directory) error {
	var nodes, changed []node
	if err := b.tx.Select(ctx, &nodes, `SELECT * FROM alarm_nodes`); err != nil {
		return err
	}
	for _, old := range nodes {
		if n := dir.resolve(old.Node, old.Reported); n != old {
			changed = append(changed, n)
		}
		if old.DeviceID == old.Node && dir.names[old.Node] == "" {
			var w db.Where
			w.Equal("node", old.Node)
			if err := b.clearWhere(ctx, w, b.now); err != nil {
				return err
			}
		}
	}
	b.news = b.news || changed != nil
	return b.saveNodes(ctx, changed)
}
