package inventory

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/tabular"
)

var deviceColumns = []tabular.Column{
	{Name: "name", Aliases: []string{"device", "device name", "ne name", "名称", "设备名称", "网元名称"}},
	{Name: "hostname", Aliases: []string{"sysname", "主机名"}}, // the name or the host, whichever the file lacks
	{Name: "host", Aliases: []string{"ip", "ip address", "address", "mgmt ip", "management ip", "地址", "IP地址", "管理IP"}},
	{Name: "port", Aliases: []string{"ssh port", "端口"}},
	{Name: "platform", Aliases: []string{"device type", "平台", "设备类型"}},
	{Name: "username", Aliases: []string{"user", "login", "用户名"}},
	{Name: "password", Verbatim: true, Aliases: []string{"密码"}},
	{Name: "enable_password", Verbatim: true, Aliases: []string{"secret", "enable", "enable secret"}},
	{Name: "key_file"},
	{Name: "jump_host", Verbatim: true}, // it may hold a password
	{Name: "jump_username", Aliases: []string{"jump user"}},
	{Name: "jump_password", Verbatim: true},
	{Name: "jump_key_file"},
	{Name: "protocol", Aliases: []string{"协议"}},
	{Name: "encoding"},
	{Name: "legacy_ssh"},
	{Name: "area", Aliases: []string{"区域"}},
	{Name: "role", Aliases: []string{"角色"}},
	{Name: "tags", Aliases: []string{"tag", "标签"}},
	{Name: "remark", Aliases: []string{"备注"}},
}

// Imported is what an import did.
type Imported struct {
	Changes
	IgnoredColumns []string `json:"ignored_columns,omitempty"`
}

// headers are the columns that make a row a header, best first. The last two can only update devices.
var headers = [][]string{{"name", "host", "platform"}, {"hostname", "platform"}, {"name"}, {"hostname"}}

func readDevices(file []byte, encoding string) (*tabular.Table, error) {
	var missing error
	for _, required := range headers {
		columns := slices.Clone(deviceColumns)
		for i, c := range columns {
			columns[i].Required = slices.Contains(required, c.Name)
		}
		table, err := tabular.Read(file, columns, encoding)
		if fault.Is(err, "missing_column") {
			missing = cmp.Or(missing, err)
		} else if err != nil || len(columnsOf(table)) > 1 {
			return table, err
		}
	}
	return nil, missing
}

// columnsOf lists the columns that a file has, leftmost first.
func columnsOf(table *tabular.Table) []string {
	names := make([]string, len(deviceColumns))
	for i, c := range deviceColumns {
		names[i] = c.Name
	}
	return table.InOrder(names...)
}

// dropComments takes out the rows that start with #, and returns their numbers.
func dropComments(table *tabular.Table) (lines []string) {
	first := columnsOf(table)[0]
	if !slices.Contains([]string{"name", "hostname", "host", "platform"}, first) { // where a value may start so
		return nil
	}
	table.Rows = slices.DeleteFunc(table.Rows, func(row tabular.Row) bool {
		comment := strings.HasPrefix(row.Get(first), "#")
		if comment {
			lines = append(lines, strconv.Itoa(row.Line))
		}
		return comment
	})
	return lines
}

// Import adds the devices of a CSV or XLSX file, and updates those whose names exist: all rows or none.
// A column that the file lacks, or an empty cell, leaves a device's value as it is.
// readKey returns the content of a file that a key_file cell names.
func (s *Store) Import(ctx context.Context, file []byte, encoding string, readKey func(path string) ([]byte, error)) (Imported, error) {
	table, err := readDevices(file, encoding)
	if err != nil {
		return Imported{}, err
	}
	comments := dropComments(table)
	if len(table.Rows) == 0 {
		return Imported{}, fault.Invalid("no_rows", "The file has a header and no devices.").Hint("Add a row for each device.")
	}
	rows := &rowReader{table: table, readKey: readKey, keys: map[string]*string{}, name: "name", host: "host"}
	switch {
	case !table.Has("hostname"):
	case !table.Has("name"):
		rows.name = "hostname"
	case !table.Has("host"):
		rows.host = "hostname"
	default:
		table.Ignored = append(table.Ignored, "hostname")
	}
	changes, err := s.write(ctx, func(w *writer) error {
		seen := map[string]tabular.Row{}
		var first error
		var others []string
		for _, row := range table.Rows {
			switch err := importRow(ctx, w, rows, row, seen); {
			case err == nil:
			case !fault.Is(err, "invalid_row"):
				return err
			case first == nil:
				first = err
			default:
				others = append(others, strconv.Itoa(row.Line))
			}
		}
		if len(others) == 0 {
			return first
		}
		e := *fault.From(first)
		e.Next = i18n.M("%s Other rows with errors: %d, starting with %s.", e.Next, len(others), strings.Join(others[:min(len(others), 10)], ", "))
		return &e
	})
	if comments != nil {
		changes.notes = append(changes.notes, i18n.M("Rows that start with # were skipped: %s.", listed(comments, len(comments))))
	}
	for _, kept := range rows.kept {
		changes.notes = append(changes.notes, i18n.M("An empty cell changes nothing, so the stored %s stays on: %s. `netx device set` clears a setting.", kept.Setting, kept.Names()))
	}
	return Imported{changes, table.Ignored}, err
}

