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

// group compiles filters of which all, or else any, must hold.
func (r *rules) group(path string, filters []Filter, all bool) (func(row) bool, error) {
	tests := make([]func(row) bool, len(filters))
	for i, f := range filters {
		var err error
		switch path := fmt.Sprintf("%s[%d]", path, i); {
		case f.Any != nil && (f.All != nil || f.Field != ""), f.All != nil && f.Field != "":
			err = badTemplate(path, i18n.M("it takes only one of %s", "field, any, all"))
		case f.Any != nil:
			tests[i], err = r.group(path+".any", f.Any, false)
		case f.All != nil:
			tests[i], err = r.group(path+".all", f.All, true)
		default:
			tests[i], err = r.test(path, f.Field, f.Op, f.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	return func(cells row) bool {
		for _, test := range tests {
			if test(cells) != all {
				return !all
			}
		}
		return all
	}, nil
}

func (r *rules) test(path, name, op string, values []string) (func(row) bool, error) {
	f, err := r.field(path+".field", name)
	if err != nil {
		return nil, err
	}
	op, negated := strings.CutPrefix(strings.ToLower(op), "not_")
	if op != "empty" && len(values) == 0 {
		return nil, badTemplate(path, i18n.M("it needs %s", "value"))
	}
	var holds func(string) bool
	switch op {
	case "eq", "in", "ne":
		holds, negated = func(s string) bool { return has(values, s) }, negated != (op == "ne")
	case "empty":
		holds = func(s string) bool { return s == "" }
	case "contains":
		holds = func(s string) bool {
			return slices.ContainsFunc(values, func(v string) bool { return strings.Contains(strings.ToLower(s), strings.ToLower(v)) })
		}
	case "starts":
		holds = func(s string) bool {
			for _, v := range values {
				if len(s) >= len(v) && strings.EqualFold(s[:len(v)], v) {
					return true
				}
			}
			return false
		}
	case "regex":
		pattern, err := regexp.Compile("(?i)" + strings.Join(values, "|"))
		if err != nil {
			return nil, badTemplate(path+".value", i18n.Msg{Literal: err.Error()})
		}
		holds = pattern.MatchString
	default:
		return nil, oneOf(path+".op", op, "eq", "ne", "in", "not_in", "contains", "not_contains", "starts", "not_starts", "regex", "not_regex", "empty", "not_empty")
	}
	return func(cells row) bool { return holds(f.normal(cells)) != negated }, nil
}

func (r *rules) patterns(path string, patterns []Pattern, needsBoth bool) (compiled []func(old, fresh fate) bool, err error) {
	for i, p := range patterns {
		path := fmt.Sprintf("%s[%d]", path, i)
		if len(p.Old)+len(p.New) == 0 || needsBoth && (len(p.Old) == 0 || len(p.New) == 0) {
			return nil, badTemplate(path, i18n.M("it needs %s", "old_groups, new_groups"))
		}
		onOld, errOld := r.alternatives(path+".old_groups", p.Old)
		onNew, errNew := r.alternatives(path+".new_groups", p.New)
		if err := cmp.Or(errOld, errNew); err != nil {
			return nil, err
		}
		compiled = append(compiled, func(old, fresh fate) bool { return onOld(old) && onNew(fresh) })
	}
	return compiled, nil
}

func (r *rules) alternatives(path string, groups [][]Condition) (func(fate) bool, error) {
	tests := make([][]func(fate) bool, len(groups))
	for i, group := range groups {
		for k, c := range group {
			test, err := r.condition(fmt.Sprintf("%s[%d][%d]", path, i, k), c)
			if err != nil {
				return nil, err
			}
			tests[i] = append(tests[i], test)
		}
	}
	return func(f fate) bool {
		return len(tests) == 0 || slices.ContainsFunc(tests, func(group []func(fate) bool) bool {
			return !slices.ContainsFunc(group, func(test func(fate) bool) bool { return !test(f) })
		})
	}, nil
}

func (r *rules) condition(path string, c Condition) (func(fate) bool, error) {
	switch {
	case c.Type == "presence":
		kind := strings.Join(c.Value, ",")
		return func(f fate) bool { return f.kind == Kind(kind) }, oneOf(path+".value", kind, "unchanged", "changed", "added", "removed")
	case c.Type != "value":
		return nil, oneOf(path+".type", c.Type, "presence", "value")
	case c.Op == "changed" || c.Op == "unchanged":
		column, err := r.field(path+".field", c.Field)
		return func(f fate) bool {
			return f.was != nil && f.now != nil && column.same(f.was, f.now, false) == (c.Op == "unchanged")
		}, err
	}
	test, err := r.test(path, c.Field, c.Op, c.Value)
	return func(f fate) bool { return f.now != nil && test(f.now) }, err
}

func (f *field) normal(cells row) string {
	value := cells[f.at]
	if f.form != nil {
		value = f.form(value)
	}
	if f.ValueMap != nil {
		if mapped, ok := f.ValueMap[value]; ok {
			return mapped
		}
	}
	return value
}

// same reports whether a field is as good as it was. A list on a port that others merged into may have gained items.
func (f *field) same(before, after row, moved bool) bool {
	a, b := f.normal(before), f.normal(after)
	switch {
	case a == b, f.Compare == "ignore":
		return true
	case f.Type == parse.ListType:
		return within(a, b) && (moved || within(b, a))
	case f.Type != parse.TextType && (a == "" || b == ""): // not every platform gives every number
		return true
	case f.Compare == "not_worse":
		from, to := slices.Index(f.Rank, a), slices.Index(f.Rank, b)
		return to >= 0 && to <= from
	case f.Compare == "", f.Compare == "eq":
		return false
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	const slack = 1e-9
	switch allowed := math.Abs(x)*f.Tolerance/100 + slack; {
	case errX != nil || errY != nil:
		return false
	case f.Compare == "numeric":
		return math.Abs(y-x) <= f.Tolerance+slack
	case f.Compare == "numeric_min":
		return x-y <= allowed
	case f.Compare == "numeric_max":
		return y-x <= allowed
	default:
		return math.Abs(y-x) <= allowed
	}
}

// within reports whether all items of one list are in another, apart from link-local addresses, which follow the hardware.
func within(some, all string) bool {
	items := strings.Fields(all)
	return !slices.ContainsFunc(strings.Fields(some), func(item string) bool {
		return !strings.HasPrefix(item, "fe80:") && !slices.Contains(items, item)
	})
}

// differing names the compared fields that aren't as they were.
func (r *rules) differing(before, after row, moved bool) (names []string) {
	for _, f := range r.compare {
		if !f.same(before, after, moved) {
			names = append(names, f.Name)
		}
	}
	return names
}

// healthy reports whether a row is there, and up if the sheet has status fields.
func (r *rules) healthy(cells row) bool {
	for _, f := range r.status {
		if cells == nil {
			break
		}
		if value := f.normal(cells); has(r.Down, value) || value != "" && len(r.Up) > 0 && !has(r.Up, value) {
			return false
		}
	}
	return cells != nil
}

func (r *rules) fate(was, now row) fate {
	f := fate{Unchanged, was, now}
	switch up := r.healthy(now); {
	case was == nil && now == nil:
		f.kind = ""
	case was == nil:
		f.kind = Added
	case now == nil:
		f.kind = Removed
	case up != r.healthy(was), up && r.differing(was, now, false) != nil:
		f.kind = Changed
	}
	return f
}

// printed joins some fields as the device gave them.
func printed(fields []*field, cells row, separator string) string {
	values := make([]string, len(fields))
	for i, f := range fields {
		values[i] = cells[f.at]
	}
	return strings.Join(values, separator)
}
