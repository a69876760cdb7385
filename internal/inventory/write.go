package inventory

import (
	"context"
	"encoding/json"
	"strings"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
)

// writer makes changes to the devices within one transaction.
type writer struct {
	store    *Store
	tx       *db.Tx
	fleet    *Fleet // as it was before
	pending  []*Device
	saved    []*Device          // every device that was given settings, changed or not
	removed  map[string]removal // read when first needed
	returned []string           // the names of added devices that had been removed
	Changes
}

func (s *Store) write(ctx context.Context, fn func(*writer) error) (Changes, error) {
	w := &writer{store: s}
	err := s.db.Change(ctx, topic, func(tx *db.Tx) error {
		var err error
		if w.fleet, err = loadFleet(ctx, tx); err != nil {
			return err
		}
		w.tx = tx
		if err := fn(w); err != nil {
			return err
		}
		if w.noteTwins(); w.returned != nil {
			w.notes = append(w.notes, i18n.M("These had been removed, and take up their history again: %s.", listed(w.returned, len(w.returned))))
		}
		return w.flush(ctx)
	})
	return w.Changes, err
}

// save applies settings to old, or to a new device if old is nil.
func (w *writer) save(ctx context.Context, old *Device, settings Settings) (*problem, error) {
	var d Device
	if old != nil {
		d = *old
	}
	if d.Profile != "" { // it gets a login of its own, and the profile's must not follow it to another address
		d = Device{ID: d.ID, CreatedAt: d.CreatedAt}
	}
	before, err := w.store.unseal(&d)
	if err != nil {
		return nil, err
	}
	sec := before
	if p := settings.apply(&d, &sec); p != nil {
		return p, nil
	}
	w.saved = append(w.saved, &d)
	if old == nil {
		w.Added++
		d.CreatedAt = db.Now()
		if err := w.identify(ctx, &d); err != nil {
			return nil, err
		}
		return nil, w.put(&d, sec)
	}
	changed := differences(old, &d, before, sec)
	if changed == nil {
		w.Unchanged++
		return nil, nil
	}
	w.Updated++
	for _, setting := range changed {
		w.Changed.add(setting, d.Name)
	}
	if sec != before || d.reach() != old.reach() { // the last login no longer says anything
		if _, err := w.tx.Exec(ctx, `DELETE FROM contacts WHERE device_id = ?`, d.ID); err != nil {
			return nil, err
		}
	}
	return nil, w.put(&d, sec)
}

func (w *writer) put(d *Device, sec secrets) error {
	plain, err := json.Marshal(sec)
	d.Sealed, d.UpdatedAt = w.store.vault.Seal(d.ID, plain), db.Now()
	w.pending = append(w.pending, d)
	return err
}

// own returns the devices that a selector chooses, none of which may be a profile's.
func (w *writer) own(selectorText string) ([]*Device, error) {
	devices, err := w.fleet.Select(selectorText)
	for _, d := range devices {
		if d.Profile != "" {
			return nil, fromProfile(d).
				Hint("Change the profile, give the device its own login with `netx device add`, or add !tag=profile:* to the selector.")
		}
	}
	return devices, err
}

// reach is the settings that decide whether a login works.
func (d *Device) reach() [9]any {
	return [...]any{d.Host, d.Port, d.PlatformID, d.Protocol, d.Username, d.JumpHost, d.JumpPort, d.JumpUsername, d.LegacySSH}
}

func (w *writer) flush(ctx context.Context) error {
	columns := strings.Fields(`id name name_key host port platform protocol username jump_host jump_port jump_username
		secrets encoding legacy_ssh area role tags remark profile created_at updated_at`)
	var updates []string
	for _, c := range columns[1:] {
		updates = append(updates, c+" = excluded."+c)
	}
	return w.tx.Insert(ctx, "devices ("+strings.Join(columns, ", ")+")", "ON CONFLICT (id) DO UPDATE SET "+strings.Join(updates, ", "),
		len(w.pending), func(args []any, i int) []any {
			d := w.pending[i]
			return append(args, d.ID, d.Name, d.NameKey, d.Host, d.Port, d.PlatformID, d.Protocol, d.Username, d.JumpHost, d.JumpPort,
				d.JumpUsername, d.Sealed, d.Encoding, d.LegacySSH, d.Area, d.Role, d.Tags, d.Remark, d.Profile, d.CreatedAt, d.UpdatedAt)
		})
}

