package topology

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
)

const maxRules = 1000

// Rule gives a level or a region to the nodes that match a pattern. Of several, the lowest priority number wins.
type Rule struct {
	Name       string           `db:"name"`
	Scope      string           `db:"scope"` // level or region
	Pattern    string           `db:"pattern"`
	MatchField string           `db:"match_field"`
	Priority   int              `db:"priority"`
	Enabled    bool             `db:"enabled"`
	Payload    db.JSON[Payload] `db:"payload"`
	Remark     string           `db:"remark"`
}

// Payload is what a rule gives: exactly one of these.
type Payload struct {
	Level    *float64 `json:"level,omitempty"`
	FolderID string   `json:"folder_id,omitempty"`
	Group    string   `json:"region_name_from_group,omitempty"` // the number or name of the capture group that names a folder
}

// Rules lists the rules, in the order in which they are tried.
func (s *Store) Rules(ctx context.Context) (rules []Rule, err error) {
	err = s.db.Select(ctx, &rules, `SELECT * FROM map_rules ORDER BY priority, name`)
	return rules, err
}

// SetRule adds a rule, or replaces the one of that name.
func (s *Store) SetRule(ctx context.Context, r Rule) (Rule, error) {
	pattern, err := ParsePattern(r.Pattern, r.MatchField)
	if r.Name = strings.TrimSpace(r.Name); r.Name == "" {
		return r, fault.Invalid("name_required", "The name is empty.").Hint("Use one line of at most %d characters.", maxName)
	}
	if err = cmp.Or(err, checkName(r.Name), checkName(r.Remark)); err != nil {
		return r, err
	}
	p := &r.Payload.V
	switch r.Scope = "region"; {
	case p.Level != nil && p.FolderID+p.Group == "":
		r.Scope = "level"
	case p.Level != nil || (p.FolderID == "") == (p.Group == ""):
		return r, fault.Invalid("level_or_region_required", "A rule gives exactly one thing.").Hint("Give one of --level, --role, --region and --region-from-group.")
	case p.Group != "" && pattern.group(p.Group) < 0:
		return r, fault.Invalid("pattern_invalid", "The pattern has no group %s.", clip.Brief(p.Group)).Hint("Put the part that names the region in parentheses, and give its number.")
	}
	if p.FolderID, err = s.Region(ctx, p.FolderID); err != nil {
		return r, err
	}
	return r, s.db.Change(ctx, "map_rules", func(tx *db.Tx) error {
		var others int
		if err := tx.Get(ctx, &others, `SELECT COUNT(*) FROM map_rules WHERE name <> ?`, r.Name); err != nil {
			return err
		}
		if others >= maxRules {
			return fault.Conflict("too_many_rules", "There can be at most %d rules.", maxRules).Hint("`netx map rule list` lists the rules.")
		}
		_, err := tx.Exec(ctx, `INSERT INTO map_rules (name, scope, pattern, match_field, priority, enabled, payload, remark) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (name) DO UPDATE SET scope = excluded.scope, pattern = excluded.pattern, match_field = excluded.match_field,
			priority = excluded.priority, enabled = excluded.enabled, payload = excluded.payload, remark = excluded.remark`,
			r.Name, r.Scope, r.Pattern, r.MatchField, r.Priority, r.Enabled, r.Payload, r.Remark)
		return err
	})
}

// RemoveRule removes a rule. What it has set stays.
func (s *Store) RemoveRule(ctx context.Context, name string) error {
	removed, err := s.db.Exec(ctx, `DELETE FROM map_rules WHERE name = ?`, name)
	if err == nil && removed == 0 {
		return fault.NotFound("rule_not_found", "There is no rule %q.", clip.Brief(name)).Hint("`netx map rule list` lists the rules.")
	}
	return err
}

// group is the index of a capture group, or -1.
func (p Pattern) group(name string) int {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i <= p.re.NumSubexp() {
		return i
	}
	return p.re.SubexpIndex(name)
}

// Hit is what the rules of one scope say of a node.
type Hit struct {
	Rule       *Rule // the winner, or nil
	Count      int   // more than one is a conflict
	Level      Level
	RegionName string // of a folder that the winner names by a group
}

// Ruling is what the rules say of a node.
type Ruling struct {
	Node          *Node
	Level, Region Hit
}

