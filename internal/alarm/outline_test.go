package alarm

import (
	"fmt"
	"netx/internal/db/dbtest"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestActiveIsWhatIsCurrentOrFlaps(t *testing.T) {
	eachEngine(t, func(s story) {
		active := func(limit int) string {
			alarms, more, err := s.Active(s.t.Context(), limit)
			s.ok(err)
			var ports []string
			for _, a := range alarms {
				ports = append(ports, a.Host+":"+a.Port)
			}
			slices.Sort(ports)
			return fmt.Sprint(strings.Join(ports, " "), " ", more)
		}
		grave := link(Raise, "old", ago(time.Hour))
		grave.Severity = Critical
		s.send("test", grave)
		for i := range 4 {
			s.send("test", link(Raise, fmt.Sprint("p", i), ago(time.Duration(1+i)*time.Minute)))
		}
		for range 3 {
			s.send("test", link(Raise, "flap", 0), link(Clear, "flap", 0))
		}
		const all = "r1:flap r1:old r1:p0 r1:p1 r1:p2 r1:p3 false"
		s.want("all", active(10), all)
		s.want("the newest and the gravest", active(4), "r1:flap r1:old r1:p0 r1:p1 r1:p2 true")
		for i := range 30 {
			s.send("test", link(Clear, fmt.Sprint("well", i), 0))
		}
		s.want("among many that have cleared", active(10), all)
	})
}

// Without statistics, PostgreSQL scans the table for each lookup, and a first import takes minutes.
func TestPostgreSQLLearnsOfAStormAtOnce(t *testing.T) {
	t.Parallel()
	s := story{New(dbtest.Open(t, "", dbtest.PostgresURL(t))), t}
	var storm []Report
	for i := range 1000 {
		storm = append(storm, link(Raise, fmt.Sprint("p", i), 0))
	}
	s.send("test", storm...)
	var known int
	s.ok(s.db.Get(s.t.Context(), &known, `SELECT CAST(reltuples AS BIGINT) FROM pg_class WHERE oid = CAST('alarms' AS regclass)`))
	s.want(fmt.Sprint("it plans for ", known, " rows, having counted them whenever they doubled"), known > len(storm)/3, true)
}
