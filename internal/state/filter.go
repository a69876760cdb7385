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
	op := cmp.Or(map[string]string{"==": "=", "<>": "!="}[part[2]], part[2])
	f := Filter{field: field}
	op, f.negate = strings.CutPrefix(op, "!")
	for value := range strings.SplitSeq(strings.Trim(part[3], `"'`), "|") {
		test, err := field.test(op, strings.TrimSpace(value))
		if err != nil {
			return f, err
		}
		f.tests = append(f.tests, test)
	}
	return f, nil
}

func (f Field) test(op, value string) (func(string) bool, error) {
	switch {
	case op == "~":
		value = strings.ToLower(value)
		return func(cell string) bool { return strings.Contains(strings.ToLower(cell), value) }, nil
	case op == "=" && value == "":
		return func(cell string) bool { return cell == "" }, nil
	case f.Numeric():
		return f.compare(op, value)
	case op != "=":
		return nil, fault.Invalid("invalid_filter", "The column %s holds text, which %s can't compare.", f.Name, op).Hint("Choose from: %s.", "= != ~ !~")
	case strings.Contains(value, ",") && f.Name != "description" && f.Name != "version", strings.Contains(value, "*"):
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

// equal takes a value in any usual spelling.
func (f Field) equal(value string) func(string) bool {
	if f.column == nil {
		return func(cell string) bool { return strings.EqualFold(cell, value) }
	}
	if f.column.Port || f.Name == "remote_port" {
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
		if slices.ContainsFunc(f.tests, func(test func(string) bool) bool { return test(cell) }) != f.negate {
			continue
		}
		if cell != "" || !f.field.Numeric() || f.negate {
			return false, false
		}
		undecided = true
	}
	return !undecided, undecided
}
