package backup_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"netx/internal/backup"
	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/vault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func place(t *testing.T, url string) backup.Place {
	dir := t.TempDir()
	return backup.Place{DataDir: dir, DatabaseURL: url, KeyFile: filepath.Join(dir, "key")}
}

// open adds a table with every type of column, which refers to itself and to a table that sorts after it.
func open(t *testing.T, p backup.Place) *db.DB {
	d, blob := dbtest.Open(t, p.DataDir, p.DatabaseURL), "BLOB"
	if d.Postgres() {
		blob = "BYTEA"
	}
	_, err := d.Exec(t.Context(), `CREATE TABLE IF NOT EXISTS kinds (id BIGINT PRIMARY KEY, parent BIGINT REFERENCES kinds (id),
		user_id BIGINT REFERENCES users (id), "order" TEXT, b BOOLEAN, f DOUBLE PRECISION, data `+blob+`)`)
	must(t, err)
	return d
}

func installation(t *testing.T) (*db.DB, backup.Place) {
	p := place(t, "")
	d, ctx := open(t, p), t.Context()
	_, err := vault.Open(ctx, d, p.KeyFile)
	must(t, err)
	must(t, d.Tx(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO users (id, name, role, password_hash, disabled, login_epoch, created_at) VALUES (41, 'ann', 'admin', '', ?, 0, 0)`, true)
		must(t, err)
		noise := make([]byte, 1<<20)
		_, _ = rand.Read(noise)
		for _, row := range [][]any{
			{3, nil, nil, nil, nil, nil, nil}, {1, 3, 41, "", false, 2.0, noise}, {2, 3, 41, "2027-01-04T06:00:00Z", true, 0.1, []byte{}},
			{1 << 62, 1, 41, "北京\t\\N\n", true, -1e300, []byte{0}},
		} {
			_, err := tx.Exec(ctx, `INSERT INTO kinds VALUES (`+db.Marks(7)+`)`, row...)
			must(t, err)
		}
		return nil
	}))
	return d, p
}

func contents(t *testing.T, d *db.DB) (rows []string) {
	must(t, d.Dump(t.Context(), func(b db.Batch) error {
		for _, row := range b.Rows {
			text := b.Name
			for _, v := range row {
				text += fmt.Sprintf(" %T:%x", v, v)
			}
			rows = append(rows, text)
		}
		return nil
	}))
	slices.Sort(rows)
	return rows
}

func indexes(t *testing.T, d *db.DB) (made []string) {
	query := `SELECT sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL ORDER BY rowid`
	if d.Postgres() {
		query = `SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema() ORDER BY 1`
	}
	must(t, d.Select(t.Context(), &made, query))
	return made
}

func TestEveryValueSurvivesAMoveAndARestore(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, url string) {
		ctx := t.Context()
		first, home := installation(t)
		away := place(t, url)
		away.KeyFile = home.KeyFile
		second := open(t, away)
		indexed := indexes(t, second)
		_, err := backup.Copy(ctx, first, away)
		must(t, err)
		if _, err := backup.Copy(ctx, first, away); !fault.Is(err, "database_in_use") {
			t.Errorf("a second copy gave %v", err)
		}
		file, back := filepath.Join(t.TempDir(), "b"), place(t, "")
		third := open(t, back)
		_, err = backup.Write(ctx, second, file)
		must(t, err)
		summary, err := backup.Restore(ctx, file, home.KeyFile, back)
		must(t, err)
		if want := contents(t, first); summary.Rows != len(want) || len(want) < 6 || !slices.Equal(contents(t, second), want) || !slices.Equal(contents(t, third), want) {
			t.Errorf("the copies differ from the %d rows: %+v", len(want), summary)
		}
		if len(indexed) < 20 || !slices.Equal(indexes(t, second), indexed) || !slices.Equal(indexes(t, third), indexes(t, first)) {
			t.Errorf("the indexes were %q, and are %q and %q", indexed, indexes(t, second), indexes(t, third))
		}
		_, err = vault.Open(ctx, third, back.KeyFile)
		must(t, err)
		var id int
		must(t, second.Tx(ctx, func(tx *db.Tx) error {
			return tx.Get(ctx, &id, `INSERT INTO users (name, role, password_hash, disabled, login_epoch, created_at) VALUES ('bob', 'user', '', ?, 0, 0) RETURNING id`, false)
		}))
		if _, err := second.Exec(ctx, `DELETE FROM users`); id != 42 || err == nil {
			t.Errorf("the next id is %d, and breaking a reference gave %v", id, err)
		}
	})
}

func TestABadRestoreLeavesRoomForAGoodOne(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, url string) {
		ctx := t.Context()
		d, home := installation(t)
		file, bad, to := filepath.Join(t.TempDir(), "b"), filepath.Join(t.TempDir(), "bad"), place(t, url)
		_, err := backup.Write(ctx, d, file)
		must(t, err)
		if _, err := backup.Write(ctx, d, file); !fault.Is(err, "file_exists") {
			t.Errorf("writing over a backup gave %v", err)
		}
		whole, _ := os.ReadFile(file)
		key, _ := os.ReadFile(home.KeyFile)
		if plain, err := zstd.DecodeTo(nil, whole); err != nil || bytes.Contains(plain, bytes.TrimSpace(key)) {
			t.Errorf("the backup holds the key, or: %v", err)
		}
		target, flipped := open(t, to), slices.Clone(whole)
		flipped[len(whole)/2] ^= 1
		fresh := contents(t, target)
		for name, content := range map[string][]byte{"empty": nil, "text": key, "half": whole[:len(whole)/2], "no checksum": whole[:len(whole)-2], "flipped": flipped} {
			must(t, os.WriteFile(bad, content, 0o600))
			if _, err := backup.Restore(ctx, bad, home.KeyFile, to); !fault.Is(err, "backup_damaged") || !slices.Equal(contents(t, target), fresh) {
				t.Errorf("%s: %v", name, err)
			}
		}
		must(t, os.WriteFile(bad, bytes.Repeat([]byte("k"), 52), 0o600))
		if _, err := backup.Restore(ctx, file, bad, to); !fault.Is(err, "master_key_mismatch") {
			t.Errorf("another key gave %v", err)
		}
		_, err = backup.Restore(ctx, file, home.KeyFile, to)
		must(t, err)
	})
}
