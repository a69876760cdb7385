// Package labtest gives tests four real FRRouting routers behind real OpenSSH.
//
// r1, r2 and r3 form a ring in AS 65000 with OSPF and iBGP, and r4 (AS 65004) is an eBGP stub on r3. rN has the
// loopback 10.255.0.N and announces 172.16.N.0/24; the link rA-rB is 10.0.AB.0/24. The account has full rights, so a
// configuration command would take effect. A lab takes some seconds to converge, and labs can run side by side.
package labtest

import (
	_ "embed"
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

//go:embed frr-lab
var script []byte

// OSPFKey stands in clear in the configuration of r1, r2 and r3.
const OSPFKey = "ospf-Key-5512"

// Lab is a running lab. It is taken down when the test ends.
type Lab struct {
	DevicesCSV, LinksCSV string // files that netx can import
	Devices              []Device

	t   testing.TB
	dir string
}

// Device is how to reach a router of the lab.
type Device struct {
	Name, Host         string
	Port               int
	Username, Password string
}

// Up starts a lab and waits until it has converged. It skips the test where a lab can't run.
func Up(t testing.TB) *Lab {
	t.Helper()
	return up(t)
}

// UpWithSyslog is Up, with each router sending syslog over UDP to a port of 127.0.0.1.
func UpWithSyslog(t testing.TB, port int) *Lab {
	t.Helper()
	Program(t, "rsyslogd")
	return up(t, strconv.Itoa(port))
}

// Program is the path of a program that the test needs. It skips the test if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, place := range []string{name, "/usr/sbin/" + name, "/sbin/" + name} {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	t.Skipf("%s is missing: apt-get install frr lldpd openssh-server socat rsyslog iproute2 procps openssl", name)
	return ""
}

func up(t testing.TB, args ...string) *Lab {
	t.Helper()
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		t.Skip("the FRR lab needs root on Linux")
	}
	for _, name := range []string{"vtysh", "sshd", "lldpd", "socat", "ip", "pgrep", "openssl", "unshare", "nsenter"} {
		Program(t, name)
	}
	if out, err := exec.Command("unshare", "-n", "-m", "true").CombinedOutput(); err != nil {
		t.Skipf("the FRR lab needs namespaces: %s", out)
	}
	dir := t.TempDir()
	l := &Lab{t: t, dir: dir, DevicesCSV: filepath.Join(dir, "devices.csv"), LinksCSV: filepath.Join(dir, "links.csv")}
	l.must(os.WriteFile(filepath.Join(dir, "frr-lab"), script, 0o600))
	t.Cleanup(func() { l.script("down") })
	l.script("up", args...)

	rows, err := csv.NewReader(strings.NewReader(l.read("devices.csv"))).ReadAll()
	l.must(err)
	for _, row := range rows[1:] {
		port, err := strconv.Atoi(row[2])
		l.must(err)
		l.Devices = append(l.Devices, Device{Name: row[0], Host: row[1], Port: port, Username: row[4], Password: row[5]})
	}
	return l
}

// Cut takes the carrier from both ends of the link between two routers, and returns at once.
func (l *Lab) Cut(a, b string) { l.script("cut", a, b) }

// Mend undoes Cut. The neighbours come back within a few seconds.
func (l *Lab) Mend(a, b string) { l.script("mend", a, b) }

// RunningConfig reads a router's configuration from inside its namespaces, without SSH or any code of netx.
func (l *Lab) RunningConfig(name string) string {
	pid := strings.TrimSpace(l.read("run/" + name + ".pid"))
	return l.run("nsenter", "-t", pid, "-n", "-m", "-u", "-p", "vtysh", "-c", "show running-config")
}

func (l *Lab) script(verb string, args ...string) {
	l.run("bash", append([]string{filepath.Join(l.dir, "frr-lab"), verb, l.dir}, args...)...)
}

func (l *Lab) run(program string, args ...string) string {
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		l.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}

func (l *Lab) read(name string) string {
	text, err := os.ReadFile(filepath.Join(l.dir, name))
	l.must(err)
	return string(text)
}

func (l *Lab) must(err error) {
	if err != nil {
		l.t.Fatal(err)
	}
}
