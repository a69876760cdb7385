package insight_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"netx/i18n"
	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/identity"
	"netx/internal/insight"
	"netx/internal/linkfile"
	"netx/internal/netxtest"
	"netx/internal/state"
	"netx/rbac"
)

func causes(t *testing.T, service *insight.Service, v insight.Viewer) insight.Causes {
	t.Helper()
	out, err := service.RootCauses(t.Context(), v, insight.CauseQuery{Limit: 5})
	must(t, err)
	return out
}

func TestTheNextAnswerShowsEveryChange(t *testing.T) {
	t.Parallel()
	a, service := open(t, iosDevices("r1", "r2", "r3", "r4"), "")
	ctx, down := t.Context(), alarm.Report{Host: "r1", Kind: alarm.Link, Port: "Gi0/1", Severity: alarm.Major}
	want := func(text string) {
		t.Helper()
		netxtest.WantText(t, causes(t, service, admin).Conclusion, text)
	}
	take := func(r alarm.Report) {
		_, err := a.Alarms.Take(ctx, "test", []alarm.Report{r})
		must(t, err)
	}
	raise(t, a)
	want("No alarms")
	raise(t, a, down)
	want("its far end is unknown")

	file, err := linkfile.Read([]byte(square), "")
	must(t, err)
	_, err = a.Topology.Import(ctx, file, false)
	must(t, err)
	want("The link r1:")

	before, err := db.Revision(ctx, a.DB, alarm.FaultTopic)
	must(t, err)
	raise(t, a, down)
	take(alarm.Report{Host: "r1", Kind: alarm.Other, Cause: "chatter"})
	after, err := db.Revision(ctx, a.DB, alarm.FaultTopic)
	must(t, err)
	netxtest.WantEqual(t, "the revision after a repeat and an event", after, before)

	take(alarm.Report{Host: "r1", Kind: alarm.Config})
	want("The configuration of r1 was changed")
	_, err = a.Alarms.Acknowledge(ctx, alarm.Filter{}, nil, "lena", "")
	must(t, err)
	netxtest.WantEqual(t, "acknowledged", causes(t, service, admin).Incidents[0].Acknowledged, true)

	down.Action = alarm.Clear
	take(down)
	want("No alarms")
	must(t, a.Alarms.Pulse(ctx, "test", alarm.Pulse{Failure: i18n.Msg{Literal: "broken"}}))
	want("doesn't show that all is well")
}

func TestViewersShareAnAnalysisAndNothingOfTheirOwn(t *testing.T) {
	t.Parallel()
	a, service := open(t, iosDevices("r1", "r2", "r3", "r4"), square)
	now := db.Now()
	raise(t, a, alarm.Report{Host: "r1", Kind: alarm.Link, Port: "Gi0/1", At: now.Add(-time.Minute)}, alarm.Report{Host: "r3", Kind: alarm.Link, Port: "Gi0/3", At: now.Add(-2 * time.Minute)})
	netxtest.WantEqual(t, "before the collection", causes(t, service, admin).Incidents[0].Cause.Kind, insight.LinkDown)
	r1, _, err := a.Inventory.Get(t.Context(), "r1")
	must(t, err)
	for i, extra := range []string{"", " shutdown\n"} {
		log := "r1#show running-config\nhostname r1\ninterface GigabitEthernet0/1\n" + extra + "end\nr1#"
		_, err := a.State.Ingest(t.Context(), state.Saved{Device: r1, Log: []byte(log), At: now.Add(time.Duration(i-1) * 5 * time.Minute)})
		must(t, err)
	}
	a.Alarms.Expect(func(ctx context.Context, _ db.Time) ([]alarm.Window, error) {
		if caller, _ := identity.FromContext(ctx); caller.User != "planner" {
			return nil, nil
		}
		return []alarm.Window{{DeviceIDs: []string{r1.ID}, From: now.Add(-time.Hour)}}, nil
	})
	var callers sync.WaitGroup
	for range 5 {
		for _, c := range []struct {
			user   string
			viewer insight.Viewer
			want   string
		}{
			{"admin", admin, "config_change r1 false, link_down r3 false, The"},
			{"planner", admin, "link_down r3 false, config_change r1 true, The"},
			{"reader", insight.Viewer{Scopes: rbac.DevicesRead | rbac.AlarmsRead}, "link_down r1 false, link_down r3 false, The"},
			{"reader", insight.Viewer{Scopes: rbac.DevicesRead | rbac.AlarmsRead, Lang: i18n.Chinese}, "link_down r1 false, link_down r3 false, 链路"},
		} {
			callers.Go(func() {
				out, err := service.RootCauses(identity.NewContext(t.Context(), identity.Caller{User: c.user}), c.viewer, insight.CauseQuery{Limit: 5})
				var got string
				for _, in := range out.Incidents {
					got += fmt.Sprint(in.Cause.Kind, " ", in.Cause.Devices[0], " ", in.Expected, ", ")
				}
				if got += out.Conclusion; err != nil || !strings.HasPrefix(got, c.want) {
					t.Errorf("%s: got %s (%v), want %s", c.user, got, err, c.want)
				}
			})
		}
	}
	callers.Wait()
}

func TestTooManyAlarmsHideNeitherTheNewestNorTheGravest(t *testing.T) {
	t.Parallel()
	a, service := open(t, iosDevices("r1", "r2", "r3", "r4"), square)
	service.LimitAlarms(20)
	now := db.Now()
	// These two are stored first, and the newest has an identity that was met long ago.
	newest := alarm.Report{Action: alarm.Clear, Host: "r1", Kind: alarm.Link, Port: "Gi0/1", Severity: alarm.Minor, At: now.Add(-time.Hour)}
	_, err := a.Alarms.Take(t.Context(), "test", []alarm.Report{newest})
	must(t, err)
	raise(t, a, alarm.Report{Host: "r3", Kind: alarm.Link, Port: "Gi0/3", Severity: alarm.Critical, At: now.Add(-time.Hour)})
	for i := range 30 {
		raise(t, a, alarm.Report{Host: "r2", Kind: alarm.Fan, Object: fmt.Sprint(i), Severity: alarm.Minor, At: now.Add(-time.Minute)})
	}
	newest.At = now
	raise(t, a, newest)
	out := causes(t, service, admin)
	netxtest.WantEqual(t, "incidents", out.Total, 2)
	netxtest.WantText(t, out.Conclusion, "alarms may be missing")
	impact, err := service.Assess(t.Context(), admin, insight.ImpactQuery{Links: []string{"r1 -- r2"}, Limit: 5})
	must(t, err)
	netxtest.WantText(t, impact.Conclusion, "alarms may be missing")
}
