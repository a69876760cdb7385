package insight_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"netx/internal/alarm"
	"netx/internal/app"
	"netx/internal/db"
	"netx/internal/insight"
	"netx/internal/netxtest"
	"netx/rbac"
)

const square = "a_device,a_port,b_device,b_port\nr1,Gi0/1,r2,Gi0/1\nr2,Gi0/2,r3,Gi0/2\nr3,Gi0/3,r4,Gi0/3\nr4,Gi0/4,r1,Gi0/4\n"

func raise(t *testing.T, a *app.App, reports ...alarm.Report) {
	t.Helper()
	for i := range reports {
		reports[i].Action = alarm.Raise
	}
	_, err := a.Alarms.Take(t.Context(), "test", reports)
	must(t, err)
}

func TestAGraveIncidentOutranksANewerSlightOne(t *testing.T) {
	t.Parallel()
	for _, age := range []time.Duration{0, 3 * time.Hour, 72 * time.Hour} {
		a, service := open(t, iosDevices("r1", "r2", "r3", "r4"), square)
		raise(t, a, alarm.Report{Host: "r3", Kind: alarm.Link, Port: "Gi0/3", Severity: alarm.Critical, At: db.Now().Add(-age - time.Second)},
			alarm.Report{Host: "r1", Kind: alarm.Link, Port: "Gi0/1", Severity: alarm.Warning, At: db.Now()})
		causes, err := service.RootCauses(t.Context(), admin, insight.CauseQuery{Limit: 5})
		must(t, err)
		netxtest.WantEqual(t, fmt.Sprint("first, after ", age), causes.Incidents[0].Severity, alarm.Critical)
	}
}

func TestNoDataIsNoGoodNews(t *testing.T) {
	t.Parallel()
	_, service := open(t, iosDevices("r1", "r2", "r3", "r4"), square)
	shift, err := service.ShiftReport(t.Context(), admin, insight.ShiftQuery{Since: db.Now().Add(-time.Hour), Limit: 5})
	must(t, err)
	netxtest.WantText(t, shift.Conclusion, "alarms may be missing")
	impact, err := service.Assess(t.Context(), admin, insight.ImpactQuery{Devices: []string{"r1"}, Limit: 5})
	must(t, err)
	netxtest.WantText(t, impact.Conclusion, "alarms may be missing")
	place, err := service.Locate(t.Context(), admin, insight.LocateQuery{Address: "10.9.9.9", Limit: 5})
	must(t, err)
	netxtest.WantText(t, place.Conclusion, "one of 4 devices")
}

func TestImpactDoesNotLeanOnWhatMayBeDown(t *testing.T) {
	t.Parallel()
	for _, doubt := range []alarm.Report{{Host: "r4", Kind: alarm.Unreachable}, {Host: "r3", Kind: alarm.BFD, Port: "Gi0/3"}} {
		a, service := open(t, iosDevices("r1", "r2", "r3", "r4"), square)
		raise(t, a, doubt)
		impact, err := service.Assess(t.Context(), admin, insight.ImpactQuery{Links: []string{"r2 -- r3"}, Limit: 5})
		must(t, err)
		netxtest.WantEqual(t, impact.Conclusion, impact.Verdict, insight.Undecided)
	}
}

