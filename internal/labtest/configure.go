package labtest

import "strings"

// Configure enters lines in a router's configuration from inside its namespaces, to plant a fault.
func (l *Lab) Configure(name string, lines ...string) {
	args := []string{"-t", strings.TrimSpace(l.read("run/" + name + ".pid")), "-n", "-m", "-u", "-p", "vtysh", "-c", "configure terminal"}
	for _, line := range lines {
		args = append(args, "-c", line)
	}
	l.run("nsenter", args...)
}
