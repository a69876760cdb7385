// Package inventory owns the devices: their addresses, their logins, the host keys seen at those
// addresses, and whether each was last reached. Logins are encrypted at rest and leave only as a terminal.Target.
package inventory

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/platform"
	"netx/internal/platform/vendors"
	"netx/internal/selector"
	"netx/internal/terminal"
	"netx/internal/vault"
)

const topic = "devices"

// Protocols that reach a device.
const (
	SSH    = "ssh"
	Telnet = "telnet"
)

// Device is one router or switch. Those of a Fleet are shared and must not be changed.
type Device struct {
	ID           string            `db:"id"`
	Name         string            `db:"name"`
	NameKey      string            `db:"name_key"` // the name in lower case
	Host         string            `db:"host"`
	Port         int               `db:"port"`
	PlatformID   string            `db:"platform"`
	Protocol     string            `db:"protocol"`
	Username     string            `db:"username"`
	JumpHost     string            `db:"jump_host"`
	JumpPort     int               `db:"jump_port"`
	JumpUsername string            `db:"jump_username"`
	Sealed       []byte            `db:"secrets" json:"-"`
	Encoding     string            `db:"encoding"`
	LegacySSH    bool              `db:"legacy_ssh"`
	Area         string            `db:"area"`
	Role         string            `db:"role"`
	Tags         db.JSON[[]string] `db:"tags"`
	Remark       string            `db:"remark"`
	Profile      string            `db:"profile"` // the login profile that made it from an NMS's element; empty for one with its own login
	CreatedAt    db.Time           `db:"created_at"`
	UpdatedAt    db.Time           `db:"updated_at"`
}

// Platform is the device's operating system.
func (d *Device) Platform() *platform.Platform { return vendors.ByID(d.PlatformID) }

// Values implements selector.Subject.
func (d *Device) Values(key selector.Key) []string {
	var values []string
	switch key {
	case selector.Name:
		return []string{d.NameKey, d.ID, d.Host}
	case selector.Host:
		return []string{d.Host}
	case selector.Platform:
		return append([]string{d.PlatformID}, d.Platform().Aliases...)
	case selector.Vendor:
		values = []string{d.Platform().Vendor}
	case selector.Area:
		values = []string{d.Area}
	case selector.Role:
		values = []string{d.Role}
	case selector.Tag:
		values = d.Tags.V
	}
	lower := make([]string, 0, len(values))
	for _, v := range values {
		if v != "" {
			lower = append(lower, strings.ToLower(v))
		}
	}
	return lower
}

// Within reports whether a key's limit reaches the device. An NMS, and no admin, names a profile's devices, so a
// limit that goes by name reaches none of them.
func (d *Device) Within(limit selector.Selector) bool {
	byName := func(t selector.Term) bool { return t.Key == selector.Name && t.Pattern != "*" }
	return (d.Profile == "" || !slices.ContainsFunc(limit.Terms, byName)) && limit.Matches(d)
}

var shellSafe = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)

// Handle names the device in a command that someone may paste into a shell.
func (d *Device) Handle() string {
	if shellSafe.MatchString(d.Name) {
		return d.Name
	}
	return d.ID
}

// secrets is what Device.Sealed holds.
type secrets struct {
	Password       string `json:"password,omitempty"`
	EnablePassword string `json:"enable_password,omitempty"`
	PrivateKey     string `json:"private_key,omitempty"`
	JumpPassword   string `json:"jump_password,omitempty"`
	JumpPrivateKey string `json:"jump_private_key,omitempty"`
}

// Store is the inventory.
type Store struct {
	db    *db.DB
	vault *vault.Vault
	fleet *db.Cached[*Fleet]

	elements func(context.Context) ([]Element, error)
	followed *db.Cached[struct{}] // getting it brings the profiles' devices in step with the NMS
}

// New returns the inventory.
func New(d *db.DB, v *vault.Vault) *Store {
	return &Store{db: d, vault: v, fleet: db.NewCached(d, topic, func(ctx context.Context) (*Fleet, error) { return loadFleet(ctx, d) })}
}

// Fleet returns every device, as of now.
func (s *Store) Fleet(ctx context.Context) (*Fleet, error) {
	if s.followed != nil {
		if _, err := s.followed.Get(ctx); err != nil {
			return nil, err
		}
	}
	return s.fleet.Get(ctx)
}

func (s *Store) unseal(d *Device) (secrets, error) {
	var sec secrets
	if d.Sealed == nil {
		return sec, nil
	}
	plain, err := s.vault.Unseal(d.ID, d.Sealed)
	if err == nil {
		err = json.Unmarshal(plain, &sec)
	}
	return sec, err
}

// Target is how to log in to a device. A jump host with no login of its own takes the device's.
func (s *Store) Target(d *Device) (terminal.Target, error) {
	sec, err := s.unseal(d)
	t := terminal.Target{
		Name: d.Handle(), Platform: d.Platform(),
		Login:          terminal.Login{Host: d.Host, Port: d.Port, Username: d.Username, Password: sec.Password, PrivateKey: []byte(sec.PrivateKey)},
		EnablePassword: sec.EnablePassword, Telnet: d.Protocol == Telnet, LegacySSH: d.LegacySSH, Encoding: d.Encoding,
	}
	if d.JumpHost != "" {
		jump := t.Login
		jump.Host, jump.Port, jump.Username = d.JumpHost, d.JumpPort, cmp.Or(d.JumpUsername, d.Username)
		if sec.JumpPassword != "" || sec.JumpPrivateKey != "" {
			jump.Password, jump.PrivateKey = sec.JumpPassword, []byte(sec.JumpPrivateKey)
		}
		t.Jump = &jump
	}
	return t, err
}

// IDs lists the devices' ids.
func IDs(devices []*Device) []string {
	ids := make([]string, len(devices))
	for i, d := range devices {
		ids[i] = d.ID
	}
	return ids
}
