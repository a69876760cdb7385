package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"netx/tools/topology"
)

// TopologyCommands are commands.
type TopologyCommands struct {
	Map struct {
		List   listMaps  `cmd:"" help:"List the maps."`
		Draw   drawMap   `cmd:"" help:"Create a map and lay it out, or add new devices to one without moving the old."`
		Export exportMap `cmd:"" help:"Save a map as SVG, PNG or a draw.io file."`
		Remove removeMap `cmd:"" help:"Remove a map and the maps below it. Devices and links stay."`
		Prune  pruneMap  `cmd:"" help:"Forget missing links."`
		Rule   struct {
			Set    setMapRule    `cmd:"" aliases:"add" help:"Add a rule, or replace the one of that name."`
			List   listMapRules  `cmd:"" help:"List the rules, in the order in which they are tried."`
			Apply  applyMapRules `cmd:"" help:"Write what the rules say."`
			Remove removeMapRule `cmd:"" help:"Remove a rule. What it has set stays."`
		} `cmd:"" help:"Give devices a level or a region by their names or addresses."`
	} `cmd:"" help:"Draw and export maps of the network."`
}

// TopologyImports are commands of `netx import`.
type TopologyImports struct {
	Links importLinks `cmd:"" help:"Add links, and the devices that they name, from a CSV, XLSX or GraphML file."`
}

type importLinks struct {
	FileArgument `embed:""`
	Replace      bool `help:"Withdraw the links of earlier files that this one lacks."`
}

func (c *importLinks) Run(e *Env) error {
	file, err := c.Read()
	if err != nil {
		return err
	}
	return e.Do("importLinks", topology.ImportLinks{File: file, Replace: c.Replace})
}

type listMaps struct{}

func (*listMaps) Run(e *Env) error {
	return e.Do("listMaps", struct{}{}, "path", "devices", "view_id", "folder_id")
}

type drawMap struct {
	Name    string `arg:"" help:"The map's name."`
	Parent  string `placeholder:"MAP" help:"The map that it lies below."`
	Keyword string `help:"Only devices with this text in their name or address."`
	Role    string `help:"Only devices of this role."`
	Region  string `help:"Only devices tagged with this region."`
	Anew    bool   `help:"Lay all of it out again. Locked devices stay."`
}

func (c *drawMap) Run(e *Env) error {
	return e.Do("drawMap", topology.DrawMap{Named: topology.Named{Name: c.Name}, Parent: c.Parent, Keyword: c.Keyword, Role: c.Role, Region: c.Region, Anew: c.Anew})
}

type exportMap struct {
	Name   string `arg:"" help:"The map's name, or its view's id."`
	Output string `short:"o" required:"" placeholder:"FILE" help:"A .svg, .png or .drawio file, or - for standard output."`
	Format string `help:"svg, png or drawio, if the file's name doesn't say."`
}

func (c *exportMap) Run(e *Env) error {
	result, err := e.Call("exportMap", topology.ExportMap{View: c.Name, Format: cmp.Or(c.Format, strings.TrimPrefix(filepath.Ext(c.Output), "."))})
	if err != nil {
		return err
	}
	content := result.Value.(topology.Exported).Content
	if c.Output == "-" {
		_, err = e.Out.Write(content)
		return err
	}
	return os.WriteFile(c.Output, content, 0o666)
}

type removeMap struct {
	Name string `arg:"" help:"The map's name, or its folder's id."`
}

func (c *removeMap) Run(e *Env) error { return e.Do("removeMap", topology.Named(*c)) }

type pruneMap struct {
	Days int `required:"" help:"Those missing for at least this many days; 0 for all."`
}

func (c *pruneMap) Run(e *Env) error { return e.Do("pruneLinks", topology.PruneLinks(*c)) }

type setMapRule struct {
	Name            string `arg:"" help:"The rule's name."`
	Pattern         string `required:"" help:"A regular expression. It is unanchored and ignores case."`
	Field           string `default:"name" enum:"name,ip,name_ip" help:"What it is tried on: name, ip or name_ip."`
	Level           string `xor:"gives" help:"Give this level, from 0 to 99.9."`
	Role            string `xor:"gives" help:"Give this role's level: external, core, aggregation, access or edge."`
	Region          string `xor:"gives" placeholder:"MAP" help:"Give this region."`
	RegionFromGroup string `xor:"gives" placeholder:"GROUP" help:"Give the region that this capture group names, and create it if need be."`
	Priority        int    `default:"100" help:"Of several rules that match, the lowest number wins."`
	Disabled        bool   `help:"Keep the rule, and don't apply it."`
	Remark          string `help:"Free text."`
}

func (c *setMapRule) Run(e *Env) error {
	return e.Do("setMapRule", topology.SetRule{Named: topology.Named{Name: c.Name}, Pattern: c.Pattern, Field: c.Field, Priority: c.Priority,
		Disabled: c.Disabled, Level: c.Level, Role: c.Role, Region: c.Region, Group: c.RegionFromGroup, Remark: c.Remark})
}

type listMapRules struct{}

func (*listMapRules) Run(e *Env) error {
	return e.Do("listMapRules", struct{}{}, "name", "priority", "enabled", "match_field", "pattern", "payload", "remark")
}

type applyMapRules struct {
	DryRun          bool `json:"dry_run" help:"Count what would change, and write nothing."`
	OverwriteManual bool `json:"overwrite_manual" help:"Also replace what was set by hand."`
	FillEmptyOnly   bool `json:"fill_empty_only" help:"Touch only devices that have no level or no region."`
}

func (c *applyMapRules) Run(e *Env) error {
	return e.Do("classifyTopologyFabricNodes", struct {
		Action string `json:"action"`
		*applyMapRules
	}{"apply_rules", c})
}

type removeMapRule struct {
	Name string `arg:"" help:"The rule's name."`
}

func (c *removeMapRule) Run(e *Env) error { return e.Do("removeMapRule", topology.Named(*c)) }
