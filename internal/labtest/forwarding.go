package labtest

import (
	"regexp"
	"slices"
	"strings"
)

var outPort = regexp.MustCompile(`\bdev (\S+)`)

// Forwarding asks a router's kernel by which ports it sends packets to an address, and returns them in order.
// It is lo for the router's own address, and none without a route.
func (l *Lab) Forwarding(name, address string) (ports []string) {
	pid := strings.TrimSpace(l.read("run/" + name + ".pid"))
	out := l.run("nsenter", "-t", pid, "-n", "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin; ip route get fibmatch "$0" 2>/dev/null || true`, address)
	if strings.HasPrefix(out, "local ") {
		return []string{"lo"}
	}
	for _, match := range outPort.FindAllStringSubmatch(out, -1) {
		ports = append(ports, match[1])
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
