package parse

import "strings"

// HeardName is a name that a neighbour announced, in lower case and without the serial number that CDP on NX-OS adds.
func HeardName(announced string) string {
	name, _, _ := strings.Cut(strings.ToLower(announced), "(")
	return name
}

// WithoutDomain is a host's name up to its first dot. An address stays whole.
func WithoutDomain(name string) string {
	if host, _, _ := strings.Cut(name, "."); strings.Trim(host, "0123456789") != "" {
		return host
	}
	return name
}
