package tools

import (
	"slices"
	"strings"

	"netx/internal/fault"
)

// Groups is a set of tool groups. Each constant is the set of one.
type Groups uint8

// The groups, in the order of groupNames.
const (
	Ops Groups = 1 << iota
	Topology
	BizMonitor
	Insight
	Automation
	Workspace
	// Meta is the tools about skills, which show whenever a skill does.
	Meta

	AllGroups = Meta - 1
)

var groupNames = []string{"ops", "topology", "bizMonitor", "insight", "automation", "workspace", "meta"}

// SkillDirs is the folder of each group's skills.
var SkillDirs = []string{"ops", "topology", "biz-monitor", "insight", "automation", "workspace"}

// ParseGroups reads a comma list of group names, or "all". An empty list is the empty set.
func ParseGroups(list string) (Groups, error) {
	var set Groups
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		is := func(known string) bool { return strings.EqualFold(known, name) }
		switch i := max(slices.IndexFunc(groupNames[:len(SkillDirs)], is), slices.IndexFunc(SkillDirs, is)); {
		case i >= 0:
			set |= 1 << i
		case is("all"):
			set |= AllGroups
		default:
			return 0, fault.Invalid("unknown_group", "There is no group %q.", name).
				Hint("Choose from: %s.", strings.ReplaceAll(AllGroups.String(), ",", ", ")+", all")
		}
	}
	return set, nil
}

func (g Groups) String() string {
	var names []string
	for i, name := range groupNames {
		if g&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}
