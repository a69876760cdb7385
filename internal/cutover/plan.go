package cutover

import (
	"slices"
	"strconv"
	"strings"

	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/state"
)

// Plan is what is to be compared with what.
type Plan struct {
	Members  []Member `json:"members"`
	Moves    []Move   `json:"moves"`
	Template Template `json:"template"`
}

// Member is a device of a cutover, as it was when the cutover was made.
type Member struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Host     string `json:"host"`
	Platform string `json:"platform"`
	Old      bool   `json:"old"`
	New      bool   `json:"new"`
}

func (m Member) is(ref string) bool { return strings.EqualFold(m.Name, ref) || m.ID == ref }

// device is enough of the device to read its snapshots by, whether or not the inventory still has it.
func (m Member) device() *inventory.Device {
	return &inventory.Device{ID: m.ID, Name: m.Name, NameKey: strings.ToLower(m.Name), Host: m.Host, PlatformID: m.Platform}
}

// in is the query for the member's part of a batch.
func (m Member) in(b *Batch) state.Query {
	return state.Query{Devices: []*inventory.Device{m.device()}, Snapshot: b.Snapshot}
}

// Names lists members, and only the first few of many.
func Names(members []Member) string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return few(names)
}

func few(names []string) string {
	const most = 8
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", +" + strconv.Itoa(len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Side is the old devices, or the new ones.
func (p *Plan) Side(old bool) []Member {
	return slices.DeleteFunc(slices.Clone(p.Members), func(m Member) bool { return old && !m.Old || !old && !m.New })
}

// only is Side without the devices that are on both.
func (p *Plan) only(old bool) []Member {
	return slices.DeleteFunc(p.Side(old), func(m Member) bool { return m.Old && m.New })
}

// Maintenance reports whether nothing is to move, and so nothing should change.
func (p *Plan) Maintenance() bool { return len(p.Moves) == 0 && len(p.only(true)) == 0 }

// Member finds a member by name or id.
func (p *Plan) Member(ref string) (Member, error) {
	if i := slices.IndexFunc(p.Members, func(m Member) bool { return m.is(ref) }); i >= 0 {
		return p.Members[i], nil
	}
	return Member{}, fault.NotFound("device_not_found", "%q is not a device of this cutover.", ref).Hint("Choose from: %s.", Names(p.Members))
}