// Rulings tries the enabled rules on every node.
func (s *Store) Rulings(ctx context.Context) ([]Ruling, error) {
	g, err := s.Graph(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := s.Rules(ctx)
	if err != nil {
		return nil, err
	}
	rulings := make([]Ruling, len(g.Nodes))
	for i, n := range g.Nodes {
		rulings[i].Node = n
	}
	for i := range rules {
		rule := &rules[i]
		pattern, err := ParsePattern(rule.Pattern, rule.MatchField)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for j := 0; rule.Enabled && j < len(rulings); j++ {
			rulings[j].try(rule, pattern)
		}
	}
	return rulings, nil
}

func (r *Ruling) try(rule *Rule, pattern Pattern) {
	subject, payload := pattern.subject(r.Node), rule.Payload.V
	if !pattern.re.MatchString(subject) {
		return
	}
	hit, to := Hit{Rule: rule, Count: 1, Level: NoLevel}, &r.Region
	if payload.Level != nil {
		hit.Level, to = Level(*payload.Level*10+0.5), &r.Level
	} else if payload.Group != "" {
		if hit.RegionName = strings.TrimSpace(pattern.re.FindStringSubmatch(subject)[pattern.group(payload.Group)]); hit.RegionName == "" {
			return
		}
	}
	if to.Count++; to.Count == 1 {
		*to = hit
	}
}

// Applying says which tags the rules may replace.
type Applying struct {
	OverwriteManual, FillEmptyOnly, DryRun bool
	Lang                                   i18n.Lang
}

// Applied is what the rules changed.
type Applied struct {
	Levels        int `json:"level_updated"`
	Regions       int `json:"region_updated"`
	SkippedManual int `json:"skipped_manual"`
	Nodes         int `json:"total_nodes"`
}

// ApplyRules writes what the rules say, and creates the folders that they name.
func (s *Store) ApplyRules(ctx context.Context, how Applying) (Applied, error) {
	rulings, err := s.Rulings(ctx)
	if err != nil {
		return Applied{}, err
	}
	done := Applied{Nodes: len(rulings)}
	err = s.change(ctx, func(w *writer) error {
		t, err := readTree(ctx, w.tx)
		if err != nil {
			return err
		}
		named := map[string]*Folder{}
		t[RootID].Walk(func(f *Folder) { named[nameKey(f.Name)] = cmp.Or(named[nameKey(f.Name)], f) })
		for _, r := range rulings {
			if w.node(r.Node.ID) == nil {
				continue
			}
			n, skipped := *w.node(r.Node.ID), false
			may := func(hit Hit, source Origin, empty bool) bool {
				manual := hit.Rule != nil && source == ByHand && !how.OverwriteManual
				skipped = skipped || manual
				return hit.Rule != nil && !manual && (empty || !how.FillEmptyOnly)
			}
			if may(r.Level, n.LevelSource, n.Level == NoLevel) {
				if n.Level != r.Level.Level {
					done.Levels++
				}
				n.Level, n.LevelSource = r.Level.Level, ByRule
			}
			if may(r.Region, n.RegionSource, n.RegionID == "") {
				f, err := w.ruledFolder(ctx, t, named, r.Region, how.Lang)
				if err != nil {
					return err
				}
				if n.RegionID != f.ID {
					done.Regions++
				}
				n.RegionID, n.RegionSource = f.ID, ByRule
			}
			if w.setNode(n); skipped {
				done.SkippedManual++
			}
		}
		if how.DryRun {
			return errUnchanged
		}
		return nil
	})
	return done, err
}

func (w *writer) ruledFolder(ctx context.Context, t Tree, named map[string]*Folder, hit Hit, lang i18n.Lang) (f *Folder, err error) {
	if hit.RegionName == "" {
		if f = t[hit.Rule.Payload.V.FolderID]; f == nil {
			err = fault.Conflict("folder_not_found", "The folder of the rule %s has been removed.", hit.Rule.Name).Hint("`netx map rule list` lists the rules.")
		}
		return f, err
	}
	key := nameKey(hit.RegionName)
	if named[key] == nil {
		named[key], err = w.folder(ctx, t, NewFolder{Name: hit.RegionName, Lang: lang})
	}
	return named[key], err
}
