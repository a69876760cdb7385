package alarm

import (
	"context"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
)

var neAliases = map[string][]string{
	"ne_id": {"id", "网元ID", "设备ID"}, "ne_name": {"name", "ME", "Node Name", "网元名称", "设备名称"}, "user_label": {"label", "用户标签"},
	"ip_address": {"ip", "IP地址", "管理IP"}, "ne_type": {"type", "网元类型"}, "device_level": {"ME Level", "网元级别"},
	"host_name": {"主机名"}, "location": {"Site", "Site Name", "站点", "位置"}, "vendor": {"Vendor Name", "厂商"},
}

// ImportedNEs is what an import of NEs did.
type ImportedNEs struct {
	NEChanges
	IgnoredColumns []string `json:"ignored_columns,omitempty"`
}

// ImportNEs adds and updates the NEs of a file, all or none. A column that the file lacks stays as it is.
func (s *Store) ImportNEs(ctx context.Context, f File) (out ImportedNEs, err error) {
	var headers [][]string
	for _, name := range NEColumns {
		headers = append(headers, append([]string{name}, neAliases[name]...))
	}
	sh, err := readSheet(f, headers)
	if err != nil {
		return out, err
	}
	idFrom := slices.IndexFunc([]string{"ne_id", "host_name", "ne_name"}, sh.has)
	if idFrom < 0 {
		return out, fault.Invalid("missing_column", "The header needs a column that identifies each network element.").Hint("Name it ne_id or host_name.")
	} else if len(sh.Rows) == 0 {
		return out, errNoRows
	}
	idHeader := sh.header([]string{"ne_id", "host_name", "ne_name"}[idFrom])
	out.IgnoredColumns = sh.Ignored
	err = s.changeNEs(ctx, func(all map[string]NE) error {
		var nes []NE
		first := map[string][2]int{} // the place in nes and the line, by id
		for _, row := range sh.Rows {
			id := row.Get(idHeader)
			if id == "" {
				return row.Fault(idHeader, i18n.M("The network element has no id."), i18n.M("Fill in the device's name or id."))
			}
			ne := all[id]
			for _, name := range NEColumns {
				if sh.has(name) {
					*ne.Field(name) = row.Get(sh.header(name))
				}
			}
			if ne.ID = id; !sh.has("host_name") && ne.HostName == "" {
				ne.HostName = Named(ne.Name)
			}
			if at, ok := first[strings.ToLower(id)]; !ok {
				first[strings.ToLower(id)], nes = [2]int{len(nes), row.Line}, append(nes, ne)
			} else if nes[at[0]] != ne {
				return row.Fault(idHeader, i18n.M("Row %d has the same id, with other values.", at[1]), i18n.M("Keep one of the two rows."))
			}
		}
		out.NEChanges = putNEs(all, FromFile, nes, f.Replace)
		return nil
	})
	return out, err
}
