// Package terminal holds conversations with routers over SSH or Telnet. It is the only package that writes to one.
//
// It types nothing but commands that cliguard built, the constants of platform.Session, and a device's own login. It
// types a command only at a prompt of the device's platform, outside configuration mode, and never a second time.
// What a router prints leaves this package masked or not at all, and what it prints for one command is never returned
// for another.
package terminal

import (
	"context"
	"time"

	"netx/internal/platform"
)

// Login is where and how to log in.
type Login struct {
	Host       string
	Port       int // 22, or 23 for Telnet, when zero
	Username   string
	Password   string // also unlocks an encrypted PrivateKey
	PrivateKey []byte
}

// Target is a device.
type Target struct {
	Name     string
	Platform *platform.Platform
	Login
	EnablePassword string // when empty, the session stays in the mode that it starts in
	Telnet         bool
	LegacySSH      bool   // also offer SHA-1 key exchanges, CBC ciphers and the like
	Encoding       string // see KnownEncoding
	Jump           *Login
}

// HostKey is what a host proved its identity with.
type HostKey struct {
	Type        string // such as ssh-ed25519
	Fingerprint string // SHA256:...
}

// Options are a pool's settings.
type Options struct {
	// CheckHostKey decides whether to trust t, or its jump host, before any password is sent. It is required for SSH.
	CheckHostKey func(ctx context.Context, t Target, jump bool, key HostKey) error
	// KnownKeyType is the type of the key on record, or "". That type is asked for first, so that a host that gains
	// another key isn't taken for a changed one.
	KnownKeyType   func(ctx context.Context, t Target, jump bool) string
	IdleTimeout    time.Duration // an unused session is closed after this; 2 minutes when zero
	ConnectTimeout time.Duration // for reaching a host, and again for logging in to it; 15 seconds when zero
	MaxOutput      int           // bytes for one command; 64 MB when zero
	MaxReading     int64         // bytes for all commands under way, past which the large ones fail; 640 MB when zero
}

// Output is what came of one command.
type Output struct {
	// Text is valid UTF-8 and masked, with no echo, prompt, pager marks, escape codes or CR. It may be partial if Err is set.
	Text string
	Err  error
	Sent bool // whether the command was typed
	Took time.Duration
}
