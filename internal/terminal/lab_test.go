package terminal

import (
	"bytes"
	"strings"
	"testing"
	"time"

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
		at, key := lab.JumpHost()
		jump := &Login{Host: at.Host, Port: at.Port, Username: at.Username, PrivateKey: key}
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
