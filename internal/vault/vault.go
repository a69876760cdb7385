// Package vault owns the installation's master key, which lives in a file and never in the database.
// It encrypts stored credentials and derives the other keys.
package vault

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
)

// Vault is an opened master key.
type Vault struct {
	master []byte
	aead   cipher.AEAD
}

// Open reads the key at path, creating it for a new database. It refuses a key other than the one that
// the database was first used with, since carrying on would split the credentials between two keys.
func Open(ctx context.Context, d *db.DB, path string) (*Vault, error) {
	want, err := KeyCheck(ctx, d)
	if err != nil {
		return nil, err
	}
	if want == "" {
		if err := CreateSecretFile(path, rand.Text()+rand.Text()); err != nil {
			return nil, err
		}
	}
	v, err := read(path)
	if err != nil {
		return nil, err
	}
	if want == "" {
		if _, err := d.Exec(ctx, `INSERT INTO settings (name, value) VALUES ('key_check', ?) ON CONFLICT DO NOTHING`, v.check()); err != nil {
			return nil, err
		}
		if want, err = KeyCheck(ctx, d); err != nil {
			return nil, err
		}
	}
	if v.check() != want {
		return nil, wrongKey(path)
	}
	return v, nil
}

// KeyCheck identifies the key that a database was set up with, and reveals nothing of it. It is "" for a new database.
func KeyCheck(ctx context.Context, d *db.DB) (check string, err error) {
	return d.Setting(ctx, "key_check")
}

// Verify refuses a key file other than the one that a KeyCheck identifies.
func Verify(path, check string) error {
	v, err := read(path)
	if err == nil && v.check() != check {
		return wrongKey(path)
	}
	return err
}

func (v *Vault) check() string { return hex.EncodeToString(v.Derive("key check")) }

func wrongKey(path string) error {
	return fault.Conflict("master_key_mismatch", "%s is missing, or is not the key that this database was set up with.", path).
		Hint("Copy the original file there, or point NETX_MASTER_KEY_FILE at it. Every replica needs the same one.")
}

// keyText is a master key: random bytes in base32, as netx writes them, or in base64 or hex. An SSH key, a token or
// a file of settings is none, and whoever rotated it would lose every stored login.
var keyText = regexp.MustCompile(`^[A-Za-z0-9+/]+={0,6}$`)

// CheckFile refuses a file that is there and holds no master key.
func CheckFile(path string) error {
	if _, err := read(path); !fault.Is(err, "master_key_mismatch") {
		return err
	}
	return nil
}

func read(path string) (*Vault, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, wrongKey(path)
	} else if err != nil {
		return nil, err
	}
	v := &Vault{master: []byte(strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF")))}
	if len(v.master) < 32 {
		return nil, fault.Invalid("master_key_too_short", "The key in %s has fewer than 32 characters.", path).
			Hint("Restore the original file or, for a new database, delete it so that netx creates one.")
	}
	if !keyText.Match(v.master) {
		return nil, fault.Invalid("master_key_invalid", "%s is not a netx master key.", path).
			Hint("Point --master-key-file at the installation's auth/master_key or, for a new one, at a file that netx may create. A device's SSH key goes in --key-file.")
	}
	block, err := aes.NewCipher(v.Derive("credentials"))
	if err != nil {
		return nil, err
	}
	v.aead, err = cipher.NewGCMWithRandomNonce(block)
	return v, err
}

// Derive returns the 32-byte key for one purpose.
func (v *Vault) Derive(purpose string) []byte {
	mac := hmac.New(sha256.New, v.master)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Seal encrypts plain for the row named owner; it opens for no other.
func (v *Vault) Seal(owner string, plain []byte) []byte {
	return v.aead.Seal(nil, nil, plain, []byte(owner))
}

// Unseal reverses Seal.
func (v *Vault) Unseal(owner string, sealed []byte) ([]byte, error) {
	plain, err := v.aead.Open(nil, nil, sealed, []byte(owner))
	if err != nil {
		return nil, fmt.Errorf("decrypting the credentials of %s: %w", owner, err)
	}
	return plain, nil
}

// CreateSecretFile writes a file that only its owner can read, unless one is there already.
// The file appears whole or not at all, even when two processes race.
func CreateSecretFile(path, secret string) error {
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(secret + "\n")
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

// CopySecretFile is CreateSecretFile with the secret of another file.
func CopySecretFile(from, to string) error {
	secret, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return CreateSecretFile(to, strings.TrimSpace(string(secret)))
}
