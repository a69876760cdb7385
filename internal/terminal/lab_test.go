package terminal

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"netx/internal/labtest"
	"netx/internal/platform/frr"
	"netx/internal/redact"
)

func labTarget(d labtest.Device) Target {
	return Target{Name: d.Name, Platform: frr.FRR, Login: Login{Host: d.Host, Port: d.Port, Username: d.Username, Password: d.Password}}
}

func TestRealRouters(t *testing.T) {
	t.Parallel()
	lab := labtest.Up(t)
	pool, r1, before := newPool(t, Options{}), labTarget(lab.Devices[0]), lab.RunningConfig("r1")
	if !strings.Contains(before, labtest.OSPFKey) {
		t.Fatalf("no key in:\n%s", before)
	}
	config := redact.Mask(frr.FRR, before)
	neighbours := func(target Target) int {
		return strings.Count(run(t, pool, target, "show ip ospf neighbor")[0].Text, "Full")
	}

	t.Run("commands, help and mistakes", func(t *testing.T) {
		long := "show ip route vrf" + strings.Repeat(" abcdefghi", 48)
		out := run(t, pool, r1, "show ip ospf ?", "show bogus", "show bogus ?", long, "show running-config")
		session := pool.slots["r1"].session
		if out[0].Err != nil || !strings.HasPrefix(out[0].Text, "  <cr>") || strings.Contains(out[0].Text, "r1#") {
			t.Errorf("help: %+v", out[0])
		}
		for _, o := range out[1:4] {
			if wantCode(t, o.Err, "command_rejected"); !strings.HasPrefix(o.Text, "% ") || strings.Contains(o.Text, "\n") {
				t.Errorf("refusal: %q", o.Text)
			}
		}
		wantText(t, out[4], config)
		if run(t, pool, r1, "show ip ?", "show version"); pool.slots["r1"].session != session {
			t.Error("help cost the session")
		}
	})
	t.Run("pager", func(t *testing.T) {
		paged, target := *frr.FRR, r1
		paged.Session.Setup, target.Platform = []string{"terminal paginate"}, &paged
		out := run(t, pool, target, "show running-config", "show running-config")
		wantText(t, out[0], config)
		wantText(t, out[1], config)
	})
	t.Run("key login to an OpenSSH jump host", func(t *testing.T) {
		jump := startJumpHost(t, lab.Devices)
		for _, device := range lab.Devices[:3] {
			target := labTarget(device)
			if target.Jump = jump; neighbours(target) != 2 {
				t.Errorf("%s lacks neighbours", target.Name)
			}
		}
		// The jump host itself is no router.
		_, err := pool.Test(t.Context(), Target{Name: "shell", Platform: frr.FRR, Login: *jump}, true)
		wantCode(t, err, "platform_mismatch")
	})
	t.Run("wrong password", func(t *testing.T) {
		target := labTarget(lab.Devices[3])
		target.Password = "wrong"
		wantCode(t, try(t, pool, target), "auth_failed")
	})
	t.Run("cut and mend", func(t *testing.T) {
		lab.Cut("r1", "r2")
		eventually(t, "r1 loses r2", func() bool { return neighbours(r1) == 1 })
		lab.Mend("r1", "r2")
		eventually(t, "r1 finds r2", func() bool { return neighbours(r1) == 2 })
	})
	if after := lab.RunningConfig("r1"); after != before {
		t.Errorf("the configuration changed to:\n%s", after)
	}
}

// startJumpHost runs sshd on loopback. It takes one fresh key, forwards only to the lab, and has sh as its shell.
func startJumpHost(t *testing.T, devices []labtest.Device) *Login {
	sshd, dir := labtest.Program(t, "sshd"), t.TempDir()
	private, signer := newKey(t, "")
	hostKey, _ := newKey(t, "")
	config := fmt.Sprintf("HostKey %[1]s/host\nAuthorizedKeysFile %[1]s/authorized\nStrictModes no\nUsePAM no\n"+
		"AuthenticationMethods publickey\nPrintLastLog no\nPrintMotd no\nForceCommand /bin/sh\nPermitOpen", dir)
	for _, d := range devices {
		config += fmt.Sprintf(" %s:%d", d.Host, d.Port)
	}
	for name, text := range map[string][]byte{"host": hostKey, "authorized": ssh.MarshalAuthorizedKey(signer.PublicKey()), "config": []byte(config + "\n")} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			socket, _ := conn.File()
			// sshd needs /run/sshd, which it gets in a mount namespace of its own.
			cmd := exec.CommandContext(t.Context(), "unshare", "-m", "sh", "-c",
				`mount -n -t tmpfs -o mode=755 none /run && mkdir /run/sshd && exec "$0" -i -f "$1"`, sshd, filepath.Join(dir, "config"))
			cmd.Stdin, cmd.Stdout = socket, socket
			go func() {
				_ = cmd.Run() // a failure shows as a failed login
				socket.Close()
				conn.Close()
			}()
		}
	}()
	return &Login{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Username: "root", PrivateKey: private}
}

// BenchmarkRealRouter compares a warm command with the least that any client could do on the same session.
func BenchmarkRealRouter(b *testing.B) {
	const line = "show ip ospf neighbor"
	pool, r1 := newPool(b, Options{}), labTarget(labtest.Up(b).Devices[0])
	run(b, pool, r1, line)
	s := pool.slots["r1"].session
	var ours, bare time.Duration
	for b.Loop() {
		began := time.Now()
		run(b, pool, r1, line)
		ours += time.Since(began)
		began = time.Now()
		if err := s.send(line + "\n"); err != nil {
			b.Fatal(err)
		}
		for chunk := range s.arrived {
			if bytes.HasSuffix(chunk, []byte("r1# ")) {
				break
			}
		}
		bare += time.Since(began)
	}
	b.ReportMetric(float64(ours)/float64(bare), "x-bare-ssh")
}
