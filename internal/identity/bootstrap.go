package identity

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"netx/internal/fault"
	"netx/internal/vault"
	"netx/rbac"
)

// BootstrapScopes is what the bootstrap token may do.
const BootstrapScopes = rbac.AlarmsRead | rbac.DevicesRead | rbac.Exec | rbac.CutoversRead

// UseBootstrapFile accepts the token in the file at path, creating the file if it is missing.
// Replacing or deleting the file takes effect within a second.
func (s *Service) UseBootstrapFile(path string, scopes rbac.Scopes) error {
	if err := vault.CreateSecretFile(path, newKey()); err != nil {
		return err
	}
	file := &tokenFile{path: path, scopes: scopes}
	token, err := file.read()
	if err != nil {
		return err
	}
	if len(token) < 16 {
		s.log.Warn("the bootstrap token is short enough to guess", "file", path)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o007 != 0 && runtime.GOOS != "windows" {
		s.log.Warn("every user of this machine can read the bootstrap token; chmod 600 it", "file", path)
	}
	s.bootstrap.Store(file)
	return nil
}

type tokenFile struct {
	path   string
	scopes rbac.Scopes

	mu     sync.Mutex
	hash   string
	readAt time.Time
}

func (f *tokenFile) read() (string, error) {
	text, err := os.ReadFile(f.path)
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.TrimPrefix(string(text), "\uFEFF"))
	if len(words) != 1 {
		return "", fault.Invalid("token_file_invalid", "%s must hold one token and nothing else.", f.path).
			Hint("Put the token alone on one line, or delete the file so that netx creates one.")
	}
	return words[0], nil
}

func (f *tokenFile) holds(hash string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) > 250*time.Millisecond {
		f.hash, f.readAt = "", time.Now()
		if token, err := f.read(); err == nil {
			f.hash = hashToken(token)
		}
	}
	return f.hash == hash
}
