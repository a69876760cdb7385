package ume

import (
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"netx/internal/alarm"
	"netx/internal/feed/ume/umetest"
)

func TestTheTokenIsRenewedOrElseReplaced(t *testing.T) {
	u := umetest.Start(t, umetest.State{})
	c, err := newClient(Config{BaseURL: u.URL, Username: umetest.Username, Password: umetest.Password, VerifyTLS: true, CAFile: u.CAFile,
		InventoryEvery: time.Hour, TopologyEvery: time.Hour, AlarmsEvery: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][2]int{{1, 0}, {1, 1}, {2, 1}} {
		if i == 2 {
			u.Change(func(s *umetest.State) { s.Token = "" })
		}
		err := c.renew(t.Context())
		if s := u.State(); err != nil || [2]int{s.Logins, s.Renewals} != want {
			t.Fatalf("step %d: %d logins and %d renewals, want %v: %v", i, s.Logins, s.Renewals, want, err)
		}
	}
}

func TestAnAlarmIsReadInAnySpelling(t *testing.T) {
	const id = "11111111-2222-4333-8444-555555555555"
	for row, want := range map[string]alarm.Report{
		`{"alarmKey":"k","neId":"n","isCleared":"Yes","timeCreated":"2026-03-01T10:00:00+08:00"}`:     {Action: alarm.Clear, Key: "k", NEID: "n", Since: 1772330400000},
		`{"id":7,"object-name":"ME{` + id + `},PTP={1}","is-cleared":0,"time-created":1772330400000}`: {Action: alarm.Raise, Key: "7", NEID: id, Since: 1772330400000},
		`{"x:alarmkey":"` + id + ` 9","x:is-cleared":1}`:                                              {Action: alarm.Clear, Key: id + " 9", NEID: id},
		`{"objectName":"o","eventType":"e","timeCreated":"t","nativeProbableCause":"c"}`:              {Action: alarm.Raise, Key: "o|e|t|c"},
	} {
		if r, ok := reportOf(gjson.Parse(row)); !ok || r.Action != want.Action || r.Key != want.Key || r.NEID != want.NEID || r.Since != want.Since {
			t.Errorf("%s: got %+v", row, r)
		}
	}
	if _, ok := reportOf(gjson.Parse(`{"error":"busy"}`)); ok {
		t.Error("an error was taken for an alarm")
	}
}
