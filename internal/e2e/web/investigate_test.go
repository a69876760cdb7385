package web

import (
	"testing"
	"time"

	"netx/internal/netxtest"
)

func TestInvestigate(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	s := n.Serve("--demo")
	const hostile = "<img src=x onerror=alert(1)>"
	n.Run("import", "alarms", "--demo", n.Write("alarms.csv", "host_name,severity,event_type,time_created\n"+hostile+",critical,Fan "+hostile+","+time.Now().Add(-time.Hour).Format(time.RFC3339)+"\n"))
	b := signedIn(t, n, s, "--demo")
	ask := func(tab string, fields ...string) {
		b.follow(`.tabs a[href="?tab=` + tab + `"]`)
		b.fill(fields...)
		b.follow("#question button")
		b.shot("investigate-" + tab)
	}
	b.open("/investigate")
	ask("incidents")
	b.want("#answer", "core-1:TenGigE0/0/0/2", "neither receives light", "Fan "+hostile)
	netxtest.WantEqual(t, "images", b.eval(`String(document.querySelectorAll('main img').length)`), "0")
	b.hurry()
	n.Run("import", "alarms", "--demo", n.Write("more.csv", "host_name,severity,event_type,time_created\nacc-2,major,Smoke,"+time.Now().Add(-time.Minute).Format(time.RFC3339)+"\n"))
	b.await("#answer", "Smoke") // a page that is left open shows the present
	b.open("/investigate?tab=incidents")
	b.follow(".finding a")
	b.want("#answer", "×66", "!agg-3")
	ask("impact", "[name=devices]", "core-2", "[name=links]", "agg-3 -- acc-1")
	b.want("#conclusion", "Not safe", "acc-1, agg-1")
	ask("timeline", "[name=selector]", "agg-3,agg-1")
	b.want("#answer", "+ ip ospf hello-interval 5")
	ask("locate", "[name=address]", "0210.0009.0002")
	b.want("#answer", "GigabitEthernet0/4", "172.16.9.12")
	ask("trace", "[name=from]", "172.16.9.11", "[name=to]", "acc-2")
	b.want("#conclusion.ok", "arrives")
	ask("shift")
	b.want("#answer", "Recovered: 1", "lena")
	b.open("/investigate?tab=locate&address=0210.0009.0fff")
	b.want("#conclusion.unknown", "none of the collected tables")
	b.open("/investigate?tab=locate&address=nonsense")
	b.want("#problem", "not an IP address")
	netxtest.WantEqual(t, "what was typed is kept", b.eval(`document.querySelector('[name=address]').value`), "nonsense")
}
