// Package linkfile reads a list of links from CSV, XLSX or GraphML.
package linkfile

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/tabular"
)

// Link is one cable. Its ports may be empty.
type Link struct {
	ADevice, APort string
	BDevice, BPort string
	Missing        bool // its status column says that it is down or gone
	Line           int
}

// Device is a device that the file names.
type Device struct {
	Name string
	Role string // as the file spells it, if it does
}

// File is what a link file holds. Names that differ only in case are one device, spelled as it first was.
type File struct {
	Devices        []Device // in order of appearance, with those that have no link
	Links          []Link   // as written: repeated rows and self-links are kept
	IgnoredColumns []string

	index map[string]int
}

var columns = []tabular.Column{
	{Name: "a_device", Required: true, Aliases: []string{"device a", "source", "source device", "local device", "from", "A端设备", "A端网元", "本端设备", "源设备"}},
	{Name: "a_port", Aliases: []string{"port a", "a interface", "source port", "local port", "local interface", "A端端口", "本端端口", "本端接口", "源端口"}},
	{Name: "b_device", Required: true, Aliases: []string{"device b", "z device", "target", "target device", "remote device", "to", "B端设备", "Z端设备", "Z端网元", "对端设备", "宿设备"}},
	{Name: "b_port", Aliases: []string{"port b", "z port", "b interface", "target port", "remote port", "remote interface", "B端端口", "Z端端口", "对端端口", "对端接口", "宿端口"}},
	{Name: "a_role"},
	{Name: "b_role"},
	{Name: "status", Aliases: []string{"状态"}},
}

// Read reads a link file of any of the three kinds. The encoding is as for tabular.Read. Every error is a fault.
func Read(data []byte, encoding string) (*File, error) {
	f := &File{index: map[string]int{}}
	var err error
	if isXML(data) {
		err = f.readGraphML(data)
	} else {
		err = f.readTable(data, encoding)
	}
	if err != nil {
		return nil, err
	}
	if len(f.Devices) == 0 {
		return nil, fault.Invalid("no_rows", "The file has no links.").Hint("Add a row for each link.")
	}
	return f, nil
}

// Key is the same for the spellings of one name: in any case, and with accents composed or not.
func Key(name string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(name))) }

// Index is the place in Devices of a device that a link names.
func (f *File) Index(name string) int { return f.index[Key(name)] }

func (f *File) readTable(data []byte, encoding string) error {
	table, err := tabular.Read(data, columns, encoding)
	if err != nil {
		return err
	}
	f.IgnoredColumns = table.Ignored
	for _, row := range table.Rows {
		for _, column := range []string{"a_device", "b_device"} {
			if row.Get(column) == "" {
				return row.Fault(column, i18n.M("The link has no device at this end."), i18n.M("Name the device, or remove the row."))
			}
		}
		missing, known := isMissing(row.Get("status"))
		if !known {
			return row.Fault("status", i18n.M("%q doesn't say whether the link works.", row.Get("status")), i18n.M("Write up or down, or leave it empty."))
		}
		f.Links = append(f.Links, Link{
			ADevice: f.device(row.Get("a_device"), row.Get("a_role")), APort: row.Get("a_port"),
			BDevice: f.device(row.Get("b_device"), row.Get("b_role")), BPort: row.Get("b_port"),
			Missing: missing, Line: row.Line,
		})
	}
	return nil
}

// device notes a device, and returns the one spelling of its name.
func (f *File) device(name, role string) string {
	key := Key(name)
	i, known := f.index[key]
	if !known {
		i, f.index[key] = len(f.Devices), len(f.Devices)
		f.Devices = append(f.Devices, Device{Name: name})
	}
	if f.Devices[i].Role == "" {
		f.Devices[i].Role = role
	}
	return f.Devices[i].Name
}

// isMissing reads a status. A word that it doesn't know is not taken for a working link.
func isMissing(status string) (missing, known bool) {
	switch strings.ToLower(strings.NewReplacer(" ", "", "-", "", "_", "").Replace(status)) {
	case "missing", "stale", "down", "admindown", "administrativelydown", "down/down", "up/down", "shutdown", "disabled", "inactive",
		"failed", "offline", "disconnected", "notconnect", "缺失", "中断", "断开", "故障", "离线":
		return true, true
	case "", "active", "up", "up/up", "ok", "connected", "online", "inservice", "normal", "正常", "在用", "在线", "连通":
		return false, true
	}
	return false, false
}

// FromLinks makes a File of links that came from somewhere other than a file.
func FromLinks(links []Link) *File {
	f := &File{index: map[string]int{}}
	for _, l := range links {
		l.ADevice, l.BDevice = f.device(l.ADevice, ""), f.device(l.BDevice, "")
		f.Links = append(f.Links, l)
	}
	return f
}

// Names reports whether the file has a device of this name.
func (f *File) Names(name string) bool {
	_, known := f.index[Key(name)]
	return known
}
