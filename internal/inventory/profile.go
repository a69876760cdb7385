package inventory

import (
	"context"
	"encoding/json"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"netx/internal/db"
	"netx/internal/fault"
)

// A profile is a shared login. Each element of the NMS with an address in its ranges becomes a device with that
// login. The ranges keep an NMS, or whoever can write to its inventory, from sending the password anywhere else.
type profile struct {
	Name   string                  `db:"name"`
	Ranges db.JSON[[]netip.Prefix] `db:"ranges"`
	Vendor string                  `db:"vendor"` // if set, part of the element's vendor or type, in lower case
	Sealed []byte                  `db:"settings"`

	settings Settings
}

// Profile is a login profile, without its secrets.
type Profile struct {
	Name     string         `json:"name"`
	Ranges   []netip.Prefix `json:"ranges"`
	Vendor   string         `json:"vendor,omitempty"`
	Platform string         `json:"platform"`
	Username string         `json:"username"`
	JumpHost string         `json:"jump_host,omitempty"`
	Devices  int            `json:"devices"`
}

func (s *Store) profiles(ctx context.Context, r db.Reader) ([]*profile, error) {
	var profiles []*profile
	if err := r.Select(ctx, &profiles, `SELECT * FROM login_profiles ORDER BY name`); err != nil {
		return nil, err
	}
	for _, p := range profiles {
		plain, err := s.vault.Unseal(p.tag(), p.Sealed)
		if err == nil {
			err = json.Unmarshal(plain, &p.settings)
		}
		if err != nil {
			return nil, err
		}
	}
	return profiles, nil
}

func (p *profile) tag() string { return "profile:" + p.Name }

// device makes the device with this name and address.
func (p *profile) device(name, host string) (*Device, secrets, *problem) {
	d, sec, settings := &Device{Profile: p.Name}, secrets{}, p.settings
	settings.Name, settings.Host = &name, &host
	bad := settings.apply(d, &sec)
	d.Tags.V = append(d.Tags.V, p.tag())
	return d, sec, bad
}

// fit ranks how closely the profile fits an element: by its narrowest range, and then by its vendor. Zero is not at all.
func (p *profile) fit(e Element, address netip.Addr) (rank int) {
	if !strings.Contains(strings.ToLower(e.Vendor+"\n"+e.Type), p.Vendor) {
		return 0
	}
	for _, r := range p.Ranges.V {
		if r.Contains(address) {
			rank = max(rank, 2*r.Bits()+min(len(p.Vendor), 1))
		}
	}
	return rank
}

var profileName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

func parseRanges(texts []string) ([]netip.Prefix, error) {
	var ranges []netip.Prefix
	for _, text := range texts {
		r, err := netip.ParsePrefix(strings.TrimSpace(text))
		if address, notOne := netip.ParseAddr(strings.TrimSpace(text)); notOne == nil {
			r, err = address.Prefix(address.BitLen())
		}
		if err != nil || r.Bits() < 8 || r != r.Masked() {
			return nil, fault.Invalid("invalid_argument", "%q is not an address range of /8 or narrower.", text).
				Hint("List the management networks that the login may be sent to, such as 10.20.0.0/16.")
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

// PutProfile adds a login profile, or changes one: what is nil or empty then stays as it is.
func (s *Store) PutProfile(ctx context.Context, name string, ranges []string, vendor *string, settings Settings) (Changes, error) {
	if name = strings.ToLower(name); !profileName.MatchString(name) || settings.Name != nil || settings.Host != nil {
		return Changes{}, fault.Invalid("invalid_argument", "A profile needs a name of up to 64 letters, digits, dots and dashes, and takes no host.").
			Hint("The NMS gives each device's name and address.")
	}
	parsed, err := parseRanges(ranges)
	if err != nil {
		return Changes{}, err
	}
	return s.changeProfiles(ctx, name, func(tx *db.Tx, profiles []*profile) error {
		p := &profile{Name: name}
		if i := slices.IndexFunc(profiles, func(p *profile) bool { return p.Name == name }); i >= 0 {
			p = profiles[i]
		}
		if take(&p.Vendor, vendor); parsed != nil {
			p.Ranges.V = parsed
		}
		if p.Ranges.V == nil {
			return fault.Invalid("invalid_argument", "The profile has no address range.").
				Hint("List the management networks that the login may be sent to, such as 10.20.0.0/16.")
		}
		p.settings.overlay(settings)
		if _, _, bad := p.device(name, p.Ranges.V[0].Addr().String()); bad != nil {
			return fault.Invalid("invalid_argument", "Profile %q, %s: %s", name, bad.column, bad.cause).Hint("%s", bad.hint)
		}
		plain, err := json.Marshal(p.settings) //nolint:gosec // it is sealed at once
		if err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO login_profiles (name, ranges, vendor, settings) VALUES (?, ?, ?, ?)
				ON CONFLICT (name) DO UPDATE SET ranges = excluded.ranges, vendor = excluded.vendor, settings = excluded.settings`,
				name, p.Ranges, strings.ToLower(strings.TrimSpace(p.Vendor)), s.vault.Seal(p.tag(), plain))
		}
		return err
	})
}

// RemoveProfile removes a login profile, and the devices that no other one reaches.
func (s *Store) RemoveProfile(ctx context.Context, name string) (Changes, error) {
	return s.changeProfiles(ctx, "", func(tx *db.Tx, _ []*profile) error {
		n, err := tx.Exec(ctx, `DELETE FROM login_profiles WHERE name = ?`, strings.ToLower(name))
		if err == nil && n == 0 {
			return fault.NotFound("profile_not_found", "There is no login profile %q.", name).Hint("`netx profile list` lists them.")
		}
		return err
	})
}

// changeProfiles runs edit, which changes the profile with this name, and brings the devices in step.
func (s *Store) changeProfiles(ctx context.Context, name string, edit func(*db.Tx, []*profile) error) (Changes, error) {
	elements, err := s.listElements(ctx)
	if err != nil {
		return Changes{}, err
	}
	return s.write(ctx, func(w *writer) error {
		profiles, err := s.profiles(ctx, w.tx)
		if err == nil {
			err = edit(w.tx, profiles)
		}
		if err == nil {
			profiles, err = s.profiles(ctx, w.tx)
		}
		if err != nil {
			return err
		}
		return w.derive(ctx, planDerived(w.fleet, profiles, elements, name))
	})
}

// Profiles lists the login profiles.
func (s *Store) Profiles(ctx context.Context) ([]Profile, error) {
	fleet, err := s.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, d := range fleet.Devices {
		counts[d.Profile]++
	}
	profiles, err := s.profiles(ctx, s.db)
	list := make([]Profile, len(profiles))
	for i, p := range profiles {
		d, _, _ := p.device(p.Name, p.Ranges.V[0].Addr().String()) // it was checked when it was stored
		list[i] = Profile{p.Name, p.Ranges.V, p.Vendor, d.PlatformID, d.Username, d.JumpHost, counts[p.Name]}
	}
	return list, err
}
