package topology

import (
	"context"
	"math"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
)

const viewChanged = "view_changed"

// Edit reads views, lets change work on them, and saves them in one transaction unless this is a dry run.
// Change runs outside the transaction, since it may be slow, and runs again if someone else saved first.
func (s *Store) Edit(ctx context.Context, dryRun bool, refs []string, change func(views []*View) error) error {
	for {
		views := make([]*View, len(refs))
		for i, ref := range refs {
			var err error
			if views[i], err = s.View(ctx, ref); err != nil {
				return err
			}
		}
		if err := change(views); err != nil || dryRun {
			return err
		}
		if err := s.Save(ctx, views...); !fault.Is(err, viewChanged) {
			return err
		}
	}
}

// Save writes what changed on views, unless one of them has been saved since it was read.
func (s *Store) Save(ctx context.Context, views ...*View) error {
	views = slices.SortedFunc(slices.Values(views), func(a, b *View) int { return strings.Compare(a.ID, b.ID) }) // so that two saves can't deadlock
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		if slices.ContainsFunc(views, (*View).regrouped) { // for the census
			if err := tx.Bump(ctx, topic); err != nil {
				return err
			}
		}
		for _, v := range views {
			if err := v.write(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// regrouped reports whether the view has gained or lost a node since it was read.
func (v *View) regrouped() bool {
	return len(v.Placed) != len(v.stored) || slices.ContainsFunc(v.Placed, func(p *Placement) bool { _, old := v.stored[p.ID]; return !old })
}

func (v *View) write(ctx context.Context, tx *db.Tx) error {
	if len(v.Placed) > MaxViewNodes {
		return fault.Invalid("target_capacity_exceeded", "A view holds at most %d devices.", MaxViewNodes).Hint("Spread them over several views.")
	}
	var changed []*Placement
	for _, p := range v.Placed {
		if !(math.Abs(p.X) <= maxCoordinate && math.Abs(p.Y) <= maxCoordinate) {
			return fault.Invalid("invalid_argument", "%s would be too far from the origin.", p.Name).Hint("Keep coordinates within %d pixels of it.", int(maxCoordinate))
		}
		if stored, ok := v.stored[p.ID]; !ok || stored != p.Spot {
			changed = append(changed, p)
		}
	}
	var removed []ID
	for id := range v.stored {
		if v.At(id) == nil {
			removed = append(removed, id)
		}
	}
	if len(changed)+len(removed) == 0 {
		return nil
	}
	current, err := tx.Exec(ctx, `UPDATE map_views SET revision = revision + 1 WHERE id = ? AND revision = ?`, v.ID, v.Revision)
	if err != nil {
		return err
	}
	if current == 0 {
		return fault.Conflict(viewChanged, "The view %s changed meanwhile, so nothing was written.", v.Name).Hint("Call again if you still need the answer.")
	}
	for _, id := range removed {
		if _, err := tx.Exec(ctx, `DELETE FROM map_placements WHERE view_id = ? AND node_id = ?`, v.ID, id); err != nil {
			return err
		}
	}
	return tx.Insert(ctx, `map_placements (view_id, node_id, x, y, label, locked)`,
		`ON CONFLICT (view_id, node_id) DO UPDATE SET x = excluded.x, y = excluded.y, label = excluded.label, locked = excluded.locked`,
		len(changed), func(args []any, i int) []any {
			p := changed[i]
			return append(args, v.ID, p.ID, p.X, p.Y, p.Label, p.Locked)
		})
}
