// Package backup copies a whole installation: to a file and back, or from SQLite to PostgreSQL.
//
// A backup is one moment of the database, taken while netx serves, and restores on either engine and in
// any later netx. It holds no key. Nothing here overwrites a file or a database that is in use.
package backup

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/zstd"

	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/vault"
)

// A file is a zstd stream of CBOR maps (RFC 8742): a header, batches, and a batch with no name.
type header struct {
	Magic    string
	Format   int64
	KeyCheck string
	TakenAt  db.Time
}

const magic = "netx backup"

// Summary is what was copied.
type Summary struct {
	TakenAt db.Time `json:"taken_at"`
	Rows    int     `json:"rows"`
}

// Write saves a backup at path, where it appears whole or not at all.
func Write(ctx context.Context, d *db.DB, path string) (Summary, error) {
	if _, err := os.Lstat(path); err == nil {
		return Summary{}, fault.Conflict("file_exists", "%s exists, and a backup replaces nothing.", path).Hint("Name a new file, such as one with today's date.")
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".netx-backup-*")
	if err != nil {
		return Summary{}, fileFault(path, err)
	}
	defer os.Remove(temp.Name())
	summary, err := write(ctx, d, temp)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return Summary{}, db.Explain(err)
	}
	return summary, os.Rename(temp.Name(), path)
}

func fileFault(path string, err error) error {
	if e, ok := errors.AsType[*os.PathError](err); ok {
		err = e.Err
	}
	return fault.Invalid("file_unusable", "%s can't be used: %s.", path, err.Error()).Hint("Check the path, and that this account may use it.")
}

func write(ctx context.Context, d *db.DB, w io.Writer) (Summary, error) {
	summary := Summary{TakenAt: db.Now()}
	check, err := vault.KeyCheck(ctx, d)
	if err != nil {
		return summary, err
	}
	packed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return summary, err
	}
	defer packed.Close()
	writing, err := cbor.EncOptions{NilContainers: cbor.NilContainerAsEmpty}.EncMode() // no bytes are not NULL
	if err != nil {
		return summary, err
	}
	out := writing.NewEncoder(packed)
	if err := out.Encode(header{magic, db.Format(), check, summary.TakenAt}); err != nil {
		return summary, err
	}
	err = d.Dump(ctx, func(b db.Batch) error {
		summary.Rows += len(b.Rows)
		return out.Encode(b)
	})
	if err != nil {
		return summary, err
	}
	return summary, errors.Join(out.Encode(db.Batch{}), packed.Close())
}

// Place is where an installation lives.
type Place struct {
	DataDir, DatabaseURL, KeyFile string
}

// Restore loads the backup at path into an unused place, and puts a copy of the master key at keyFrom there.
func Restore(ctx context.Context, path, keyFrom string, to Place) (Summary, error) {
	file, err := os.Open(path)
	if err != nil {
		return Summary{}, fileFault(path, err)
	}
	defer file.Close()
	return restore(ctx, file, keyFrom, to)
}

// Copy copies a database into an unused place that has its key.
func Copy(ctx context.Context, from *db.DB, to Place) (Summary, error) {
	r, w := io.Pipe()
	written := make(chan error, 1)
	go func() {
		_, err := write(ctx, from, w)
		written <- err
		_ = w.CloseWithError(err)
	}()
	summary, err := restore(ctx, r, to.KeyFile, to)
	_ = r.Close()
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		err = cause
	}
	return summary, err
}

func damaged() error {
	return fault.Invalid("backup_damaged", "The file is not a netx backup, or is damaged or cut short. Nothing was restored.").
		Hint("Give a file that netx backup wrote, as it wrote it.")
}

func restore(ctx context.Context, r io.Reader, keyFrom string, to Place) (Summary, error) {
	packed, err := zstd.NewReader(r)
	if err != nil {
		return Summary{}, err
	}
	defer packed.Close()
	// SQLite keeps text as it was given, which needn't be UTF-8.
	reading, err := cbor.DecOptions{IntDec: cbor.IntDecConvertSignedOrFail, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return Summary{}, err
	}
	in := reading.NewDecoder(packed)
	var h header
	if in.Decode(&h) != nil || h.Magic != magic || h.Format < 1 {
		return Summary{}, damaged()
	}
	if err := db.CheckFormat(h.Format); err != nil {
		return Summary{}, err
	}
	if err := vault.Verify(keyFrom, h.KeyCheck); fault.Is(err, "master_key_mismatch") {
		return Summary{}, fault.Conflict("master_key_mismatch", "%s is missing, or is not the key that goes with this backup.", keyFrom).
			Hint("Give --key-from the data directory that the backup came from, or your copy of its master key.")
	} else if err != nil {
		return Summary{}, err
	}
	// The next netx to open the database migrates it the rest of the way.
	d, err := db.OpenAt(ctx, to.DataDir, to.DatabaseURL, h.Format)
	if err != nil {
		return Summary{}, err
	}
	defer d.Close()
	if err := prepare(ctx, d, keyFrom, to.KeyFile, h.KeyCheck); err != nil {
		return Summary{}, err
	}
	summary := Summary{TakenAt: h.TakenAt}
	err = d.Load(ctx, func() (b db.Batch, err error) {
		if in.Decode(&b) != nil {
			return b, damaged()
		}
		if summary.Rows += len(b.Rows); b.Name != "" {
			return b, nil
		}
		if !errors.Is(in.Skip(), io.EOF) { // the checksum comes last
			return b, damaged()
		}
		return b, io.EOF
	})
	if err != nil && fault.From(err).Code == fault.Internal {
		if _, unread := io.Copy(io.Discard, packed); unread != nil { // the rows were refused because they are garbled
			err = damaged()
		}
	}
	return summary, err
}

// prepare refuses a database that netx has used, and installs the key.
func prepare(ctx context.Context, d *db.DB, keyFrom, keyFile, check string) error {
	if used, err := vault.KeyCheck(ctx, d); err != nil {
		return err
	} else if used != "" {
		return fault.Conflict("database_in_use", "The database that was to be filled already holds a netx installation, and was left as it is.").
			Hint("Use a new data directory or a new PostgreSQL database, and run no other netx command on it first.")
	}
	if err := vault.CopySecretFile(keyFrom, keyFile); err != nil {
		return err
	}
	return vault.Verify(keyFile, check) // another key may have been there
}
