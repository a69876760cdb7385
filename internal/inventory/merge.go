package inventory

import (
	"context"
	"strings"
)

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
