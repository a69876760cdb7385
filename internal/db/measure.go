package db

import "context"

// Measure renews PostgreSQL's statistics of those tables that have doubled since it took them. Call it after writing
// many rows. Its own upkeep sees none before the commit, and comes a minute later; until then, plans that were made
// for an empty table scan all of it for each lookup.
func (t *Tx) Measure(ctx context.Context, tables ...string) error {
	if t.prepared != nil { // SQLite plans without statistics
		return nil
	}
	var grown []string
	in, args := List(tables)
	err := t.Select(ctx, &grown, `SELECT relname FROM pg_class WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relname`+in+`
		AND pg_relation_size(oid) / current_setting('block_size')::bigint > 2 * relpages + 4`, args...)
	for i := 0; err == nil && i < len(grown); i++ {
		_, err = t.Exec(ctx, `ANALYZE (SKIP_LOCKED) `+quote(grown[i]))
	}
	return err
}
