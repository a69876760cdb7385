package topology

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
	fabric "netx/internal/topology"
	"netx/tools"
)

// levelArgument is a number, or null for no level.
type levelArgument struct{ level *fabric.Level }

func (*levelArgument) Schema(i18n.Lang) *jsonschema.Schema { return &jsonschema.Schema{} }

func (a *levelArgument) Bind(value gjson.Result, _ string) (err error) {
	if a.level = new(fabric.NoLevel); value.Type != gjson.Null {
		*a.level, err = fabric.ParseLevel(value.String())
	}
	return err
}

type classifyInput struct {
	Action      string        `json:"action" required:"true" enum:"match,tag,patch,unmatched,preview_rules,apply_rules,list_rules"`
	Pattern     string        `json:"pattern" doc:"A regular expression. It is unanchored and ignores case."`
	Q           string        `json:"q" doc:"Another name for pattern."`
	Field       string        `json:"match_field" default:"name" enum:"name,ip,name_ip"`
	SampleLimit int           `json:"sample_limit" default:"20" min:"1" max:"200"`
	Nodes       []string      `json:"fabric_node_ids" list:"true" doc:"Devices, by name, address or id."`
	Node        string        `json:"fabric_node_id" doc:"A device's name, address or id."`
	NodeAlias   string        `json:"node_id" doc:"A device's name, address or id."`
	Level       levelArgument `json:"level" doc:"0 to 99.9: 0 external, 1 core, 2 aggregation, 3 access, 4 edge. null clears it."`
	Role        string        `json:"role" doc:"external, core, aggregation, access, edge or unknown."`
	Region      string        `json:"region_folder_id" doc:"The folder to tag them with."`
	ClearRegion bool          `json:"clear_region" default:"false"`
	Kind        string        `json:"kind" default:"any" enum:"any,level,role,region" doc:"For unmatched: what the devices lack."`
	SkipManual  bool          `json:"skip_manual" default:"true" doc:"Rules leave tags that were set by hand."`
	Overwrite   bool          `json:"overwrite_manual" default:"false"`
	FillEmpty   bool          `json:"fill_empty_only" default:"false"`
	dryRunInput
	pageInput
}

type classified struct {
	ID       fabric.ID    `json:"id"`
	Name     string       `json:"name"`
	IP       string       `json:"ip"`
	Level    fabric.Level `json:"level"`
	RegionID string       `json:"region_folder_id,omitempty"`
}

func (in classifyInput) samples(nodes []*fabric.Node) []classified {
	return each(clip.First(nodes, in.SampleLimit), func(n *fabric.Node) classified { return classified{n.ID, n.Name, n.IP, n.Level, n.RegionID} })
}

func (g Group) classify() *tools.Tool {
	return define(writing("classifyTopologyFabricNodes", i18n.M("Give devices a level and a region. match tries a pattern, tag sets its matches or some ids, patch sets one device, and unmatched lists what is left. The stored rules are listed, previewed and applied here, and edited with `netx map rule`.")),
		func(ctx context.Context, call *tools.Call, in classifyInput) (any, error) {
			graph, err := g.Store.Graph(ctx)
			if err != nil {
				return nil, err
			}
			switch in.Pattern = cmp.Or(in.Pattern, in.Q); in.Action {
			case "match":
				return match(graph, in)
			case "tag", "patch":
				return g.tag(ctx, graph, in)
			case "unmatched":
				page, err := g.pageOf(ctx, call, slices.DeleteFunc(slices.Clone(graph.Nodes), func(n *fabric.Node) bool {
					return (n.Level != fabric.NoLevel || in.Kind == "region") && (n.RegionID != "" || in.Kind == "level" || in.Kind == "role")
				}), in.pageInput)
				return nodePage{Action: in.Action, Page: page}, err
			case "list_rules":
				rules, err := g.Store.Rules(ctx)
				return struct {
					Action string `json:"action"`
					tools.Page[rule]
				}{in.Action, tools.NewPage(call, each(tools.Cut(rules, in.Page, in.size()), ruleOf), len(rules), in.Page, in.size())}, err
			case "preview_rules":
				rulings, err := g.Store.Rulings(ctx)
				return preview(rulings, in), err
			}
			done, err := g.Store.ApplyRules(ctx, fabric.Applying{OverwriteManual: in.Overwrite || !in.SkipManual, FillEmptyOnly: in.FillEmpty, DryRun: in.DryRun, Lang: call.Lang})
			return struct {
				Action string `json:"action"`
				DryRun bool   `json:"dry_run"`
				fabric.Applied
				Roles int `json:"role_updated"`
			}{in.Action, in.DryRun, done, done.Levels}, err
		}).KeepNull("level")
}

func match(graph *fabric.Graph, in classifyInput) (any, error) {
	const mostIDs = 200
	pattern, err := fabric.ParsePattern(in.Pattern, in.Field)
	if err != nil {
		return nil, err
	}
	nodes := pattern.Of(graph.Nodes)
	return struct {
		Action    string       `json:"action"`
		Pattern   string       `json:"pattern"`
		Field     string       `json:"match_field"`
		Total     int          `json:"total_matched"`
		Samples   []classified `json:"samples"`
		IDs       []fabric.ID  `json:"fabric_node_ids"`
		Truncated bool         `json:"fabric_node_ids_truncated"`
	}{in.Action, in.Pattern, in.Field, len(nodes), in.samples(nodes), fabric.IDs(clip.First(nodes, mostIDs)), len(nodes) > mostIDs}, nil
}

