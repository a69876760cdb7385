package console

import (
	"encoding/json"
	"slices"

	"netx/i18n"
	"netx/internal/render"
	fabric "netx/internal/topology"
	"netx/rbac"
	"netx/tools/insight"
	"netx/tools/ops"
	"netx/tools/topology"
)

func mapPages() []*page {
	title := i18n.M("Maps")
	return []*page{
		{path: "/maps", title: title, template: "maps", section: networkSection, scope: rbac.DevicesRead,
			load: func(r *request) (any, error) { return run[[]topology.MapRow](r, "listMaps", nil) },
			actions: map[string]action{
				"draw": func(r *request) (any, error) {
					drawn, err := run[topology.Edited](r, "drawMap", r.fields("name", "keyword", "role"))
					return redirect("/maps/" + drawn.ViewID), err
				},
				"remove": func(r *request) (any, error) {
					_, err := run[any](r, "removeMap", topology.Named{Name: r.PostFormValue("folder")})
					return i18n.M("The map is removed. Its devices and links stay."), err
				},
				"import": func(r *request) (any, error) {
					file, err := r.upload("file")
					if err != nil {
						return nil, err
					}
					return run[fabric.Imported](r, "importLinks", topology.ImportLinks{File: file})
				},
			}},
		{path: "/maps/{view}", title: title, template: "map", load: loadMap, actions: map[string]action{"move": moveNode, "layout": layOut}},
		{path: "/maps/{view}/about", title: title, template: "map-about", load: loadAbout},
	}
}

// Icons is the shapes of a map's devices.
func (*view) Icons() []render.Icon { return render.Icons() }

type mapPage struct {
	Drawing topology.Drawing
	Alarms  part[ops.AlarmOverview]
	Causes  part[insight.Causes]
}

func loadMap(r *request) (any, error) {
	drawing, err := run[topology.Drawing](r, "getMapDrawing", fields{"view_id": r.PathValue("view")})
	if err != nil {
		return nil, err
	}
	if format := r.FormValue("export"); format != "" {
		file, err := run[topology.Exported](r, "exportMap", topology.ExportMap{View: drawing.ViewID, Format: format})
		return download{drawing.Name + "." + format, file.ContentType, file.Content}, err
	}
	r.title = i18n.Msg{Literal: drawing.Name}
	alarms := try[ops.AlarmOverview](r, "getAlarmOverview", nil)
	return mapPage{drawing, alarms, tryCauses(r, alarms.Value.Total)}, nil
}

func moveNode(r *request) (any, error) {
	positions, err := json.Marshal([]fields{r.fields("fabric_node_id", "x", "y")})
	if err != nil {
		return nil, err
	}
	edited, err := run[topology.Edited](r, "updateTopologyViewPositions", fields{"view_id": r.PathValue("view"), "positions": string(positions)})
	return fragment{edited}, err
}

func layOut(r *request) (any, error) {
	_, err := run[any](r, "layoutTopologyView", fields{"view_id": r.PathValue("view"), "mode": "apply", "params": `{"sync": true}`})
	return i18n.M("The map is laid out."), err
}

// about is what the map's script shows beside a chosen device or link.
type about struct {
	Alarms part[alarmList]
	Impact part[insight.Impact]
}

// mostMarked is the most devices that the map marks as cut off.
const mostMarked = 5000

func loadAbout(r *request) (any, error) {
	var a about
	taken := insight.ImpactInput{Limit: mostMarked}
	if node := r.FormValue("node"); node != "" {
		taken.Devices = []string{node}
		a.Alarms = try[alarmList](r, "queryNmsAlarms", fields{"ne_id": r.FormValue("ne_id"), "order_by": "perceived_severity", "page_size": "4"})
	} else {
		taken.Links = []insight.Link{insight.Link(r.FormValue("a") + " -- " + r.FormValue("b"))}
	}
	a.Impact = try[insight.Impact](r, "assessImpact", taken)
	// The panel counts the sessions and lists none, so a note on how many are listed would mislead.
	impact := &a.Impact.Value
	listed := i18n.M("Only %d of %d sessions and services are listed. queryNetworkState has the rest.", len(impact.Sessions)+len(impact.Services), impact.RiderCount())
	impact.Unknown = slices.DeleteFunc(slices.Clone(impact.Unknown), func(note string) bool { return note == r.call.T(listed) })
	return a, nil
}
