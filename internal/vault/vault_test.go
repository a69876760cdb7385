package vault_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/fault"
	"netx/internal/vault"
)

func TestReplicasAgreeOnOneKey(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		path := filepath.Join(t.TempDir(), "auth", "key")
		var vaults [4]*vault.Vault
		var wg sync.WaitGroup
		for i := range vaults {
			wg.Go(func() {
				var err error
				if vaults[i], err = vault.Open(t.Context(), d, path); err != nil {
					t.Error(err)
				}
			})
		}
		if wg.Wait(); t.Failed() {
			return
		}
		sealed := vaults[0].Seal("r1", []byte("hunter2"))
		if plain, err := vaults[3].Unseal("r1", sealed); string(plain) != "hunter2" || strings.Contains(string(sealed), "hunter2") {
			t.Errorf("%q opened as %q, %v", sealed, plain, err)
		}
		if _, err := vaults[0].Unseal("r2", sealed); err == nil {
			t.Error("one device's secret opened for another")
		}

		key, _ := os.ReadFile(path)
		other := filepath.Join(t.TempDir(), "key")
		if _, err := vault.Open(t.Context(), d, other); !fault.Is(err, "master_key_mismatch") {
			t.Errorf("a missing key gave %v", err)
		}
		for text, code := range map[string]string{strings.Repeat("k", 52): "master_key_mismatch", "short": "master_key_too_short", string(key) + "\r\n": ""} {
			if err := os.WriteFile(other, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := vault.Open(t.Context(), d, other); (err != nil || code != "") && !fault.Is(err, code) {
				t.Errorf("the key %q gave %v, want %q", text, err, code)
			}
		}
	})
}
