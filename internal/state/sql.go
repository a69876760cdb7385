package state

import (
	"context"
	"slices"

	"netx/i18n"
	"netx/internal/parse"
	"netx/internal/usersql"
	"netx/rbac"
)

// A sqlColumn is a published column, and how to read it.
type sqlColumn struct {
	usersql.Column
	value func(*Status, parse.Row) any
}

func statusColumn(name string, t usersql.Type, value func(*Status) any) sqlColumn {
	return sqlColumn{usersql.Column{Name: name, Type: t}, func(s *Status, _ parse.Row) any { return value(s) }}
}

var everyTable = []sqlColumn{
	statusColumn("device", usersql.Text, func(s *Status) any { return s.Device.Name }),
	statusColumn("collected_at", usersql.Time, func(s *Status) any { return int64(s.CollectedAt) }),
	statusColumn("status", usersql.Text, func(s *Status) any { return s.Standing().String() }),
}

// Tables publishes the present rows of each table, and state_status, which has a row for each table of each device.
func (s *Store) Tables() []usersql.Table {
	var tables []usersql.Table
	for _, t := range parse.Tables {
		columns := slices.Clone(everyTable)
		for _, f := range Fields(t) {
			sqlType := map[parse.Type]usersql.Type{parse.IntType: usersql.Integer, parse.FloatType: usersql.Real}[f.column.Type]
			columns = append(columns, sqlColumn{usersql.Column{Name: f.Name, Type: sqlType}, func(_ *Status, row parse.Row) any { return f.column.Value(row) }})
		}
		tables = append(tables, s.published(t.Name, columns, func(ctx context.Context, q Query, emit func(*Status, parse.Row) error) (i18n.Msg, error) {
			return s.sqlRows(ctx, t, q, emit)
		}))
	}
	return append(tables, s.published("state_status", append(slices.Clone(everyTable),
		statusColumn("table_name", usersql.Text, func(s *Status) any { return s.Table.Name }),
		statusColumn("attempted_at", usersql.Time, func(s *Status) any { return int64(s.AttemptedAt) }),
		statusColumn("changed_at", usersql.Time, func(s *Status) any { return int64(s.ChangedAt) }),
		statusColumn("error", usersql.Text, func(s *Status) any {
			if s.OK() {
				return nil
			}
			return s.Failure.Code
		})), s.sqlStatuses))
}

func (s *Store) published(name string, columns []sqlColumn, read func(context.Context, Query, func(*Status, parse.Row) error) (i18n.Msg, error)) usersql.Table {
	t := usersql.Table{Name: name, Scope: rbac.DevicesRead}
	for _, c := range columns {
		t.Columns = append(t.Columns, c.Column)
	}
	t.Rows = func(ctx context.Context, names []string, emit func([]any) error) (i18n.Msg, error) {
		fleet, err := s.inventory.Fleet(ctx)
		if err != nil {
			return i18n.Msg{}, err
		}
		used, cells := make([]sqlColumn, len(names)), make([]any, len(names))
		for i, name := range names {
			used[i] = columns[slices.IndexFunc(columns, func(c sqlColumn) bool { return c.Name == name })]
		}
		return read(ctx, Query{Devices: fleet.Devices}, func(status *Status, row parse.Row) error {
			for i, c := range used {
				cells[i] = c.value(status, row)
			}
			return emit(cells)
		})
	}
	return t
}

func (s *Store) sqlRows(ctx context.Context, t *parse.Table, q Query, emit func(*Status, parse.Row) error) (i18n.Msg, error) {
	var coverage Coverage
	err := s.Each(ctx, t, q, func(r Reading[parse.Row]) error {
		coverage.Add(r.Status)
		for _, row := range r.Rows {
			if err := emit(&r.Status, row); err != nil {
				return err
			}
		}
		return nil
	})
	if coverage.Oldest == 0 {
		return i18n.M("%s has not been collected from any device, so it says nothing.", t.Name), err
	}
	return i18n.M("%s is current for %d of %d devices, and its oldest rows are from %s. state_status says why for the others.",
		t.Name, coverage.Count(Current), len(q.Devices), coverage.Oldest), err
}

func (s *Store) sqlStatuses(ctx context.Context, q Query, emit func(*Status, parse.Row) error) (i18n.Msg, error) {
	for _, t := range All() {
		if err := s.moments(ctx, t, q, "", func(m moment) error { return emit(&m.Status, nil) }); err != nil {
			return i18n.Msg{}, err
		}
	}
	return i18n.Msg{}, nil
}