func (in classifyInput) chosen(graph *fabric.Graph) ([]*fabric.Node, error) {
	one := cmp.Or(in.Node, in.NodeAlias)
	switch {
	case in.Action == "patch" && one == "":
		return nil, fault.Invalid("fabric_node_id_required", "No devices are chosen.").Hint("Give %s or %s.", "fabric_node_id", "node_id")
	case in.Action == "patch", in.Pattern == "" && len(in.Nodes) == 0 && one != "":
		return graph.FindAll([]string{one})
	case in.Pattern == "" && len(in.Nodes) == 0:
		return nil, fault.Invalid("ids_or_pattern_required", "No devices are chosen.").Hint("Give %s or %s.", "pattern", "fabric_node_ids")
	case in.Pattern == "":
		return graph.FindAll(in.Nodes)
	}
	pattern, err := fabric.ParsePattern(in.Pattern, in.Field)
	if err != nil {
		return nil, err
	}
	return pattern.Of(graph.Nodes), nil
}

func (g Group) tag(ctx context.Context, graph *fabric.Graph, in classifyInput) (any, error) {
	nodes, errNodes := in.chosen(graph)
	region, errRegion := g.Store.Region(ctx, in.Region)
	if err := cmp.Or(errNodes, errRegion); err != nil {
		return nil, err
	}
	tags, shown := fabric.Tags{Level: in.Level.level}, fabric.NoLevel
	if tags.Level == nil && in.Role != "" {
		level, err := fabric.ParseRole(in.Role)
		if err != nil {
			return nil, err
		}
		tags.Level = &level
	}
	if tags.Level != nil {
		shown = *tags.Level
	}
	if in.ClearRegion {
		region = ""
	}
	if in.ClearRegion || region != "" {
		tags.RegionID = &region
	}
	tagged, updated, err := g.Store.Tag(ctx, nodes, tags, in.DryRun)
	if in.Action == "patch" && len(tagged) > 0 {
		return struct {
			Action string `json:"action"`
			DryRun bool   `json:"dry_run"`
			node
		}{in.Action, in.DryRun, nodeOf(tagged[0])}, err
	}
	return struct {
		Action   string       `json:"action"`
		DryRun   bool         `json:"dry_run"`
		Matched  int          `json:"matched"`
		Updated  int          `json:"updated"`
		Level    fabric.Level `json:"level"`
		Role     string       `json:"role"`
		RegionID string       `json:"region_folder_id"`
		Samples  []classified `json:"samples"`
	}{in.Action, in.DryRun, len(nodes), updated, shown, shown.Role(), region, in.samples(tagged)}, err
}

type rule struct {
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Scope    string         `json:"scope"`
	Pattern  string         `json:"pattern"`
	Field    string         `json:"match_field"`
	Priority int            `json:"priority"`
	Enabled  bool           `json:"enabled"`
	Payload  fabric.Payload `json:"payload"`
	Remark   string         `json:"remark"`
}

func ruleOf(r fabric.Rule) rule {
	return rule{r.Name, r.Name, r.Scope, r.Pattern, r.MatchField, r.Priority, r.Enabled, r.Payload.V, r.Remark}
}

type ruled struct {
	ID     fabric.ID     `json:"id"`
	Name   string        `json:"name"`
	Rule   string        `json:"rule"`
	Level  *fabric.Level `json:"level,omitempty"`
	Region string        `json:"region,omitempty"`
}

type rulesPreview struct {
	Action          string       `json:"action"`
	Total           int          `json:"total_nodes"`
	LevelMatched    int          `json:"level_matched"`
	LevelUnmatched  int          `json:"level_unmatched"`
	LevelConflicts  int          `json:"level_conflicts"`
	RoleMatched     int          `json:"role_matched"`
	RoleUnmatched   int          `json:"role_unmatched"`
	RoleConflicts   int          `json:"role_conflicts"`
	RegionMatched   int          `json:"region_matched"`
	RegionUnmatched int          `json:"region_unmatched"`
	RegionConflicts int          `json:"region_conflicts"`
	LevelSamples    []ruled      `json:"level_samples"`
	RegionSamples   []ruled      `json:"region_samples"`
	Unmatched       []classified `json:"unmatched_samples"`
}

func preview(rulings []fabric.Ruling, in classifyInput) rulesPreview {
	p := rulesPreview{Action: in.Action, Total: len(rulings)}
	var levels, regions []ruled
	var unmatched []*fabric.Node
	for _, r := range rulings {
		if hit := r.Level; hit.Rule != nil {
			levels = append(levels, ruled{ID: r.Node.ID, Name: r.Node.Name, Rule: hit.Rule.Name, Level: &hit.Level})
			p.LevelConflicts += min(hit.Count-1, 1)
		}
		if hit := r.Region; hit.Rule != nil {
			regions = append(regions, ruled{ID: r.Node.ID, Name: r.Node.Name, Rule: hit.Rule.Name, Region: cmp.Or(hit.RegionName, hit.Rule.Payload.V.FolderID)})
			p.RegionConflicts += min(hit.Count-1, 1)
		}
		if r.Level.Rule == nil || r.Region.Rule == nil {
			unmatched = append(unmatched, r.Node)
		}
	}
	p.LevelMatched, p.LevelUnmatched, p.RegionMatched, p.RegionUnmatched = len(levels), p.Total-len(levels), len(regions), p.Total-len(regions)
	p.RoleMatched, p.RoleUnmatched, p.RoleConflicts = p.LevelMatched, p.LevelUnmatched, p.LevelConflicts
	p.LevelSamples, p.RegionSamples, p.Unmatched = clip.First(levels, in.SampleLimit), clip.First(regions, in.SampleLimit), in.samples(unmatched)
	return p
}
