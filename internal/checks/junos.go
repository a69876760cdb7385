package checks

import "strings"

// inheritance is what decides whether a Junos statement is in force.
type inheritance struct {
	applied, inactive map[string]bool
}

func readInheritance(text string) inheritance {
	in := inheritance{map[string]bool{}, map[string]bool{}}
	for l := range strings.Lines(text) {
		if path, ok := strings.CutPrefix(l, "deactivate "); ok {
			in.inactive[strings.TrimSpace(path)] = true
		}
	}
	for l := range strings.Lines(text) {
		if _, group, ok := strings.Cut(l, " apply-groups "); ok && in.active(l) {
			if group = strings.TrimSpace(group); strings.Contains(group, "${node}") {
				in.applied["node0"], in.applied["node1"] = true, true
			}
			in.applied[group] = true
		}
	}
	return in
}

func (in inheritance) active(statement string) bool {
	path, ok := strings.CutPrefix(strings.TrimSpace(statement), "set ")
	for end := len(path); ok && len(in.inactive) > 0 && end > 0; end = strings.LastIndexByte(path[:end], ' ') {
		ok = !in.inactive[path[:end]]
	}
	return ok
}

// effective is a statement without "set", and without its group if that is applied. It is empty if it is not in force.
func (in inheritance) effective(statement string) string {
	if !in.active(statement) {
		return ""
	}
	path := statement[len("set "):]
	if grouped, ok := strings.CutPrefix(path, "groups "); ok {
		if group, rest := nextWord(grouped); in.applied[group] {
			return rest
		}
		return ""
	}
	return path
}
