package netxtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root is the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above the working directory: %v", err)
	return ""
}

// Node prepares a command of Node.js in internal/e2e/node, where the official clients are installed.
// It skips the test if they aren't.
func Node(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	dir := filepath.Join(Root(t), "internal", "e2e", "node")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		t.Skip("needs Node.js 22.23 or later, and `npm install` in internal/e2e/node")
	}
	cmd := exec.CommandContext(t.Context(), "node", args...)
	cmd.Dir = dir
	return cmd
}
