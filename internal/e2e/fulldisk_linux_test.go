package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"netx/internal/netxtest"
	"netx/internal/sim"
)

func TestAFullDiskGivesClearErrorsAndRecovers(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	if err := os.Mkdir(n.DataDir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mount("tmpfs", n.DataDir, "tmpfs", 0, "size=24m,mode=0700"); err != nil {
		t.Skipf("needs the right to mount a small tmpfs: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(n.DataDir, syscall.MNT_DETACH) })
	router := n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios", Outputs: map[string]string{"show users": "nobody"}})["r1"]
	const showUsers = `{"ne_id":"r1","commands":["show users"]}`
	server := n.Serve()
	client := server.Client("/mcp", server.Token)
	ballast := filepath.Join(n.DataDir, "ballast")
	if os.WriteFile(ballast, make([]byte, 24<<20), 0o600) == nil {
		t.Fatal("the disk didn't fill")
	}
	sent := 0
	netxtest.Eventually(t, "the space in the log to run out", func() bool {
		text, failed := client.Try("execManagedNe", showUsers)
		if strings.Contains(text, "nobody") {
			sent++
		} else {
			wantText(t, text, "audit_unavailable", "disk")
		}
		return failed
	})
	wantEqual(t, "commands sent", strings.Count(strings.Join(router.Received(), "\n"), "show users"), sent)
	wantText(t, client.Call("listManagedNe", nil).Raw, "r1")
	refusedWith(t, n, "disk_full", "token", "create", "--name=k", "--scopes=ne:read")
	refusedWith(t, n, "disk_full", "backup", filepath.Join(n.DataDir, "backup"))
	refusedWith(t, n, "0 MB are free", "doctor")

	if err := os.Remove(ballast); err != nil {
		t.Fatal(err)
	}
	wantText(t, client.Call("execManagedNe", showUsers).Raw, "nobody")
	wantText(t, n.Run("doctor"), `"check":"database","status":"ok"`)
}
