package cutover

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/parse"
	"netx/internal/state"
)

// A row is the cells of a line of state, or nil where there is none.
type row = []string

// rules is a sheet, ready to run.
type rules struct {
	*Sheet
	table                *parse.Table
	columns              []string
	fields               []*field // by column
	key, compare, status []*field
	identity             []*field // those of key and compare that may name a neighbour
	keep                 func(row) bool
	success, anomaly     []func(old, fresh fate) bool
	// The columns that tie a row to a port, or -1: the port's name, or else an address on it.
	port, address, vrf int
	keyedByPort        bool
}

// field is a column with its rule.
type field struct {
	FieldRule
	*parse.Column
	at   int
	form func(string) string
}

// fate is what became of a row on one device.
type fate struct {
	kind     Kind
	was, now row
}

var normalForms = map[string]func(string) string{
	"": nil, "strip": nil, "lower": strings.ToLower, "upper": strings.ToUpper, "port": parse.PortKey,
	"mac": func(s string) string { mac, _ := parse.MAC(s); return cmp.Or(mac, s) },
	"empty_as_blank": func(s string) string {
		if has([]string{"", "n/a", "na", "none", "null"}, strings.Trim(s, "-")) {
			return ""
		}
		return s
	},
}

func has(words []string, word string) bool {
	for _, w := range words {
		if len(w) == len(word) && strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

// compile checks every sheet, and returns those that are on.
func (t Template) compile() (on []*rules, err error) {
	for i := range t.Sheets {
		s := &t.Sheets[i]
		path := "sheets[" + cmp.Or(s.ID, strconv.Itoa(i)) + "]"
		if !sheetID.MatchString(s.ID) || slices.ContainsFunc(t.Sheets[:i], func(o Sheet) bool { return o.ID == s.ID }) {
			return nil, badTemplate(path+".sheet_id", i18n.M("it needs an id of its own, of letters, digits, _ and ."))
		}
		r, err := compileSheet(path, s)
		if err != nil {
			return nil, err
		}
		if !s.Off {
			on = append(on, r)
		}
	}
	return on, nil
}

var sheetID = regexp.MustCompile(`^\w[\w.]{0,63}$`)

func compileSheet(path string, s *Sheet) (r *rules, err error) {
	r = &rules{Sheet: s, table: parse.TableNamed(s.Table)}
	if r.table == nil {
		var names []string
		for _, t := range parse.Tables {
			names = append(names, t.Name)
		}
		return nil, oneOf(path+".table", s.Table, names...)
	}
	for i, c := range state.LineColumns(r.table) {
		r.columns, r.fields = append(r.columns, c.Name), append(r.fields, &field{Column: c, at: i})
	}
	for i, rule := range s.FieldRules {
		if err := r.setRule(fmt.Sprintf("%s.field_rules[%d]", path, i), rule); err != nil {
			return nil, err
		}
	}
	for _, list := range []struct {
		name  string
		names []string
		into  *[]*field
	}{{"key_fields", s.Key, &r.key}, {"compare_fields", s.Compare, &r.compare}, {"status_fields", s.Status, &r.status}} {
		for _, name := range list.names {
			f, err := r.field(path+"."+list.name, name)
			if err != nil {
				return nil, err
			}
			*list.into = append(*list.into, f)
		}
	}
	if len(r.key) == 0 && r.table != parse.Facts {
		return nil, badTemplate(path, i18n.M("it needs %s", "key_fields"))
	}
	if len(r.status) > 0 && len(s.Up)+len(s.Down) == 0 {
		return nil, badTemplate(path, i18n.M("it needs %s", "up_values"))
	}
	for _, f := range slices.Concat(r.key, r.compare) {
		if slices.Contains(identityColumns, f.Name) && r.table != parse.Interfaces {
			r.identity = appendNew(r.identity, f)
		}
	}
	r.keyedByPort = slices.ContainsFunc(r.key, func(f *field) bool { return f.Port })
	r.port, r.vrf = slices.Index(r.columns, "interface"), slices.Index(r.columns, "vrf")
	r.address = max(slices.Index(r.columns, "neighbor"), slices.Index(r.columns, "next_hop"))
	if r.success, err = r.patterns(path+".success", s.Success, true); err != nil {
		return nil, err
	}
	if r.anomaly, err = r.patterns(path+".anomaly", s.Anomaly, false); err != nil {
		return nil, err
	}
	r.keep, err = r.group(path+".row_filters", s.Filters, true)
	return r, err
}

func (r *rules) field(path, name string) (*field, error) {
	if i := slices.Index(r.columns, name); i >= 0 {
		return r.fields[i], nil
	}
	return nil, oneOf(path, name, r.columns...)
}

func (r *rules) setRule(path string, rule FieldRule) error {
	f, err := r.field(path+".field", rule.Field)
	err = cmp.Or(err, oneOf(path+".normalize", rule.Normalize, slices.Sorted(maps.Keys(normalForms))...),
		oneOf(path+".compare", rule.Compare, "", "eq", "ignore", "numeric", "percent", "numeric_min", "numeric_max", "not_worse"))
	switch {
	case err != nil:
		return err
	case !(rule.Tolerance >= 0) || math.IsInf(rule.Tolerance, 0):
		return badTemplate(path+".tolerance", i18n.M("it needs a number of zero or more"))
	case rule.Compare == "not_worse" && len(rule.Rank) == 0:
		return badTemplate(path, i18n.M("it needs %s", "rank"))
	case rule.Tolerance > 0 && rule.Compare == "": // it widens an earlier rule
		rule.Compare = cmp.Or(f.Compare, "numeric")
	}
	if rule.Compare != "" && rule.Compare != "ignore" && !slices.Contains(r.Compare, rule.Field) {
		return badTemplate(path, i18n.M("%s is not among compare_fields", rule.Field))
	}
	f.FieldRule, f.form = rule, normalForms[rule.Normalize]
	return nil
}
