package sim

import "errors"

// Running is a router that is listening.
type Running struct {
	Host string
	Port int
}

// Start listens on a free port of loopback.
func Start(Router) (*Running, error) { return nil, errors.ErrUnsupported }

// Received is every line typed at a prompt.
func (*Running) Received() []string { return nil }

// Logins counts the logins that succeeded.
func (*Running) Logins() int { return 0 }

// SetOutput sets what a command prints.
func (*Running) SetOutput(_, _ string) {}

// RotateHostKey replaces the host key.
func (*Running) RotateHostKey() {}

// Close stops the router.
func (*Running) Close() {}

// Demo is a small network with one router of each platform.
func Demo() []Router { return nil }
