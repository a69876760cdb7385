package console

import (
	"slices"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/state"
	"netx/tools/insight"
	"netx/tools/ops"
	"netx/tools/topology"
	"netx/tools/workspace"
)

func overviewPages() []*page {
	return []*page{{path: "/{$}", title: i18n.M("Overview"), section: networkSection, template: "overview", load: loadOverview}}
}

type overview struct {
	Now        db.Time
	Alarms     part[ops.AlarmOverview]
	Causes     part[insight.Causes]
	Collection part[insight.CollectionHealth]
	Maps       part[[]topology.MapRow]
	Drawing    part[topology.Drawing] // of the first map that can be read at this size
	Published  part[workspace.Publications]
}

const (
	// mostAtAGlance is the most devices on the overview's map.
	mostAtAGlance = 300
	// oldAfter is the age at which collected state no longer passes for the present.
	oldAfter = 24 * time.Hour
)

func loadOverview(r *request) (any, error) {
	o := overview{
		Now:        db.Now(),
		Alarms:     try[ops.AlarmOverview](r, "getAlarmOverview", nil),
		Collection: try[insight.CollectionHealth](r, "getCollectionHealth", nil),
		Maps:       try[[]topology.MapRow](r, "listMaps", nil),
		Published:  try[workspace.Publications](r, "list_publications", fields{"limit": "4"}),
	}
	o.Causes = tryCauses(r, o.Alarms.Value.Total)
	if i := slices.IndexFunc(o.Maps.Value, func(m topology.MapRow) bool { return m.Devices > 0 && m.Devices <= mostAtAGlance }); i >= 0 {
		o.Drawing = try[topology.Drawing](r, "getMapDrawing", fields{"view_id": o.Maps.Value[i].ViewID})
	}
	return o, nil
}

// tryCauses doesn't hold a page up while a storm of so many alarms is explained.
func tryCauses(r *request, alarms int) part[insight.Causes] {
	const storm = 5000
	if alarms > storm && !r.refreshing() {
		return part[insight.Causes]{Later: true}
	}
	return try[insight.Causes](r, "findRootCauses", insight.CausesInput{Limit: 5})
}

// Sure is whether a lack of alarms means anything.
func (o overview) Sure() bool { return o.Alarms.Known && o.Alarms.Value.Warning == "" }

// Old is whether some device was last collected long ago.
func (o overview) Old() bool {
	return o.Collection.Value.Oldest != 0 && o.Now.Sub(o.Collection.Value.Oldest) > oldAfter
}

// Gaps is whether the collected state falls short of all devices and the present.
func (o overview) Gaps() bool {
	c := o.Collection
	return !c.Known || c.Value.Stale+c.Value.Unknown+len(c.Value.Failing) > 0 || o.Old()
}

// Severities counts the alarms, gravest first. The two least are listed only if there are any.
func (o overview) Severities() (counts []alarm.Bucket) {
	for s := alarm.Critical; s >= alarm.Unknown; s-- {
		found := o.Alarms.Value.BySeverity
		if i := slices.IndexFunc(found, func(b alarm.Bucket) bool { return b.Key == s.String() }); i >= 0 {
			counts = append(counts, found[i])
		} else if s >= alarm.Warning {
			counts = append(counts, alarm.Bucket{Key: s.String()})
		}
	}
	return counts
}

// headline is the state of the network in a line.
type headline struct {
	Tone string
	Text i18n.Msg
}

// Headline is green only if nothing is wrong and nothing is unknown.
func (o overview) Headline() headline {
	switch a := o.Alarms.Value; {
	case len(a.Gravest) > 0:
		return headline{a.Gravest[0].Severity.String(), i18n.M("Current alarms: %s. Devices with alarms: %s.", numbers.Sprint(a.Total), numbers.Sprint(a.Hosts))}
	case len(o.Causes.Value.Incidents) > 0: // such as a link that collection found down
		return headline{"major", i18n.Msg{Literal: o.Causes.Value.Incidents[0].Summary}}
	case !o.Sure():
		return headline{"unknown", i18n.M("The state of the network is unknown.")}
	case o.Causes.Problem.Error != "":
		return headline{"unknown", i18n.M("No current alarms, but netx can't tell whether a link is down.")}
	case o.Gaps():
		return headline{"unknown", i18n.M("No current alarms, but the state of some devices is unknown.")}
	}
	return headline{"ok", i18n.M("No current alarms, and every feed is live.")}
}

// setUp is which first steps have been taken.
type setUp struct{ Devices, Collected, Feed, Map bool }

// SetUp is nil once the installation has an alarm feed or a map, and for a user who can't tell.
func (o overview) SetUp() *setUp {
	c := o.Collection.Value
	s := setUp{Devices: c.Devices > 0, Collected: c.Oldest != 0, Map: len(o.Maps.Value) > 0,
		Feed: slices.ContainsFunc(o.Alarms.Value.Feeds, func(f ops.FeedHealth) bool { return f.Name != state.Feed && f.Name != alarm.FileFeed })}
	if !o.Alarms.Known || !o.Collection.Known || s.Feed || s.Map {
		return nil
	}
	return &s
}