// saveOne is save for a command, where a problem names the device and the setting.
func (w *writer) saveOne(ctx context.Context, old *Device, settings Settings) error {
	name := ""
	if old != nil {
		name = old.Name
	}
	if settings.Name != nil {
		name = strings.TrimSpace(*settings.Name)
		if other := w.fleet.byName[strings.ToLower(name)]; old == nil && other != nil && other.Profile != "" {
			old = other
		} else if other != nil && other != old {
			return fault.Conflict("device_exists", "There is already a device named %q.", other.Name).
				Hint("Change it with `netx device set %s`.", other.Handle())
		}
	}
	p, err := w.save(ctx, old, settings)
	if p != nil {
		return fault.Invalid("invalid_argument", "Device %q, %s: %s", name, p.column, p.cause).Hint("%s", p.hint)
	}
	return err
}

// Add adds one device.
func (s *Store) Add(ctx context.Context, settings Settings) (Changes, error) {
	return s.write(ctx, func(w *writer) error { return w.saveOne(ctx, nil, settings) })
}

// Set changes every device that a selector chooses, or none.
func (s *Store) Set(ctx context.Context, selectorText string, settings Settings) (Changes, error) {
	if settings == (Settings{}) {
		return Changes{}, fault.Invalid("invalid_argument", "There is nothing to set.").Hint("`netx device set --help` lists the settings.")
	}
	return s.write(ctx, func(w *writer) error {
		devices, err := w.own(selectorText)
		if err != nil {
			return err
		}
		if len(devices) > 1 && (settings.Name != nil || settings.Host != nil) {
			return fault.Invalid("invalid_argument", "The selector chooses %d devices, which can't share a name or an address.", len(devices)).
				Hint("Name one device.")
		}
		for _, d := range devices {
			if err := w.saveOne(ctx, d, settings); err != nil {
				return err
			}
		}
		return nil
	})
}

// Remove removes the devices that a selector chooses. More than one needs many to be set.
// Their host keys stay, so that adding an address again doesn't trust whoever answers there.
func (s *Store) Remove(ctx context.Context, selectorText string, many bool) (Changes, error) {
	return s.write(ctx, func(w *writer) error {
		devices, err := w.own(selectorText)
		if err != nil {
			return err
		}
		if len(devices) > 1 && !many {
			return fault.Conflict("confirmation_required", "The selector chooses %d devices, among them %s.", len(devices), names(devices)).
				Hint("Add --yes to remove them all.")
		}
		for _, d := range devices {
			if _, err := w.tx.Exec(ctx, `DELETE FROM devices WHERE id = ?`, d.ID); err != nil {
				return err
			}
		}
		w.Removed = len(devices)
		w.notes = append(w.notes, i18n.M("A device that is added with the same name, address and platform gets its history back. Its collected state and configurations are deleted once its last collection is older than the server's --state-retention."))
		return w.remember(ctx, devices)
	})
}

// Merge adds or updates devices that another system lists, by name: all or none. A device that is new also
// gets the login and jump host of first; one that netx has keeps its own.
func (s *Store) Merge(ctx context.Context, devices []Settings, first Settings) (Changes, error) {
	return s.write(ctx, func(w *writer) error {
		for _, d := range devices {
			old := w.fleet.byName[strings.ToLower(strings.TrimSpace(*d.Name))]
			if old == nil || old.Profile != "" {
				d.Port, d.Username, d.Password, d.EnablePassword, d.PrivateKey = first.Port, first.Username, first.Password, first.EnablePassword, first.PrivateKey
				d.JumpHost, d.JumpPassword, d.JumpPrivateKey = first.JumpHost, first.JumpPassword, first.JumpPrivateKey
			}
			if err := w.saveOne(ctx, old, d); err != nil {
				return err
			}
		}
		return nil
	})
}

func fromProfile(d *Device) fault.Draft {
	return fault.Conflict("device_from_profile", "%s comes from the NMS, through the login profile %s.", d.Name, d.Profile)
}
