package inventory

import (
	"net"
	"slices"
	"strconv"
	"strings"

	"netx/i18n"
)

// maxNamed is how many devices, or groups of them, a result names.
const maxNamed = 10

// Changes is what a write did. It names settings and never their values, since one may be a shifted password.
type Changes struct {
	Added     int      `json:"added"`
	Updated   int      `json:"updated"`
	Unchanged int      `json:"unchanged"`
	Removed   int      `json:"removed"`
	Changed   Tallies  `json:"changed,omitempty"`
	Notes     []string `json:"notes,omitempty"` // filled by In

	notes []i18n.Msg
}

// In puts what the operator should know of the write into a language.
func (c Changes) In(lang i18n.Lang) Changes {
	c.Notes = nil
	for _, note := range c.notes {
		c.Notes = append(c.Notes, note.In(lang))
	}
	return c
}

// Tally is the devices on which something happened to one setting.
type Tally struct {
	Setting string   `json:"setting"` // as its column is named
	Count   int      `json:"count"`
	Devices []string `json:"devices"` // the first few
}

// Names lists the devices for a person.
func (t Tally) Names() string { return listed(t.Devices, t.Count) }

func listed(names []string, count int) string {
	names = names[:min(len(names), maxNamed)]
	text := strings.Join(names, ", ")
	if count > len(names) {
		text += " (+" + strconv.Itoa(count-len(names)) + ")"
	}
	return text
}

// Tallies has one Tally for each setting.
type Tallies []Tally

func (all *Tallies) add(setting, device string) {
	i := slices.IndexFunc(*all, func(t Tally) bool { return t.Setting == setting })
	if i < 0 {
		i, *all = len(*all), append(*all, Tally{Setting: setting})
	}
	t := &(*all)[i]
	if t.Count++; t.Count <= maxNamed {
		t.Devices = append(t.Devices, device)
	}
}

// differences names the settings in which two versions of a device differ.
func differences(a, b *Device, secA, secB secrets) (settings []string) {
	for _, s := range []struct {
		name string
		same bool
	}{
		{"name", a.Name == b.Name}, {"host", a.Host == b.Host}, {"port", a.Port == b.Port}, {"platform", a.PlatformID == b.PlatformID},
		{"protocol", a.Protocol == b.Protocol}, {"username", a.Username == b.Username}, {"password", secA.Password == secB.Password},
		{"enable_password", secA.EnablePassword == secB.EnablePassword}, {"key_file", secA.PrivateKey == secB.PrivateKey},
		{"jump_host", a.JumpHost == b.JumpHost && a.JumpPort == b.JumpPort}, {"jump_username", a.JumpUsername == b.JumpUsername},
		{"jump_password", secA.JumpPassword == secB.JumpPassword}, {"jump_key_file", secA.JumpPrivateKey == secB.JumpPrivateKey},
		{"encoding", a.Encoding == b.Encoding}, {"legacy_ssh", a.LegacySSH == b.LegacySSH}, {"area", a.Area == b.Area},
		{"role", a.Role == b.Role}, {"tags", slices.Equal(a.Tags.V, b.Tags.V)}, {"remark", a.Remark == b.Remark}, {"profile", a.Profile == b.Profile},
	} {
		if !s.same {
			settings = append(settings, s.name)
		}
	}
	return settings
}

// endpoint is where a device answers. Two devices with the same one are one router.
type endpoint struct {
	host, jumpHost string
	port, jumpPort int
}

func (d *Device) endpoint() endpoint { return endpoint{d.Host, d.JumpHost, d.Port, d.JumpPort} }

// noteTwins tells of each endpoint that a saved device shares with another.
func (w *writer) noteTwins() {
	at, saved := map[endpoint][]string{}, map[string]bool{}
	for _, d := range w.saved {
		at[d.endpoint()], saved[d.ID] = append(at[d.endpoint()], d.Name), true
	}
	for _, d := range w.fleet.Devices {
		if names := at[d.endpoint()]; names != nil && !saved[d.ID] {
			at[d.endpoint()] = append(names, d.Name)
		}
	}
	shared := 0
	for _, d := range w.saved {
		names := at[d.endpoint()]
		if delete(at, d.endpoint()); len(names) < 2 {
			continue
		}
		if shared++; shared <= maxNamed {
			slices.Sort(names)
			w.notes = append(w.notes, i18n.M("%s have the same address, %s, so netx will show one router's data under each name. Correct the host, port or jump host, or remove all but one.",
				listed(names, len(names)), net.JoinHostPort(d.Host, strconv.Itoa(d.Port))))
		}
	}
	if shared > maxNamed {
		w.notes = append(w.notes, i18n.M("Other addresses that several devices share: %d.", shared-maxNamed))
	}
}
