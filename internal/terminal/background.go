package terminal

import (
	"bytes"
	"context"
	"fmt"
	"time"
	"unicode/utf8"

	"netx/internal/cliguard"
	"netx/internal/fault"
	"netx/internal/redact"
)

// Visit is a series of commands that nobody is waiting for. It gives up the device's session after each one, so a
// caller of Run waits for one command at most.
type Visit struct {
	pool   *Pool
	target Target
	slot   *slot
	opened bool // whether the visit had to log in
}

// Visit begins a visit, which must be ended. It reaches no router yet.
func (p *Pool) Visit(t Target) *Visit { return &Visit{pool: p, target: t, slot: p.join(t.Name)} }

// Read is one command of a visit.
type Read struct {
	Command   cliguard.Command
	Timeout   time.Duration
	MaxOutput int    // the pool's when zero
	SecretKey []byte // if set, the secrets that were masked are described, with fingerprints under this key
}

// Run types one command. An error means that no session could be had and nothing was sent.
func (v *Visit) Run(ctx context.Context, r Read) (Output, []redact.Secret, error) {
	p, t, s := v.pool, v.target, v.slot
	if r.Command.Platform() != t.Platform || r.Command.IsHelp() {
		return Output{}, nil, fmt.Errorf("terminal: a command for %s was not checked for %s", t.Name, t.Platform.ID)
	}
	ctx, stop := p.bind(ctx)
	defer stop()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return Output{}, nil, fault.From(ctx.Err())
	}
	if s.session != nil && (s.id != t.id() || !s.ready(ctx)) {
		s.close()
		s.session = nil
	}
	if s.session == nil {
		opened, err := hop{pool: p, target: t}.open(ctx)
		if err != nil {
			return Output{}, nil, err
		}
		s.id, s.session, v.opened = t.id(), opened, true
	}
	s.maxOutput = max(r.MaxOutput, p.options.MaxOutput)
	defer func() { s.maxOutput = p.options.MaxOutput }()
	if r.SecretKey == nil {
		out, _ := s.run(ctx, r.Command, r.Timeout)
		return out, nil, nil
	}
	out, secrets := s.inspect(ctx, r)
	return out, secrets, nil
}

// inspect is run for an output whose secrets must be described before they are masked.
func (s *session) inspect(ctx context.Context, r Read) (out Output, secrets []redact.Secret) {
	out, _ = s.runWith(ctx, r.Command, r.Timeout, func(t Target, raw []byte) (masked string) {
		masked, secrets = redact.Inspect(t.Platform, Decode(t.Encoding, raw), r.SecretKey)
		t.Encoding = ""
		return clean(t, []byte(masked))
	})
	return out, secrets
}

// End logs out if the visit logged in and nobody else is waiting, so that it doesn't hold one of the router's few lines.
func (v *Visit) End() {
	v.pool.leave(v.target.Name, v.slot)
	if v.opened {
		v.pool.retire(v.target.Name, v.slot)
	}
}

// Decode turns what a device with this encoding setting printed into UTF-8, without blank lines around it.
func Decode(encoding string, raw []byte) string {
	raw = bytes.TrimLeft(bytes.TrimRight(raw, " \t\n"), "\n")
	if encoding != "" || !utf8.Valid(raw) {
		raw, _ = encodingNamed(encoding).NewDecoder().Bytes(raw) // decoders replace bad bytes, and don't fail
	}
	return string(raw)
}
