package netxtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"testing"
)

// UnusedAddress is a port of the loopback address, for a program that can't choose its own.
func UnusedAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Start starts a server other than netx, and waits until it listens at address. It is killed when the test ends.
func Start(t testing.TB, cmd *exec.Cmd, address string) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	Eventually(t, cmd.String(), func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// Alertmanager starts program, an Alertmanager, with a configuration. It returns a URL of its alerts, and its process.
func Alertmanager(t testing.TB, program, config string) (url string, pid int) {
	t.Helper()
	n, address := New(t, ""), UnusedAddress(t)
	cmd := exec.Command(program, "--config.file", n.Write("am.yml", config), "--storage.path", n.DataDir, "--web.listen-address", address, "--cluster.listen-address=")
	Start(t, cmd, address)
	return "http://" + address + "/api/v2/alerts", cmd.Process.Pid
}

// MemoryMB is a figure of a process's memory: VmRSS for what it holds, or VmHWM for the most that it has held.
func MemoryMB(t testing.TB, pid int, figure string) float64 {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		t.Fatal(err)
	}
	kb, _ := strconv.ParseFloat(string(regexp.MustCompile(figure + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return kb / 1024
}

// Median is the middle of some measurements.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
