package db

import "context"

// Setting returns a value that the installation keeps by name, or "" if it has none.
func (d *DB) Setting(ctx context.Context, name string) (value string, err error) {
	err = d.Get(ctx, &value, `SELECT COALESCE(MAX(value), '') FROM settings WHERE name = ?`, name)
	return value, err
}

// SetSetting keeps a value by name.
func (d *DB) SetSetting(ctx context.Context, name, value string) error {
	_, err := d.Exec(ctx, `INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
	return err
}