func TestACutStopsServicesAndOldRoutes(t *testing.T) {
	t.Parallel()
	for _, cut := range []alarm.Report{{Host: "r2", Kind: alarm.Link, Port: "Gi0/1"},
		{Host: "r1", Kind: alarm.BGP, Peer: "10.0.1.2", Cause: "neighbor 10.0.1.2(r2) in vrf default Down Interface down"}} {
		a, service := open(t, iosDevices("r1", "r2"), "a_device,a_port,b_device,b_port\nr1,Gi0/1,r2,Gi0/1\n")
		ios{ports: []string{"GigabitEthernet0/1 10.0.1.1/30"}, routes: `
C        10.0.1.0/30 is directly connected, GigabitEthernet0/1
B        192.168.2.0/24 [20/0] via 10.0.1.2, 6w0d`}.ingest(t, a, "r1", time.Hour)
		ios{ports: []string{"GigabitEthernet0/1 10.0.1.2/30", "GigabitEthernet0/2 192.168.2.1/24"}}.ingest(t, a, "r2", time.Hour)
		impact, err := service.Assess(t.Context(), admin, insight.ImpactQuery{Devices: []string{"r2"}, Limit: 5})
		must(t, err)
		netxtest.WantEqual(t, impact.Conclusion, impact.Verdict, insight.StopsServices)
		for _, want := range []insight.Outcome{insight.Delivered, insight.DataEnds} {
			trace, err := service.TracePath(t.Context(), admin, insight.TraceQuery{From: "r1", To: "192.168.2.1"})
			must(t, err)
			netxtest.WantEqual(t, trace.Conclusion, trace.Outcome, want)
			netxtest.WantEqual(t, "with no feed yet, it admits doubt", strings.Contains(trace.Conclusion, "may have changed"), want == insight.Delivered)
			raise(t, a, cut)
		}
		impact, err = service.Assess(t.Context(), admin, insight.ImpactQuery{Limit: 5})
		must(t, err)
		netxtest.WantText(t, impact.Conclusion, "already down: r1:")
	}
}

func TestNoLossIsSaidOnlyIfTheAlarmsAreKnown(t *testing.T) {
	t.Parallel()
	a, service := open(t, "", "a_device,a_port,b_device,b_port\nr1,p1,r2,p1\nr1,p2,r2,p2\nr1,p3,r2,p3\n")
	want := func(v insight.Viewer, verdict insight.Verdict) {
		t.Helper()
		impact, err := service.Assess(t.Context(), v, insight.ImpactQuery{Links: []string{"r1:p1"}, Limit: 5})
		must(t, err)
		netxtest.WantEqual(t, impact.Conclusion, impact.Verdict, verdict)
	}
	want(admin, insight.Undecided)
	raise(t, a)
	want(admin, insight.NoLoss)
	want(insight.Viewer{Scopes: rbac.DevicesRead}, insight.Undecided)
}

func TestADeviceThatNeverReportedIsNotCalledWell(t *testing.T) {
	t.Parallel()
	a, service := open(t, iosDevices("r1", "r2", "r3", "r4"), square)
	raise(t, a, alarm.Report{Host: "r1", Kind: alarm.Fan})
	out, err := service.RootCauses(t.Context(), admin, insight.CauseQuery{Selector: "r3", Limit: 5})
	must(t, err)
	netxtest.WantText(t, out.Conclusion, "doesn't show that all is well")
	shift, err := service.ShiftReport(t.Context(), admin, insight.ShiftQuery{Selector: "r3", Since: db.Now().Add(-time.Hour), Limit: 5})
	must(t, err)
	netxtest.WantText(t, shift.Conclusion, "alarms may be missing")
}

func TestATimelineCountsOnlyWhatItRead(t *testing.T) {
	t.Parallel()
	a, service := open(t, iosDevices("r1"), "")
	conclusion := func(only insight.EntryType) string {
		out, err := service.Timeline(t.Context(), admin, insight.TimelineQuery{From: 1, To: db.Now(), Types: []insight.EntryType{only}, Limit: 5})
		must(t, err)
		return out.Conclusion
	}
	netxtest.WantText(t, conclusion(insight.EventLogged), "alarms may be missing")
	edit := alarm.Report{Host: "r1", Kind: alarm.Config, Cause: "Configured by lena"}
	_, err := a.Alarms.Take(t.Context(), "test", []alarm.Report{edit, edit, {Action: alarm.Raise, Host: "r1", Kind: alarm.Fan}})
	must(t, err)
	netxtest.WantEqual(t, "the changes", conclusion(insight.ConfigEdit), "Items: 1. Configuration changed on r1.")
}

func TestShorteningATextLeavesNoHalfOfAPassword(t *testing.T) {
	t.Parallel()
	a, service := open(t, iosDevices("r1"), "")
	raise(t, a, alarm.Report{Host: "r1", Kind: alarm.Fan, Severity: alarm.Major, Cause: strings.Repeat("x", 118) + " https://noc:hunter2-77@wiki.example/fans"})
	netxtest.WantText(t, causes(t, service, admin).Conclusion, "https://noc:", "!hunter2")
}
