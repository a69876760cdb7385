package usersql

import (
	"context"
	"errors"

	"netx/i18n"
)

// compute fills the tables that have Rows, and returns their warnings.
func (s *sandbox) compute(ctx context.Context) (warnings []i18n.Msg, err error) {
	for _, t := range s.tables {
		used, ok := s.used[t]
		if !ok || t.Rows == nil {
			continue
		}
		warning, err := s.computeTable(ctx, newTransfer(t, used))
		if err != nil {
			return nil, err
		}
		if warning.Format != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings, nil
}

func (s *sandbox) computeTable(ctx context.Context, t transfer) (i18n.Msg, error) {
	insert, _, err := s.conn.Prepare("INSERT INTO " + t.table.Name + t.into() + "VALUES (" + t.list(func(c Column) string { return c.stored("?") }) + ")")
	if err != nil {
		return i18n.Msg{}, err
	}
	defer func() { _ = insert.Close() }()
	if err := s.conn.Exec("BEGIN"); err != nil {
		return i18n.Msg{}, err
	}
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.Name
	}
	warning, err := t.table.Rows(ctx, names, func(cells []any) (err error) {
		for i, cell := range cells {
			err = errors.Join(err, bind(insert, i+1, cell))
		}
		return errors.Join(err, insert.Exec())
	})
	if err != nil {
		return warning, err
	}
	return warning, s.conn.Exec("COMMIT")
}
