package console

import "netx/i18n"

func overviewPages() []*page {
	return []*page{{path: "/{$}", title: i18n.M("Overview"), section: networkSection, load: func(*request) (any, error) { return redirect("/apps"), nil }, template: "apps"}}
}
