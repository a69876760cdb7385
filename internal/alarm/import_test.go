package alarm

import (
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"netx/internal/db/dbtest"
)

func TestTimesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	s := story{New(dbtest.Open(t, t.TempDir(), "")), t}
	read := func(cell string) error {
		_, err := s.Import(t.Context(), File{Content: []byte("ME\tOccurrence Time\nr1\t" + cell + "\n"), Zone: time.FixedZone("", 8*3600), Replace: true})
		return err
	}
	for _, cell := range []string{"2025-03-14 18:30:00", "2025/3/14 18:30", "14.03.2025 18:30", "3/14/25 6:30 PM", "14-Mar-2025 18:30:00", "2025年3月14日 18时30分00秒",
		"2025-03-14T10:30:00Z", "2025-03-14 10:30:00 UTC", "2025-03-14 11:30:00+01:00", "1741948200", "45730.7708333333"} {
		s.ok(read(cell))
		s.want(cell, s.now()[0].RaisedAt, "2025-03-14T10:30:00Z")
	}
	for cell, reason := range map[string]string{"01/02/2025 10:00": "day or the month", "2025-02-30 10:00": "not a time", "2999-01-01 10:00": "future", "-": "no time"} {
		if err := read(cell); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want %q", cell, err, reason)
		}
	}
}

func TestSeveritiesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	s := story{New(dbtest.Open(t, t.TempDir(), "")), t}
	got, err := s.Import(t.Context(), File{Content: []byte("ME,Alarm Time,Level\na,2025-03-14,Ｍａｊｏｒ\nb,2025-03-14,major.\nc,2025-03-14,重要告警\nd,2025-03-14,P2\n")})
	s.ok(err)
	s.want("severities", []any{s.now()[0].Severity, s.now()[2].Severity, got.UnknownSeverity}, []any{Major, Major, 1})
}

func TestAWorkbookFromTheNMS(t *testing.T) {
	eachEngine(t, func(s story) {
		book, at := excelize.NewFile(), time.Date(2025, 3, 14, 10, 30, 0, 0, time.UTC)
		for cell, row := range map[string][]any{
			"A1": {"网元名称", "告警级别", "告警码", "发生时间", "恢复时间", "告警描述", "确认状态", "站点"},
			"A2": {"pe-1", "紧急", 3001, at, nil, "SNMP community mismatch, authentication failure", "已确认", "港口"},
			"A3": {"pe-1", "次要", 3002, at, at.Add(time.Hour), "snmp-server community s3cretword RO", "未确认", "港口"},
		} {
			s.ok(book.SetSheetRow("Sheet1", cell, &row))
		}
		content, err := book.WriteToBuffer()
		s.ok(err)
		for _, want := range []Outcome{{Raised: 1, Cleared: 1}, {Unchanged: 2}} {
			got, err := s.Import(s.t.Context(), File{Content: content.Bytes(), Zone: time.UTC})
			s.ok(err)
			s.want("outcome", got.Outcome, want)
		}
		a, old := s.now()[0], s.past()[0]
		s.want("current", []any{a.Severity, a.Code, a.RaisedAt, a.AckedBy, a.Cause}, "[critical 3001 2025-03-14T10:30:00Z import SNMP community mismatch, authentication failure]")
		s.want("cleared", []any{old.ClearedAt, strings.Contains(old.Cause+old.Key, "s3cretword")}, "[2025-03-14T11:30:00Z false]")
	})
}

func FuzzTimes(f *testing.F) {
	f.Add("14.03.25 18:30 GMT+1")
	f.Fuzz(func(t *testing.T, cell string) {
		file := File{Content: []byte("ME,Alarm Time\nr1," + cell), Zone: time.UTC}
		sh, err := readSheet(file, alarmHeaders)
		if err != nil {
			return
		}
		reports, _ := readReports(sh, file)
		for _, r := range reports {
			if r.Since <= 0 || r.Since > ago(0) {
				t.Errorf("%q is read as %d", cell, r.Since)
			}
		}
	})
}
