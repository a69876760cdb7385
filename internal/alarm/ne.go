package alarm

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/redact"
)

// The values of NE.SourceType.
const (
	FromUME     = "ume_restconf"
	FromFile    = "import"
	FromDevices = "netx" // a managed device that no NMS lists; its ID is the device's
)

// NE is a network element: a device in the NMS's inventory.
type NE struct {
	ID               string  `db:"ne_id" json:"ne_id"`
	Name             string  `db:"ne_name" json:"ne_name"`
	UserLabel        string  `db:"user_label" json:"user_label"`
	IPAddress        string  `db:"ip_address" json:"ip_address"`
	IPv6Address      string  `db:"ipv6_address" json:"ipv6_address"`
	Type             string  `db:"ne_type" json:"ne_type"`
	DeviceLevel      string  `db:"device_level" json:"device_level"`
	HostName         string  `db:"host_name" json:"host_name"`
	Location         string  `db:"location" json:"location"`
	HardwareVersion  string  `db:"hardware_version" json:"hardware_version"`
	Loopback         string  `db:"loopback" json:"loopback"`
	ConsistentState  string  `db:"consistent_state" json:"consistent_state"`
	InterfaceVersion string  `db:"interface_version" json:"interface_version"`
	MAC              string  `db:"mac" json:"mac"`
	AdminStatus      string  `db:"admin_status" json:"admin_status"`
	AddressType      string  `db:"address_type" json:"address_type"`
	ConnectionStatus string  `db:"connection_status" json:"connection_status"`
	MaintainStatus   string  `db:"maintain_status" json:"maintain_status"`
	NetMask          string  `db:"net_mask" json:"net_mask"`
	CreateTime       string  `db:"create_time" json:"create_time"`
	Creator          string  `db:"creator" json:"creator"`
	Vendor           string  `db:"vendor" json:"vendor"`
	Raw              string  `db:"raw_json" json:"raw_json"`
	SourceType       string  `db:"source_type" json:"source_type"`
	FirstSeen        db.Time `db:"first_seen_at" json:"first_seen_at"`
	LastSeen         db.Time `db:"last_seen_at" json:"last_seen_at"`
	DeviceID         string  `db:"device_id" json:"managed_ne_id,omitempty"` // the managed device that it is, by name or address
}

var neColumns = func() (names []string) {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[NE]()) {
		names = append(names, f.Tag.Get("db"))
	}
	return names
}()

// NEColumns names the texts that a source gives for an NE; Field finds them.
var NEColumns = neColumns[:slices.Index(neColumns, "source_type")]

// Field returns the text of one of NEColumns.
func (ne *NE) Field(column string) *string {
	return reflect.ValueOf(ne).Elem().Field(slices.Index(neColumns, column)).Addr().Interface().(*string)
}

func (ne *NE) values(args []any) []any {
	v := reflect.ValueOf(ne).Elem()
	for i := range neColumns {
		args = append(args, v.Field(i).Interface())
	}
	return args
}

// NEChanges counts what a write to the NMS inventory did.
type NEChanges struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Removed   int `json:"removed"`
}

// PutNEs adds and updates NEs, by ID. If the list is complete, the others of that source type are removed.
func (s *Store) PutNEs(ctx context.Context, sourceType string, nes []NE, complete bool) (NEChanges, error) {
	var changes NEChanges
	err := s.changeNEs(ctx, func(all map[string]NE) error {
		changes = putNEs(all, sourceType, nes, complete)
		return nil
	})
	return changes, err
}

func putNEs(all map[string]NE, sourceType string, nes []NE, complete bool) (changes NEChanges) {
	now, seen := db.Now(), map[string]bool{}
	for _, ne := range nes {
		raw := ne.Raw
		for _, column := range NEColumns {
			*ne.Field(column) = clean(*ne.Field(column), maxName)
		}
		if ne.Raw = string(redact.JSON([]byte(redact.Mask(nil, clean(raw, maxRaw))))); ne.ID == "" {
			continue
		}
		old, known := all[ne.ID]
		ne.SourceType, ne.FirstSeen, ne.LastSeen, ne.DeviceID = sourceType, cmp.Or(old.FirstSeen, now), old.LastSeen, old.DeviceID
		switch {
		case !known:
			changes.Added++
		case ne != old:
			changes.Updated++
		default:
			changes.Unchanged++
		}
		if ne != old || sourceType != FromFile {
			ne.LastSeen = now
		}
		all[ne.ID], seen[ne.ID] = ne, true
	}
	if before := len(all); complete {
		maps.DeleteFunc(all, func(id string, ne NE) bool { return ne.SourceType == sourceType && !seen[id] })
		changes.Removed = before - len(all)
	}
	return changes
}

// changeNEs lets edit change the NEs that come from an NMS, and then ties NEs, devices and alarms together again.
func (s *Store) changeNEs(ctx context.Context, edit func(map[string]NE) error) error {
	return s.db.Change(ctx, Topic, func(tx *db.Tx) error {
		if err := tx.Bump(ctx, neTopic); err != nil {
			return err
		}
		var stored []NE
		if err := tx.Select(ctx, &stored, `SELECT * FROM nms_nes`); err != nil {
			return err
		}
		all := make(map[string]NE, len(stored))
		for _, ne := range stored {
			if ne.SourceType != FromDevices {
				all[ne.ID] = ne
			}
		}
		if err := edit(all); err != nil {
			return err
		}
		devices, err := readDevices(ctx, tx)
		if err != nil {
			return err
		}
		mergeDevices(all, devices)
		dir := newDirectory(slices.Collect(maps.Values(all)), devices)
		for _, old := range stored {
			if ne, ok := all[old.ID]; ne == old {
				delete(all, old.ID)
			} else if !ok {
				if _, err := tx.Exec(ctx, `DELETE FROM nms_nes WHERE ne_id = ?`, old.ID); err != nil {
					return err
				}
			}
		}
		columns := strings.Join(neColumns, ", ")
		if err := insert(ctx, tx, "nms_nes ("+columns+")", overwrite(columns), slices.Collect(maps.Values(all)),
			func(ne NE, args []any) []any { return ne.values(args) }); err != nil {
			return err
		}
		_, err = s.within(ctx, tx, "device removed", func(b *batch) error { return b.relink(ctx, dir) })
		return err
	})
}

// NE returns the whole record of the NE that Directory.Find finds.
func (s *Store) NE(ctx context.Context, ref string) (ne NE, err error) {
	dir, err := s.Directory(ctx)
	if err != nil {
		return ne, err
	}
	found, err := dir.Find(ref)
	if err != nil {
		return ne, err
	}
	err = s.db.Get(ctx, &ne, `SELECT * FROM nms_nes WHERE ne_id = ?`, found.ID)
	return ne, err
}
