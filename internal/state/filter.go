package state

import (
	"cmp"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/inventory"
	"netx/internal/parse"
)

// Field is a column of a table, or a property of the row's device.
type Field struct {
	Name   string
	column *parse.Column
	device func(*inventory.Device) string
}

var deviceFields = []Field{
	{Name: "device", device: func(d *inventory.Device) string { return d.Name }},
	{Name: "platform", device: func(d *inventory.Device) string { return d.PlatformID }},
	{Name: "device_area", device: func(d *inventory.Device) string { return d.Area }},
	{Name: "device_role", device: func(d *inventory.Device) string { return d.Role }},
}

// Fields is a table's own columns.
func Fields(t *parse.Table) (fields []Field) {
	for _, c := range t.Columns {
		if c.Name != "-" {
			fields = append(fields, Field{Name: c.Name, column: c})
		}
	}
	return fields
}

// FieldNamed finds a field.
func FieldNamed(t *parse.Table, name string) (Field, error) {
	var names []string
	for _, f := range append(Fields(t), deviceFields...) {
		if names = append(names, f.Name); strings.EqualFold(f.Name, strings.TrimSpace(name)) {
			return f, nil
		}
	}
	return Field{}, fault.Invalid("unknown_column", "The table %s has no column %q.", t.Name, clip.Brief(name)).Hint("Choose from: %s.", strings.Join(names, ", "))
}

// Text is the field's value, which is empty if it is unknown.
func (f Field) Text(d *inventory.Device, row parse.Row) string {
	if f.column == nil {
		return f.device(d)
	}
	return f.column.Text(row)
}

// Numeric reports whether the field holds numbers.
func (f Field) Numeric() bool {
	return f.column != nil && (f.column.Type == parse.IntType || f.column.Type == parse.FloatType)
}

// List reports whether the field holds several words.
func (f Field) List() bool { return f.column != nil && f.column.Type == parse.ListType }

// Filter is a condition on one field.
type Filter struct {
	field  Field
	tests  []func(cell string) bool // any of which will do
	negate bool
	number bool     // it compares a number, so it can't judge a row that lacks one
	wants  []string // the values that it asks of the device itself
}

var filterForm = regexp.MustCompile(`^\s*(\w+)\s*(!=|<>|!~|>=|<=|==|[=~<>])\s*(.*?)\s*$`)

const maxAlternatives = 100

// ParseFilter reads a condition such as oper=down, state!=full|2way, in_errors>0 or description~uplink.
func ParseFilter(t *parse.Table, text string) (Filter, error) {
	part := filterForm.FindStringSubmatch(text)
	if part == nil || strings.Count(text, "|") >= maxAlternatives {
		return Filter{}, fault.Invalid("invalid_filter", "%q is not a filter.", clip.Brief(text)).
			Hint("Write a column, one of = != ~ !~ < <= > >=, and a value or up to %d with | between them.", maxAlternatives)
	}
	field, err := FieldNamed(t, part[1])
	if err != nil {
		return Filter{}, err
	}
	if holdsTwo(t, field, part[3]) { // read as one value, it would match the wrong rows or none
		return Filter{}, fault.Invalid("invalid_filter", "%q holds more than one condition.", clip.Brief(text)).
			Hint("Put | between alternatives, give each condition as a filter of its own, and use ~ for part of a value.")
	}
	op := cmp.Or(map[string]string{"==": "=", "<>": "!="}[part[2]], part[2])
	f := Filter{field: field, number: field.Numeric()}
	op, f.negate = strings.CutPrefix(op, "!")
	for value := range strings.SplitSeq(strings.Trim(part[3], `"'`), "|") {
		value = strings.Trim(value, `"' `)
		test, err := field.test(op, value)
		if err != nil {
			return f, err
		}
		f.tests, f.number = append(f.tests, test), f.number && value != ""
		if field.column == nil && op == "=" && !f.negate && value != "" {
			f.wants = append(f.wants, value)
		}
	}
	return f, nil
}

var (
	furtherCondition = regexp.MustCompile(`[\s|,;&(](\w+)\s*(?:!=|!~|[=~<>])`)
	conjunction      = regexp.MustCompile(`(?i)(^|\s)(and|or|not|&&?)\s`)
)

// holdsTwo reports whether what follows a filter's operator goes on to another condition. Free text in quotes never does.
func holdsTwo(t *parse.Table, f Field, value string) bool {
	if f.freeText() && len(value) > 1 && (value[0] == '"' || value[0] == '\'') && strings.IndexByte(value[1:], value[0]) == len(value)-2 {
		return false
	}
	return !f.freeText() && conjunction.MatchString(value) ||
		slices.ContainsFunc(furtherCondition.FindAllStringSubmatch(value, -1), func(found []string) bool {
			_, err := FieldNamed(t, found[1])
			return err == nil
		})
}

