package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"netx/internal/alarm"
	"netx/internal/db/dbtest"
	"netx/internal/feed/ume/umetest"
	"netx/internal/netxtest"
)

func umeID(n int) string { return fmt.Sprintf("11111111-2222-4333-8444-%012d", n) }

func umeAlarm(n int, cleared bool) string {
	return fmt.Sprintf(`{"zte-alarms:alarmkey":"%s#%d","zte-alarms:is-cleared":%t,"perceivedSeverity":"minor","objectName":"fan %d","native-probable-cause":"Fan failed",
		"time-created":"2026-03-01T10:00:00.000+08:00"}`, umeID(1), n, cleared, n)
}

func umeFrame(n int, cleared bool) string {
	return `{"n":{"alarm-notification":` + umeAlarm(n, cleared) + `}}`
}

func fans(numbers ...int) (alarms []string) {
	for _, n := range numbers {
		alarms = append(alarms, fmt.Sprint("pe1 fan fan ", n))
	}
	return alarms
}

func startUME(t *testing.T, url string) (*umetest.Server, *netxtest.Install) {
	state := umetest.State{Subscription: umeID(99), Alarms: []string{umeAlarm(1, false), umeAlarm(2, false), umeAlarm(3, false)},
		Nodes: []string{`{"nodeId":"s","name":"SBN=s1","nodeType":"TOPO_NODE_SBN","userLabel":"North"}`},
		Links: []string{fmt.Sprintf(`{"aEndTpRefList":["ME{%s},PTP={gei-0/1}"],"zEndTpRefList":["ME=%s,PTP={gei-0/2}"],"connection-status":"Connected"}`, umeID(1), umeID(2))}}
	for i := 1; i <= 3; i++ {
		state.NEs = append(state.NEs, fmt.Sprintf(`{"ne-id":%q,"host-name":"pe%d","ip-Address":"127.0.1.%d","vendor-name":"ZTE"}`, umeID(i), i, i))
		state.Nodes = append(state.Nodes, fmt.Sprintf(`{"nodeId":"n%d","name":"ME{%s}","nodeType":"TOPO_NODE_ME","parentNode":"s"}`, i, umeID(i)))
	}
	u, n := umetest.Start(t, state), netxtest.New(t, url)
	n.Env = append(n.Env, "NETX_UME_BASE_URL="+u.URL, "NETX_UME_USERNAME="+umetest.Username, "NETX_UME_PASSWORD="+umetest.Password, "NETX_UME_CA_FILE="+u.CAFile)
	return u, n
}

func (f *fed) umeIs(state alarm.FeedState, why string) {
	f.t.Helper()
	f.until("the UME to be "+string(state)+" "+why, func() bool {
		feed := f.feed("ume")
		return feed.State == state && strings.Contains(fmt.Sprint(feed.Why), why)
	})
}

func TestFeedUME(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		u, n := startUME(t, url)
		f := watchFed(t, n, url)
		f.want(fans(1, 2, 3)...)
		f.umeIs(alarm.Live, "")
		f.until("the link, and the subnet's nodes", func() bool {
			var links, placed int
			f.must(f.db.Get(t.Context(), &links, `SELECT COUNT(*) FROM fabric_edges WHERE a_port = 'gei-0/1' AND b_port = 'gei-0/2'`))
			f.must(f.db.Get(t.Context(), &placed, `SELECT COUNT(*) FROM map_placements`))
			return links == 1 && placed == 3
		})
		for _, frame := range []string{"not JSON", umeFrame(4, false), umeFrame(1, true)} {
			u.Push(frame)
		}
		f.want(fans(2, 3, 4)...)

		// The session and the subscription end. The list has lost 4 meanwhile, and is slow to lose 1.
		u.Change(func(s *umetest.State) { s.Token, s.Subscription = "", "" })
		u.Drop()
		f.want(fans(2, 3)...)
		f.until("a new subscription", func() bool { return u.State().Subscribes == 2 })
		f.umeIs(alarm.Live, "")

		// A second replica waits, and takes over the same subscription.
		logins := u.State().Logins
		second := watchFed(t, n, url)
		wantEqual(t, "logins", u.State().Logins, logins)
		f.Stop()
		f.until("the other replica", func() bool { u.Push(umeFrame(5, false)); return len(f.alarms()) == 3 })
		wantEqual(t, "subscriptions", u.State().Subscribes, 2)
		wantEqual(t, "logouts", u.State().Logouts, 1)

		u.Change(func(s *umetest.State) { s.RefuseSocket = http.StatusServiceUnavailable })
		u.Drop()
		f.umeIs(alarm.Down, "subscription is down")
		wantText(t, f.Output()+second.Output(), "!"+umetest.Password, "!"+u.State().Token)
	})
}

func TestFeedUMEClearsOnlyAfterAWholeList(t *testing.T) {
	t.Parallel()
	u, n := startUME(t, "")
	f := watchFed(t, n, "", "--ume-alarms-every", "10ms")
	f.want(fans(1, 2, 3)...)
	for _, fault := range []umetest.Fault{umetest.NoMarker, umetest.RepeatedPage, umetest.NullIterator, umetest.ErrorAsOK, umetest.LoginPage} {
		var pulls int
		u.Change(func(s *umetest.State) { s.Fault, pulls = fault, s.Pulls })
		f.until(string(fault), func() bool { return u.State().Pulls > pulls+1 })
		wantEqual(t, "alarms after "+string(fault), len(f.alarms()), 3)
	}
	f.umeIs(alarm.Down, "not JSON")
	u.Change(func(s *umetest.State) { s.Fault, s.Alarms = "", nil })
	f.want()
	f.umeIs(alarm.Lossy, "")
}

func TestFeedUMESaysWhyItIsDown(t *testing.T) {
	t.Parallel()
	for setting, why := range map[string]string{"NETX_UME_PASSWORD=wrong-Pass-1": "HTTP 401", "NETX_UME_CA_FILE=": "certificate"} {
		_, n := startUME(t, "")
		n.Env = append(n.Env, setting)
		f := watchFed(t, n, "")
		f.umeIs(alarm.Down, why)
		wantText(t, f.Output(), "!wrong-Pass-1")
	}
}
