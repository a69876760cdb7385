package alarm

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"netx/i18n"
	"netx/internal/db"
	"netx/internal/db/dbtest"
)

// story is a store whose calls must succeed.
type story struct {
	*Store
	t *testing.T
}

func eachEngine(t *testing.T, tell func(s story)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) { tell(story{New(d), t}) })
}

func (s story) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s story) want(what string, got, want any) {
	s.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (s story) send(source string, reports ...Report) {
	s.t.Helper()
	_, err := s.Take(s.t.Context(), source, reports)
	s.ok(err)
}

func (s story) now() []Alarm {
	s.t.Helper()
	alarms, _, err := s.Current(s.t.Context(), Scope{})
	s.ok(err)
	return alarms
}

func (s story) past() (alarms []Alarm) {
	s.t.Helper()
	rows, _, err := s.List(s.t.Context(), Filter{Cleared: true}, Order{By: "cleared_at"}, 0, 1000, false)
	s.ok(err)
	for _, r := range rows {
		alarms = append(alarms, r.Alarm)
	}
	return alarms
}

func ago(d time.Duration) db.Time { return db.Now().Add(-d) }

func link(action Action, port string, at db.Time) Report {
	return Report{Action: action, Host: "r1", Kind: Link, Port: port, Severity: Major, At: at}
}

func TestAnAcknowledgementLastsUntilTheSeverityRises(t *testing.T) {
	eachEngine(t, func(s story) {
		for i, key := range []string{"", "nms-17"} {
			r := Report{Action: Raise, Key: key, Host: fmt.Sprint("r", i), Kind: Power, Object: "PSU 2", Severity: Minor}
			s.send("feed", r)
			_, err := s.Acknowledge(s.t.Context(), Filter{NE: r.Host}, nil, "ana", "ordered")
			s.ok(err)
			first := s.now()[0]
			time.Sleep(2 * time.Millisecond) // the clock's resolution
			s.send("feed", r, r)
			s.send("feed", r)
			a := s.now()[0]
			s.want("repeats", []any{len(s.now()), a.Count, a.AckedBy, a.LastSeen > first.LastSeen, a.RaisedAt}, []any{1, 4, "ana", true, first.RaisedAt})
			r.Severity = Warning
			s.send("feed", r)
			s.want("milder", s.now()[0].AckedBy, "ana")
			r.Severity = Critical
			s.send("feed", r)
			s.want("graver", []any{s.now()[0].AckedBy, s.now()[0].Severity}, []any{"", Critical})
			r.Action = Clear
			s.send("feed", r)
		}
	})
}

func TestSourcesShareOneAlarm(t *testing.T) {
	eachEngine(t, func(s story) {
		s.send("syslog", link(Raise, "GigabitEthernet0/1", 0), Report{Action: Raise, Host: "R1", Kind: OSPF, Peer: "10.255.0.2", Port: "Gi0/1"})
		s.send("trap", link(Raise, "Gi0/1", 0), Report{Action: Raise, Host: "r1", Kind: OSPF, Peer: "10.0.0.2", PeerAliases: []string{"10.255.0.2"}})
		s.want("alarms", len(s.now()), 2)
		s.send("trap", link(Clear, "gi0/1", 0), Report{Action: Clear, Host: "r1", Kind: OSPF, Peer: "10.0.0.2"})
		s.want("after the clears", []int{len(s.now()), len(s.past()), s.past()[0].Count}, []int{0, 2, 2})
	})
}

func TestTheNewestReportWinsInAnyOrder(t *testing.T) {
	eachEngine(t, func(s story) {
		random := rand.New(rand.NewPCG(3, 4))
		start, down := ago(time.Hour), map[string]bool{}
		var reports []Report
		for i := range 3000 {
			n := random.IntN(400)
			r := link(Raise+Action(random.IntN(2)), fmt.Sprint("eth", n), start+db.Time(i))
			switch n % 3 {
			case 1:
				r.Key = r.Port
			case 2: // only the device's clock, years out, tells the order
				r.At, r.Stamp = 0, 1e12+db.Time(i)
			}
			reports, down[r.Port] = append(reports, r), r.Action == Raise
		}
		random.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
		for len(reports) > 0 {
			n := min(1+random.IntN(400), len(reports))
			s.send("feed", reports[:n]...)
			reports = reports[n:]
		}
		for _, a := range s.now() {
			s.want(a.Port+" is down", true, down[a.Port])
			delete(down, a.Port)
		}
		for port, isDown := range down {
			s.want(port+" is down", false, isDown)
		}
	})
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	eachEngine(t, func(s story) {
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				for range 10 {
					if _, err := New(s.db).Take(s.t.Context(), "feed", []Report{link(Raise, "eth1", 0)}); err != nil {
						s.t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		s.want("one alarm", []int{len(s.now()), s.now()[0].Count}, []int{1, 40})
	})
}

func TestASlowSnapshotUndoesNothingNewer(t *testing.T) {
	eachEngine(t, func(s story) {
		alarm := func(action Action, key string, at db.Time) Report {
			return Report{Action: action, Key: key, Host: "r1", At: at, Since: 1e12}
		}
		s.send("ume", alarm(Raise, "cleared since", ago(time.Hour)), alarm(Raise, "gone", ago(time.Hour)))
		s.send("syslog", link(Raise, "eth1", ago(time.Hour)))
		s.send("ume", alarm(Clear, "cleared since", 0), alarm(Raise, "raised since", 0))
		pull := Snapshot{At: ago(time.Minute), Partial: true, Reports: []Report{alarm(Raise, "cleared since", 0)}}
		_, err := s.Reconcile(s.t.Context(), "ume", pull)
		s.ok(err)
		s.want("after a partial pull", len(s.now()), 3)
		pull.Partial = false
		_, err = s.Reconcile(s.t.Context(), "ume", pull)
		s.ok(err)
		s.want("after a whole one", []any{len(s.now()), s.now()[0].Source, s.now()[1].Key}, []any{2, "syslog", "raised since"})
	})
}

func TestFlappingAndExpectedAreMarks(t *testing.T) {
	eachEngine(t, func(s story) {
		for port, gap := range map[string]time.Duration{"eth1": time.Minute, "eth2": time.Hour} {
			s.send("feed", link(Raise, port, ago(5*gap)), link(Clear, port, ago(4*gap)), link(Raise, port, ago(3*gap)), link(Clear, port, ago(2*gap)), link(Raise, port, ago(gap)))
		}
		_, err := s.db.Exec(s.t.Context(), `UPDATE alarm_nodes SET device_id = 'd1'`)
		s.ok(err)
		window := Window{Name: "upgrade", DeviceIDs: []string{"d1"}, From: ago(10 * time.Minute)}
		s.Expect(func(context.Context, db.Time) ([]Window, error) { return []Window{window}, nil })
		quick, slow := s.now()[0], s.now()[1]
		s.want("marks", []bool{quick.Flapping, quick.Expected, slow.Flapping, slow.Expected}, []bool{true, true, false, false})
		o, err := s.Overview(s.t.Context())
		s.ok(err)
		s.want("counts", []int{o.Total, o.Flapping, o.Expected}, []int{2, 1, 1})
		window.To = ago(time.Second)
		s.want("it outlasted the window", s.now()[0].Expected, false)
	})
}

func TestRetentionSparesCurrentAlarms(t *testing.T) {
	eachEngine(t, func(s story) {
		const year = 365 * 24 * time.Hour
		s.send("feed", link(Raise, "eth1", ago(year)), link(Raise, "eth2", ago(year)), link(Clear, "eth2", ago(year)), link(Note, "eth3", ago(year)))
		for _, table := range []string{"alarms", "alarm_history"} {
			_, err := s.db.Exec(s.t.Context(), "UPDATE "+table+" SET last_seen_at = raised_at")
			s.ok(err)
		}
		counts := func(maxRows int64) []int {
			s.ok(s.Prune(s.t.Context(), Retention{History: time.Hour, Events: time.Hour, MaxRows: maxRows}))
			events, _, err := s.Events(s.t.Context(), Scope{})
			s.ok(err)
			return []int{len(s.now()), len(s.past()), len(events)}
		}
		for range 3 {
			s.send("feed", link(Raise, "eth4", 0), link(Clear, "eth4", 0), link(Note, "eth4", 0))
		}
		s.want("by age", counts(100), []int{1, 3, 3})
		s.want("by number", counts(2), []int{1, 2, 2})
	})
}

func TestADeadFeedIsNoQuietNetwork(t *testing.T) {
	eachEngine(t, func(s story) {
		check := func(want FeedState, warning string) {
			s.t.Helper()
			feeds, err := s.Feeds(s.t.Context())
			s.ok(err)
			said := feeds.Warning().String()
			s.want(said, []any{feeds[0].State, strings.Contains(said, warning), said == ""}, []any{want, true, warning == ""})
		}
		pulse := func(p Pulse) { s.ok(s.Pulse(s.t.Context(), "syslog", p)) }
		pulse(Pulse{})
		check(Silent, "No alarm feed is live")
		s.send("syslog", link(Note, "", 0))
		check(Live, "")
		pulse(Pulse{Dropped: 3})
		check(Lossy, "syslog (lossy)")
		pulse(Pulse{Failure: i18n.Msg{Literal: "refused"}})
		check(Down, "No alarm feed is live")
		pulse(Pulse{})
		_, err := s.db.Exec(s.t.Context(), `UPDATE alarm_feeds SET beat_at = ?`, ago(time.Minute))
		s.ok(err)
		check(Down, "No alarm feed is live")
	})
}

func TestKindsMatchWholeWords(t *testing.T) {
	for text, want := range map[string]Kind{"BGPPeerDown": BGP, "Input voltage low": Power, "Optical power low": Optics, "Fantastic": Other,
		"OSPFv3 neighbour on port down": OSPF, "以太网端口中断": Link, "GE0/1/1 is down": Link} {
		if got := KindOf(text); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
	if got := classOf(&What{Cause: "voltage storage"}, ""); got != ClassOther {
		t.Errorf("a word that ends in ge is in class %d", got)
	}
}