func (f Field) freeText() bool {
	return strings.HasSuffix(f.Name, "description") || f.Name == "version" || f.Name == "device_area"
}

// checkDevices refuses a name, platform, area or role that none of the devices has, as a selector would.
func (f Filter) checkDevices(devices []*inventory.Device) error {
	for _, want := range f.wants {
		if slices.ContainsFunc(devices, func(d *inventory.Device) bool { return strings.EqualFold(f.field.device(d), want) }) {
			continue
		}
		var some []string
		for _, d := range devices {
			if value := f.field.device(d); value != "" && len(some) < fewValues && !slices.Contains(some, value) {
				some = append(some, value)
			}
		}
		return fault.Invalid("invalid_filter", "None of the chosen devices has %s=%s.", f.field.Name, clip.Brief(want)).
			Hint("They have values such as: %s.", strings.Join(some, ", "))
	}
	return nil
}

func (f Field) test(op, value string) (func(string) bool, error) {
	switch {
	case op == "~":
		return f.holds(value), nil
	case op == "=" && value == "":
		return func(cell string) bool { return cell == "" }, nil
	case f.Numeric():
		return f.compare(op, value)
	case op != "=":
		return nil, fault.Invalid("invalid_filter", "The column %s holds text, which %s can't compare.", f.Name, op).Hint("Choose from: %s.", "= != ~ !~")
	case strings.Contains(value, ",") && !f.freeText(), strings.Contains(value, "*"):
		// It would match nothing, which reads as all being well.
		return nil, fault.Invalid("invalid_filter", "= takes neither a comma list nor a wildcard.").
			Hint("Put | between alternatives, give each condition as a filter of its own, and use ~ for part of a value.")
	case f.List():
		equal := f.equal(value)
		return func(cell string) bool { return slices.ContainsFunc(strings.Fields(cell), equal) }, nil
	}
	return f.equal(value), nil
}

func (f Field) compare(op, value string) (func(string) bool, error) {
	want, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(want) {
		return nil, fault.Invalid("invalid_filter", "The column %s holds numbers, and %q is not one.", f.Name, clip.Brief(value)).Hint("Give a plain number, with no unit.")
	}
	return func(cell string) bool {
		n, err := strconv.ParseFloat(cell, 64)
		return err == nil && strings.Contains(op, [...]string{"<", "=", ">"}[cmp.Compare(n, want)+1])
	}, nil
}

var macSeparators = strings.NewReplacer(":", "", ".", "", "-", "")

// holds takes a part of a value in any case, and a part of a port or a MAC in any spelling.
func (f Field) holds(part string) func(string) bool {
	plain := strings.ToLower
	if f.port() {
		plain = parse.PortKey
	} else if f.Name == "mac" || f.Name == "chassis_id" {
		plain = func(text string) string { return macSeparators.Replace(strings.ToLower(text)) }
	}
	typed, spelt := strings.ToLower(part), plain(part)
	return func(cell string) bool {
		return strings.Contains(strings.ToLower(cell), typed) || spelt != "" && strings.Contains(plain(cell), spelt)
	}
}

func (f Field) port() bool { return f.column != nil && f.column.Port || f.Name == "remote_port" }

// equal takes a value in any usual spelling.
func (f Field) equal(value string) func(string) bool {
	if f.column == nil {
		return func(cell string) bool { return strings.EqualFold(cell, value) }
	}
	if f.port() {
		key := parse.PortKey(value)
		return func(cell string) bool { return parse.PortKey(cell) == key }
	}
	if address, err := netip.ParseAddr(value); err == nil {
		if f.Name == "prefix" {
			return func(cell string) bool { p, err := netip.ParsePrefix(cell); return err == nil && p.Contains(address) }
		}
		value = address.String()
		return func(cell string) bool { host, _, _ := strings.Cut(cell, "/"); return host == value }
	}
	if network, err := netip.ParsePrefix(value); err == nil && f.Name != "prefix" {
		return func(cell string) bool {
			host, _, _ := strings.Cut(cell, "/")
			address, err := netip.ParseAddr(host)
			return err == nil && network.Contains(address)
		}
	}
	normal := f.column.Normal(value)
	return func(cell string) bool { return strings.EqualFold(cell, normal) || strings.EqualFold(cell, value) }
}

// judge reports whether a row passes, and if it doesn't, whether that is only because a number is unknown.
func judge(filters []Filter, d *inventory.Device, row parse.Row) (passes, undecided bool) {
	for _, f := range filters {
		cell := f.field.Text(d, row)
		if cell == "" && f.number {
			undecided = true
		} else if slices.ContainsFunc(f.tests, func(test func(string) bool) bool { return test(cell) }) == f.negate {
			return false, false
		}
	}
	return !undecided, undecided
}
