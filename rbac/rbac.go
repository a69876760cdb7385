// Package rbac decides which scopes a user holds, from their role and their own grants, with Casbin.
package rbac

import (
	"github.com/casbin/casbin/v2"
	"github.com/casbin/casbin/v2/model"
)

// Role is a starting set of scopes.
type Role string

// The roles.
const (
	Admin Role = "admin"
	User  Role = "user"
)

var roleScopes = map[Role]Scopes{Admin: All, User: AlarmsRead | DevicesRead | WorkspaceWrite | WorkspaceRead}

const policyModel = `
[request_definition]
r = subject, scope
[policy_definition]
p = subject, scope, eft
[role_definition]
g = _, _
[policy_effect]
e = some(where (p.eft == allow)) && !some(where (p.eft == deny))
[matchers]
m = r.scope == p.scope && g(r.subject, p.subject)
`

// Resolve returns what a user holds: their role's scopes and those granted, less those revoked.
// An admin holds all. Casbin scans every rule for each decision, so a policy is built for one user,
// and callers keep the answer until that user changes.
func Resolve(role Role, granted, revoked Scopes) (Scopes, error) {
	const user = "subject"
	m, err := model.NewModelFromString(policyModel)
	if err != nil {
		return 0, err
	}
	enforcer, err := casbin.NewEnforcer(m)
	if err != nil {
		return 0, err
	}
	var rules [][]string
	add := func(subject string, scopes Scopes, effect string) {
		for _, scope := range scopes.Names() {
			rules = append(rules, []string{subject, scope, effect})
		}
	}
	for r, scopes := range roleScopes {
		add(string(r), scopes, "allow")
	}
	add(user, granted, "allow")
	if role != Admin {
		add(user, revoked, "deny")
	}
	if _, err := enforcer.AddPolicies(rules); err != nil {
		return 0, err
	}
	if _, err := enforcer.AddGroupingPolicy(user, string(role)); err != nil {
		return 0, err
	}
	var held Scopes
	for i, scope := range names {
		allowed, err := enforcer.Enforce(user, scope)
		if err != nil {
			return 0, err
		}
		if allowed {
			held |= 1 << i
		}
	}
	return held.Implied(), nil
}
