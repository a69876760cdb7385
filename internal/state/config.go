package state

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/cespare/xxhash/v2"

	"netx/internal/redact"
)

// Configuration is a device's masked configuration, without its timestamps and counters.
type Configuration struct {
	Status
	Text    string
	Secrets []redact.Secret // those that were masked, by their lines in Text
}

// storedSecret is a redact.Secret whose fingerprint is written too.
type storedSecret struct {
	Line        int
	Encoding    string
	Default     bool
	Fingerprint []byte
}

// Configs calls fn with each device's configuration, in the query's order. An error from fn ends it.
func (s *Store) Configs(ctx context.Context, q Query, fn func(Configuration) error) error {
	return s.moments(ctx, Config, q, ", content, outputs", func(m moment) error {
		if !m.Known() {
			return fn(Configuration{Status: m.Status})
		}
		if m.rewound {
			err := s.db.Get(ctx, &m.head, `SELECT new_content AS content, outputs FROM state_versions WHERE device_id = ? AND tbl = ? AND at = ?`,
				m.Device.ID, Config.Name, m.ChangedAt)
			if err != nil {
				return err
			}
		}
		c, err := unpackConfig(m.head.Content, m.head.Outputs)
		if err != nil {
			return err
		}
		c.Status, c.Count = m.Status, strings.Count(c.Text, "\n")
		return fn(c)
	})
}

func unpackConfig(content, packedOutputs []byte) (Configuration, error) {
	var c Configuration
	var stored []storedSecret
	outputs, err := unpackOutputs(packedOutputs)
	if err := errors.Join(err, json.Unmarshal(content, &stored)); err != nil {
		return c, err
	}
	c.Text = outputs[0].Text
	for _, secret := range stored {
		c.Secrets = append(c.Secrets, redact.Secret(secret))
	}
	return c, nil
}

// setConfig fills an attempt from a configuration as it was printed, whose secrets were on these lines.
func (a *attempt) setConfig(printed Output, secrets []redact.Secret) error {
	text, err := a.Device.Platform().Parsers.Config(printed.Text)
	if err != nil {
		return err
	}
	// The text is the printed lines less some, so each secret's line is found by walking both.
	var stored []storedSecret
	rest, from, to := text, 0, 0
	for line := range strings.Lines(printed.Text) {
		from++
		next, after, _ := strings.Cut(rest, "\n")
		kept := rest != "" && strings.TrimRight(line, " \t\r\n") == next
		if kept {
			rest, to = after, to+1
		}
		for ; len(secrets) > 0 && secrets[0].Line <= from; secrets = secrets[1:] {
			if secret := storedSecret(secrets[0]); kept {
				secret.Line = to
				stored = append(stored, secret)
			}
		}
	}
	if a.content, err = json.Marshal(stored); err != nil {
		return err
	}
	a.outputs, a.Count = packOutputs([]Output{{printed.Command, text}}), strings.Count(text, "\n")
	a.digest = int64(xxhash.Sum64String(text) ^ xxhash.Sum64(a.content)) //nolint:gosec // any 64 bits will do
	return nil
}

func (v *version) compareConfigs(old head, a *attempt) error {
	before, errBefore := unpackConfig(old.Content, old.Outputs)
	after, errAfter := unpackConfig(a.content, a.outputs)
	diff := Compare(before, after)
	v.Added, v.Removed = diff.Added, diff.Removed
	return errors.Join(errBefore, errAfter)
}
