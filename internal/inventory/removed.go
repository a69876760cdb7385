package inventory

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"time"
)

// All that netx learns of a device is stored under its id. So a removed device's id is remembered, in a setting,
// and goes to the next device with its name, address and platform. Any other is another router, whose state is unknown.
const (
	removedSetting = "removed_devices"
	removedFor     = 365 * 24 * time.Hour
)

type removal struct {
	ID       string    `json:"id"`
	Host     string    `json:"host"`
	Platform string    `json:"platform"`
	At       time.Time `json:"at"`
}

// removals returns the removed devices, by name in lower case.
func (w *writer) removals(ctx context.Context) (map[string]removal, error) {
	if w.removed != nil {
		return w.removed, nil
	}
	var text string
	if err := w.tx.Get(ctx, &text, `SELECT COALESCE(MAX(value), '{}') FROM settings WHERE name = ?`, removedSetting); err != nil {
		return nil, err
	}
	err := json.Unmarshal([]byte(text), &w.removed)
	return w.removed, err
}

func (w *writer) remember(ctx context.Context, devices []*Device) error {
	earlier, err := w.removals(ctx)
	if err != nil {
		return err
	}
	now, removed, going := time.Now(), map[string]removal{}, map[string]bool{}
	for _, d := range devices {
		removed[d.NameKey], going[d.ID] = removal{d.ID, d.Host, d.PlatformID, now}, true
	}
	for name, r := range earlier { // an id has one name, its last
		if _, again := removed[name]; !again && !going[r.ID] && w.fleet.byID[r.ID] == nil && now.Sub(r.At) < removedFor {
			removed[name] = r
		}
	}
	text, err := json.Marshal(removed)
	if err == nil {
		_, err = w.tx.Exec(ctx, `INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, removedSetting, string(text))
	}
	return err
}

// identify gives a new device its id.
func (w *writer) identify(ctx context.Context, d *Device) error {
	removed, err := w.removals(ctx)
	if err != nil {
		return err
	}
	if r, ok := removed[d.NameKey]; ok && r.Host == d.Host && r.Platform == d.PlatformID && w.fleet.byID[r.ID] == nil {
		d.ID, w.returned = r.ID, append(w.returned, d.Name)
		return nil
	}
	id := make([]byte, 8)
	_, _ = rand.Read(id) // never fails
	d.ID = hex.EncodeToString(id)
	return nil
}
