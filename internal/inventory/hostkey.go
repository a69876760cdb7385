package inventory

import (
	"context"
	"errors"
	"net"
	"strconv"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/terminal"
)

// route names the host that a key belongs to. The same address behind another jump host is another host.
func route(t terminal.Target, jump bool) string {
	address := func(l terminal.Login) string { return net.JoinHostPort(l.Host, strconv.Itoa(l.Port)) }
	switch {
	case jump:
		return address(*t.Jump)
	case t.Jump != nil:
		return address(*t.Jump) + ">" + address(t.Login)
	}
	return address(t.Login)
}

func (s *Store) trustedKey(ctx context.Context, route string) (terminal.HostKey, error) {
	var key terminal.HostKey
	err := s.db.Get(ctx, &key, `SELECT key_type AS type, fingerprint FROM host_keys WHERE route = ?`, route)
	return key, err
}

// KnownKeyType is terminal.Options.KnownKeyType.
func (s *Store) KnownKeyType(ctx context.Context, t terminal.Target, jump bool) string {
	key, _ := s.trustedKey(ctx, route(t, jump)) // CheckHostKey meets the same error
	return key.Type
}

// CheckHostKey is terminal.Options.CheckHostKey: it trusts the first key seen at an address, and no other.
func (s *Store) CheckHostKey(ctx context.Context, t terminal.Target, jump bool, key terminal.HostKey) error {
	at := route(t, jump)
	trusted, err := s.trustedKey(ctx, at)
	if errors.Is(err, db.ErrNoRows) {
		_, err = s.db.Exec(ctx, `INSERT INTO host_keys (route, key_type, fingerprint, offered_key_type, offered_fingerprint)
			VALUES (?, ?, ?, '', '') ON CONFLICT DO NOTHING`, at, key.Type, key.Fingerprint)
		if err == nil {
			trusted, err = s.trustedKey(ctx, at)
		}
	}
	if err != nil || trusted.Fingerprint == key.Fingerprint {
		return err
	}
	if _, err := s.db.Exec(ctx, `UPDATE host_keys SET offered_key_type = ?, offered_fingerprint = ? WHERE route = ?`, key.Type, key.Fingerprint, at); err != nil {
		return err
	}
	host := i18n.Msg{Literal: t.Name}
	if jump {
		host = i18n.M("the jump host of %s", t.Name)
	}
	return fault.Failed("host_key_changed", "The SSH host key of %s has changed from %s to %s, so no password was sent to it.",
		host, trusted.Fingerprint, key.Fingerprint).
		Hint("This may be an attack. If the host was replaced, an admin runs: netx device trust %s %s", t.Name, key.Fingerprint)
}

// Trust accepts the changed key that a device, or its jump host, last offered.
func (s *Store) Trust(ctx context.Context, ref, fingerprint string) error {
	d, _, err := s.Get(ctx, ref)
	if err != nil {
		return err
	}
	t, err := s.Target(d)
	if err != nil {
		return err
	}
	accepted, err := s.db.Exec(ctx, `UPDATE host_keys SET key_type = offered_key_type, fingerprint = offered_fingerprint
		WHERE route IN (?, ?) AND offered_fingerprint = ? AND offered_fingerprint <> ''`, route(t, false), route(t, t.Jump != nil), fingerprint)
	if err == nil && accepted == 0 {
		return fault.NotFound("host_key_not_offered", "%s has not offered a changed key with that fingerprint.", d.Name).
			Hint("`netx device test %s` shows the key that it offers now.", d.Handle())
	}
	return err
}
