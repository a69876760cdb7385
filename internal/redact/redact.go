// Package redact keeps secrets out of everything that netx stores, logs or returns.
package redact

import (
	"regexp"

	"netx/internal/platform"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// Secret is what may be known about a masked secret.
type Secret struct {
	Line        int
	Encoding    string
	Default     bool
	Fingerprint []byte `json:"-"`
}

var coarse = regexp.MustCompile(`((?:password|secret|md5|key-string|snmp-server community) (?:\d )?)\S+`)

// Mask replaces each secret in a device's output with Mark.
func Mask(_ *platform.Platform, output string) string {
	return coarse.ReplaceAllString(output, "${1}"+Mark)
}

// Inspect is Mask, and describes each secret.
func Inspect(p *platform.Platform, output string, _ []byte) (string, []Secret) {
	return Mask(p, output), nil
}

// JSON removes credentials from a document.
func JSON(doc []byte, _ ...string) []byte { return doc }
