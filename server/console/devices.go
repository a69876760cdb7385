package console

import (
	"cmp"
	"strings"

	"netx/i18n"
	"netx/internal/inventory"
	"netx/internal/platform/vendors"
	"netx/rbac"
	"netx/tools"
	"netx/tools/admin"
	"netx/tools/insight"
	"netx/tools/ops"
)

func devicePages() []*page {
	title := i18n.M("Devices")
	tab := func(name string, load func(*request, ops.ManagedNEDetail) (any, error)) *page {
		p := &page{path: "/devices/{device}/" + name, title: title, template: "device-" + name, load: onDevice(name, load),
			actions: map[string]action{"test": testDevices, "collect": collectDevices, "run": runCommand}}
		if name == "summary" {
			p.path = "/devices/{device}"
		}
		return p
	}
	return []*page{
		{path: "/devices", title: title, template: "devices", section: networkSection, scope: rbac.DevicesRead, load: loadDevices, actions: map[string]action{
			"test": testDevices, "collect": collectDevices,
			"add": func(r *request) (any, error) {
				return run[inventory.Changes](r, "addDevice", r.fields("name", "host", "port", "platform", "username", "password"))
			},
			"import": func(r *request) (any, error) {
				file, err := r.upload("file")
				if err != nil {
					return nil, err
				}
				return run[inventory.Imported](r, "importDevices", file)
			},
		}},
		tab("summary", loadSummary), tab("state", loadState), tab("config", loadConfig), tab("command", loadOutput),
	}
}

type deviceList struct {
	List      tools.Page[ops.ManagedNE]
	Alarms    part[ops.Tallies]
	Platforms []string
	Targets   string // a selector for no more than the filters choose
}

func loadDevices(r *request) (_ any, err error) {
	d := deviceList{Platforms: vendors.IDs()}
	d.List, err = run[tools.Page[ops.ManagedNE]](r, "listManagedNe", r.fields("keyword", "selector", "connect_status", "page").with("page_size", "50"))
	var ids, names []string
	for _, ne := range d.List.Items {
		ids, names = append(ids, ne.ID), append(names, ne.Name)
	}
	if d.Targets = cmp.Or(r.FormValue("selector"), "*"); r.FormValue("keyword")+r.FormValue("connect_status") != "" {
		d.Targets = strings.Join(names, ",")
	}
	if ids != nil {
		d.Alarms = try[ops.Tallies](r, "tallyAlarms", ops.TallyQuery{DeviceIDs: ids})
	}
	return d, err
}

// testDevices and collectDevices show their results even if some devices failed, since those say why.
func testDevices(r *request) (any, error) {
	checks, err := run[admin.List[admin.DeviceCheck]](r, "testDevices", admin.Selection{Selector: r.PostFormValue("targets")})
	if len(checks.Items) == 0 {
		return nil, err
	}
	var tested struct {
		Total  int
		Failed []admin.DeviceCheck
	}
	for _, c := range checks.Items {
		if tested.Total++; !c.OK {
			tested.Failed = append(tested.Failed, c)
		}
	}
	return tested, nil
}

func collectDevices(r *request) (any, error) {
	collected, err := run[insight.Refreshed](r, insight.RefreshTool, r.fields("tables").with("selector", r.PostFormValue("targets"), "wait_sec", "20"))
	if collected.Devices == 0 {
		return nil, err
	}
	return collected, nil
}
