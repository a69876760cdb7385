package alarm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// A time filter that every alarm passes makes the same question read the alarms, and not their counts.
func TestCountsAgreeWithTheAlarms(t *testing.T) {
	eachEngine(t, func(s story) {
		ctx, random := s.t.Context(), rand.New(rand.NewPCG(1, 2))
		for round := range 12 {
			var reports []Report
			for range 150 {
				r := Report{Action: []Action{Raise, Raise, Clear}[random.IntN(3)], Key: fmt.Sprint("k", random.IntN(300)), Host: fmt.Sprint("r", random.IntN(6)),
					Severity: Critical - Severity(max(random.IntN(6), random.IntN(6))), EventType: []string{"", "BGP down", "Fan failed"}[random.IntN(3)], Code: fmt.Sprint(random.IntN(3))}
				r.lastSeen = ago(time.Duration(random.IntN(500)) * time.Second)
				reports = append(reports, r)
			}
			s.send("test", reports...)
			_, err := s.Acknowledge(ctx, Filter{Host: fmt.Sprint("r", random.IntN(6))}, nil, []string{"ann", "bob", ""}[round%3], "")
			s.ok(err)
			_, err = s.Dismiss(ctx, Filter{Host: fmt.Sprint("r", random.IntN(6)), Scope: Scope{Kinds: []Kind{Fan}}}, nil, "ann")
			s.ok(err)

			for _, severities := range [][]Severity{nil, {Critical, Info}} {
				tallied, scanned := Filter{Severities: severities}, Filter{Severities: severities, Scope: Scope{To: ago(-time.Hour)}}
				answers := func(f Filter) string {
					sum, err := s.Summarise(ctx, f)
					s.ok(err)
					groups, err := s.Group(ctx, f, []*Field{fieldNamed("host_name"), fieldNamed("perceived_severity")}[:1+round%2], true, 1)
					s.ok(err)
					text := fmt.Sprintln(sum, groups.Total, groups.Buckets, groups.Pairs[0].Bucket)
					for _, by := range []string{"time_created", "last_seen_at", "perceived_severity"} {
						rows, total, err := s.List(ctx, f, Order{by, round%2 == 0}, round*round, 9, false)
						s.ok(err)
						for _, r := range rows {
							text += r.Key + " "
						}
						text += fmt.Sprintln(total)
					}
					return text
				}
				s.want("from the counts", answers(tallied), answers(scanned))
			}

			kinds, codes, acked, worst := map[string]int{}, map[string]int{}, 0, map[string]Severity{}
			for _, a := range s.now() {
				kinds[string(a.Kind)]++
				codes[a.Code]++
				if worst[a.Host] = max(worst[a.Host], a.Severity); a.AckedAt != 0 {
					acked++
				}
			}
			o, err := s.Overview(ctx)
			s.ok(err)
			s.want("overview", fmt.Sprint(o.Kinds, o.Codes, o.Acknowledged), fmt.Sprint(ranked(kinds), ranked(codes), acked))
			tallies, err := s.Tallies(ctx)
			s.ok(err)
			s.want("devices", len(tallies), len(worst))
			for _, tally := range tallies {
				s.want("worst", tally.Worst, worst[tally.Host])
			}
		}
		_, err := s.Dismiss(ctx, Filter{}, nil, "ann")
		s.ok(err)
		var left int
		s.ok(s.db.Get(ctx, &left, `SELECT COUNT(*) FROM alarm_counts`))
		s.want("counts of no alarms", left, 0)
	})
}

func fieldNamed(name string) *Field {
	return AlarmFields[slices.IndexFunc(AlarmFields, func(f *Field) bool { return f.Name == name })]
}