func importRow(ctx context.Context, w *writer, rows *rowReader, row tabular.Row, seen map[string]tabular.Row) error {
	settings, err := rows.settings(row)
	if err != nil {
		return err
	}
	key := strings.ToLower(row.Get(rows.name))
	if earlier, ok := seen[key]; ok && key != "" {
		if same, _ := rows.settings(earlier); reflect.DeepEqual(same, settings) { // it was read without error before
			return nil
		}
		return row.Fault(rows.name, i18n.M("Row %d has the same name, with other values.", earlier.Line), i18n.M("Keep one of the two rows."))
	}
	seen[key] = row
	old, columns := w.fleet.byName[key], map[string]string{"name": rows.name, "host": rows.host}
	if rows.name == "hostname" && !rows.table.Has("host") { // a name that DNS knows
		settings.Host, columns["host"] = settings.Name, rows.name
	}
	if old != nil && columns["host"] == "hostname" { // it may be only a name, and the stored password must not follow it
		settings.Host = &old.Host
	}
	missing := slices.DeleteFunc([]string{columns["host"], "platform"}, rows.table.Has)
	switch {
	case old != nil && old.Profile == "":
		rows.noteKept(row, old)
	case key == "" || len(missing) == 0:
	case old != nil:
		return fromProfile(old).Hint("Change the profile, or give the device its own host, platform and login in the file.")
	default:
		return fault.Invalid("missing_column", "Row %d is a new device, and the header lacks columns that one needs: %s.", row.Line, strings.Join(missing, ", ")).
			Hint("Add them, or correct their spelling in the header. If the device exists, correct its name.")
	}
	p, err := w.save(ctx, old, settings)
	if p != nil {
		return row.Fault(cmp.Or(columns[p.column], p.column), p.cause, p.hint)
	}
	return err
}

// rowReader turns rows into settings.
type rowReader struct {
	table      *tabular.Table
	name, host string // the columns that hold them
	readKey    func(path string) ([]byte, error)
	keys       map[string]*string // by path, since most rows name the same file
	kept       Tallies
}

// noteKept counts the empty cells that may have been meant to clear a setting.
func (r *rowReader) noteKept(row tabular.Row, d *Device) {
	for _, s := range []struct {
		column string
		set    bool
	}{
		{"port", d.Port != usualPort[d.Protocol]}, {"protocol", d.Protocol != SSH && !strings.HasSuffix(strings.ToLower(row.Get("platform")), d.Protocol)},
		{"jump_host", d.JumpHost != ""}, {"encoding", d.Encoding != ""}, {"legacy_ssh", d.LegacySSH},
		{"area", d.Area != ""}, {"role", d.Role != ""}, {"tags", len(d.Tags.V) > 0}, {"remark", d.Remark != ""},
	} {
		if s.set && r.table.Has(s.column) && strings.TrimSpace(row.Get(s.column)) == "" {
			r.kept.add(s.column, d.Name)
		}
	}
}

func (r *rowReader) settings(row tabular.Row) (Settings, error) {
	text := func(column string) *string {
		if strings.TrimSpace(row.Get(column)) == "" {
			return nil
		}
		return new(row.Get(column))
	}
	s := Settings{
		Name: text(r.name), Host: text(r.host), Platform: text("platform"), Protocol: text("protocol"), Username: text("username"),
		Password: text("password"), EnablePassword: text("enable_password"),
		JumpHost: text("jump_host"), JumpUsername: text("jump_username"), JumpPassword: text("jump_password"),
		Encoding: text("encoding"), Area: text("area"), Role: text("role"), Tags: text("tags"), Remark: text("remark"),
	}
	port, err := row.Int("port")
	if err != nil {
		return s, err
	}
	legacy, err := row.Bool("legacy_ssh")
	if err != nil {
		return s, err
	}
	if text("port") != nil {
		s.Port = &port
	}
	if text("legacy_ssh") != nil {
		s.LegacySSH = &legacy
	}
	if s.PrivateKey, err = r.key(row, "key_file"); err != nil {
		return s, err
	}
	s.JumpPrivateKey, err = r.key(row, "jump_key_file")
	return s, err
}

func (r *rowReader) key(row tabular.Row, column string) (*string, error) {
	path := row.Get(column)
	if path != "" && r.keys[path] == nil {
		key, err := r.readKey(path)
		if e, ok := errors.AsType[*fs.PathError](err); ok { // without the path, which may be a shifted password
			err = e.Err
		}
		if err != nil {
			return nil, row.Fault(column, i18n.M("The key file can't be read: %s.", err), i18n.M("Give its full path, or one from the folder of the device file."))
		}
		r.keys[path] = new(string(key))
	}
	return r.keys[path], nil
}
