package inventory

import (
	"context"
	"reflect"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/tabular"
)

var deviceColumns = []tabular.Column{
	{Name: "name", Required: true, Aliases: []string{"device", "device name", "ne name", "名称", "设备名称", "网元名称"}},
	{Name: "host", Required: true, Aliases: []string{"ip", "ip address", "address", "mgmt ip", "management ip", "地址", "IP地址", "管理IP"}},
	{Name: "port", Aliases: []string{"ssh port", "端口"}},
	{Name: "platform", Required: true, Aliases: []string{"device type", "平台", "设备类型"}},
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

// Import adds the devices of a CSV or XLSX file, and updates those whose names exist: all rows or none.
// A column that the file lacks, or an empty password or key cell, leaves a device's value as it is.
// readKey returns the content of a file that a key_file cell names.
func (s *Store) Import(ctx context.Context, file []byte, encoding string, readKey func(path string) ([]byte, error)) (Imported, error) {
	table, err := tabular.Read(file, deviceColumns, encoding)
	if err != nil {
		return Imported{}, err
	}
	if len(table.Rows) == 0 {
		return Imported{}, fault.Invalid("no_rows", "The file has a header and no devices.").Hint("Add a row for each device.")
	}
	rows := rowReader{table: table, readKey: readKey, keys: map[string]*string{}}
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
	return Imported{changes, table.Ignored}, err
}

func importRow(ctx context.Context, w *writer, rows rowReader, row tabular.Row, seen map[string]tabular.Row) error {
	settings, err := rows.settings(row)
	if err != nil {
		return err
	}
	key := strings.ToLower(*settings.Name)
	if earlier, ok := seen[key]; ok && key != "" {
		if same, _ := rows.settings(earlier); reflect.DeepEqual(same, settings) { // it was read without error before
			return nil
		}
		return row.Fault("name", i18n.M("Row %d has the same name, with other values.", earlier.Line), i18n.M("Keep one of the two rows."))
	}
	seen[key] = row
	p, err := w.save(ctx, w.fleet.byName[key], settings)
	if p != nil {
		return row.Fault(p.column, p.cause, p.hint)
	}
	return err
}

// rowReader turns rows into settings.
type rowReader struct {
	table   *tabular.Table
	readKey func(path string) ([]byte, error)
	keys    map[string]*string // by path, since most rows name the same file
}

func (r rowReader) settings(row tabular.Row) (Settings, error) {
	text := func(column string) *string {
		if !r.table.Has(column) {
			return nil
		}
		return new(row.Get(column))
	}
	secret := func(column string) *string {
		if strings.TrimSpace(row.Get(column)) == "" {
			return nil
		}
		return text(column)
	}
	s := Settings{
		Name: text("name"), Host: text("host"), Platform: text("platform"), Protocol: text("protocol"), Username: text("username"),
		Password: secret("password"), EnablePassword: secret("enable_password"),
		JumpHost: text("jump_host"), JumpUsername: text("jump_username"), JumpPassword: secret("jump_password"),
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
	if r.table.Has("port") {
		s.Port = &port
	}
	if r.table.Has("legacy_ssh") {
		s.LegacySSH = &legacy
	}
	if s.PrivateKey, err = r.key(row, "key_file"); err != nil {
		return s, err
	}
	s.JumpPrivateKey, err = r.key(row, "jump_key_file")
	return s, err
}

func (r rowReader) key(row tabular.Row, column string) (*string, error) {
	path := row.Get(column)
	if path != "" && r.keys[path] == nil {
		key, err := r.readKey(path)
		if err != nil {
			return nil, row.Fault(column, i18n.M("The key file can't be read: %s.", err), i18n.M("Give its full path, or one from the folder of the device file."))
		}
		r.keys[path] = new(string(key))
	}
	return r.keys[path], nil
}
