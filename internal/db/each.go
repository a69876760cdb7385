package db

import "context"

// Each scans one row after another into the same destinations, and calls fn for each. It is for very many rows.
func (d *DB) Each(ctx context.Context, dests []any, fn func(), query string, args ...any) error {
	rows, err := d.read.QueryContext(ctx, d.read.Rebind(query), mend(args)...)
	if err != nil {
		return Explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dests...); err != nil {
			return Explain(err)
		}
		fn()
	}
	return Explain(rows.Err())
}
