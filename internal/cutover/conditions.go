package cutover

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"netx/i18n"
)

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
