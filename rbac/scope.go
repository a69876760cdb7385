package rbac

import (
	"encoding/json"
	"math/bits"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
)

// Scopes is a set of scopes. Each constant is the set of one.
type Scopes uint32

// The scopes, in the order of names.
const (
	AlarmsRead Scopes = 1 << iota
	DevicesRead
	CutoversRead
	ConfigRead
	SQLQuery
	Exec
	MapsWrite
	OpsWrite
	DevicesAdmin
	UsersAdmin
	ScriptsRead
	FindingsRead
	ComplianceRead
	WorkspaceRead
	WorkspaceWrite

	All Scopes = 1<<iota - 1
)

var names = []string{
	"alarms:read", "ne:read", "biz-monitor:read", "config:read", "sql:query", "ne:exec", "ne:write", "ops:write",
	"ne:admin", "admin:users", "scripts:read", "findings:read", "compliance:read", "mcp:read", "mcp:write",
}

var help = []i18n.Msg{
	i18n.M("Read alarms"), i18n.M("Read devices, their state and maps"), i18n.M("Read cutovers"),
	i18n.M("Read stored configurations and outputs"), i18n.M("Query with SQL what it may read"),
	i18n.M("Log in to routers and run show commands"), i18n.M("Edit maps and classify devices"),
	i18n.M("Send and acknowledge alarms; set up cutovers"), i18n.M("Change devices' addresses and logins"),
	i18n.M("Manage users and read the audit log"), i18n.M("Read the catalog of checks"), i18n.M("Run checks and read their findings"),
	i18n.M("Read compliance scores"), i18n.M("Read one's own workspace"), i18n.M("Change one's own workspace"),
}

// Help says what one scope grants.
func (s Scopes) Help() i18n.Msg { return help[bits.TrailingZeros32(uint32(s))] }

// Each yields the scopes in s, one at a time.
func (s Scopes) Each(yield func(Scopes) bool) {
	for rest := s; rest != 0 && yield(rest&-rest); {
		rest &= rest - 1
	}
}

// Parse reads scope names. Each item may itself be a list, with commas or spaces.
func Parse(list ...string) (Scopes, error) {
	var set Scopes
	for _, name := range strings.Fields(strings.ReplaceAll(strings.Join(list, " "), ",", " ")) {
		i := slices.Index(names, strings.ToLower(name))
		if i < 0 {
			return 0, fault.Invalid("unknown_scope", "There is no scope %q.", name).
				Hint("Choose from: %s.", strings.Join(names, ", "))
		}
		set |= 1 << i
	}
	return set, nil
}

// Has reports whether s holds every scope of want.
func (s Scopes) Has(want Scopes) bool { return s&want == want }

// Implied returns s with the scopes that its own include.
func (s Scopes) Implied() Scopes {
	if s.Has(WorkspaceWrite) {
		s |= WorkspaceRead
	}
	return s
}

// Names lists the scopes in s.
func (s Scopes) Names() []string {
	list := []string{}
	for i, name := range names {
		if s.Has(1 << i) {
			list = append(list, name)
		}
	}
	return list
}

func (s Scopes) String() string { return strings.Join(s.Names(), ",") }

// MarshalJSON writes the names.
func (s Scopes) MarshalJSON() ([]byte, error) { return json.Marshal(s.Names()) }
