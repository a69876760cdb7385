package bench

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"netx/internal/alarm"
	"netx/internal/db/dbtest"
	"netx/internal/labtest"
	"netx/internal/netxtest"
)

const stormRouters = 100

// storm is a server that knows the routers at 127.0.1.1 and up.
type storm struct {
	*netxtest.Server
	b       *testing.B
	install *netxtest.Install
	store   *alarm.Store
}

func (s storm) must(err error) {
	if err != nil {
		s.b.Fatal(err)
	}
}

func newStorm(b *testing.B) storm {
	n, file := netxtest.New(b, ""), "name,host,platform,username,password\n"
	for i := range stormRouters {
		file += fmt.Sprintf("r%d,127.0.1.%d,cisco_ios,u,pw-Unused-1\n", i, i+1)
	}
	n.Run("import", "devices", n.Write("devices.csv", file))
	return storm{n.Serve("--syslog", "127.0.0.1:0"), b, n, alarm.New(dbtest.Open(b, n.DataDir, ""))}
}

func (s storm) connect(network string) (conns []net.Conn) {
	for i := range stormRouters {
		ip := net.IPv4(127, 0, 1, byte(i+1))
		dialer := net.Dialer{LocalAddr: map[string]net.Addr{"udp": &net.UDPAddr{IP: ip}, "tcp": &net.TCPAddr{IP: ip}}[network]}
		conn, err := dialer.Dial(network, regexp.MustCompile(`feed=syslog address=(\S+)`).FindStringSubmatch(s.Output())[1])
		s.must(err)
		s.b.Cleanup(func() { _ = conn.Close() })
		conns = append(conns, conn)
	}
	return conns
}

// weather runs send, and asks for a router's alarms until every message is stored or counted as lost.
func (s storm) weather(messages int, send func()) {
	start, client := time.Now(), s.Client("/mcp", s.Token)
	go send()
	var feed alarm.Feed
	var waits []float64
	for ; feed.Received+feed.Dropped < int64(messages); time.Sleep(50 * time.Millisecond) {
		asked := time.Now()
		client.Call("queryNmsAlarms", `{"ne_id":"r7"}`)
		waits = append(waits, time.Since(asked).Seconds()*1000)
		feeds, err := s.store.Feeds(s.b.Context())
		if s.must(err); len(feeds) > 0 {
			feed = feeds[0]
		}
		if time.Since(start) > 2*time.Minute {
			s.b.Fatalf("of %d messages, some are neither stored nor counted: %+v", messages, feed)
		}
	}
	s.b.ReportMetric(float64(feed.Received)/time.Since(start).Seconds(), "stored/s")
	s.b.ReportMetric(float64(feed.Dropped), "dropped")
	s.b.ReportMetric(middle(waits), "query-ms")
	s.b.ReportMetric(slices.Max(waits), "worst-query-ms")
}

func stormLine(format string, i int) []byte {
	return fmt.Appendf(nil, "<187>%d: *Mar  3 10:15:01.120: "+format+"\n", i, i)
}

// postAlerts sends 100,000 alerts, a thousand at a time.
func postAlerts(b *testing.B, client *netxtest.Client, envelope string) {
	var bodies []string
	for router := range stormRouters {
		alerts := make([]string, 1000)
		for i := range alerts {
			alerts[i] = fmt.Sprintf(`{"status":"firing","labels":{"alertname":"InterfaceDown","device":"r%d","ifName":"Gi0/%d","severity":"major"},`+
				`"annotations":{"summary":"Interface Gi0/%[2]d changed state to down"}}`, router, i)
		}
		bodies = append(bodies, fmt.Sprintf(envelope, strings.Join(alerts, ",")))
	}
	start := time.Now()
	for _, body := range bodies {
		if response := client.Send(http.MethodPost, body); response.Status != http.StatusOK {
			b.Fatal(response.Body)
		}
	}
	b.ReportMetric(stormRouters*1000/time.Since(start).Seconds(), "stored/s")
}

// BenchmarkFeeds times storms from a hundred routers, beside Alertmanager's own intake. Run it with -benchtime 1x.
func BenchmarkFeeds(b *testing.B) {
	const down = "%%LINK-3-UPDOWN: Interface GigabitEthernet0/%d, changed state to down"
	const denied = "%%SEC-6-IPACCESSLOGP: list 101 denied tcp 192.0.2.7(%d) -> 198.51.100.1(22), 1 packet"
	b.Run("Alertmanager", func(b *testing.B) {
		url, _ := netxtest.Alertmanager(b, labtest.Program(b, "prometheus-alertmanager"), "{route: {receiver: none}, receivers: [{name: none}]}")
		postAlerts(b, netxtest.NewClient(b, url, ""), "[%s]")
	})
	b.Run("webhook", func(b *testing.B) {
		s := newStorm(b)
		postAlerts(b, s.Client("/api/alarms/alertmanager", s.install.Key("ops:write")), `{"alerts":[%s]}`)
	})
	for _, c := range []struct {
		name, format string
		each         int
	}{{"tcp-100k-alarms", down, 1000}, {"tcp-100k-events", denied, 1000}, {"tcp-1M-alarms", down, 10_000}} {
		b.Run(c.name, func(b *testing.B) {
			s := newStorm(b)
			var text bytes.Buffer
			for i := range c.each {
				text.Write(stormLine(c.format, i))
			}
			conns := s.connect("tcp")
			s.weather(c.each*stormRouters, func() {
				for _, conn := range conns {
					go func() { _, _ = conn.Write(text.Bytes()) }() // a failure shows as messages missing
				}
			})
		})
	}
	for _, each := range []int{1000, 10_000} {
		b.Run(fmt.Sprintf("udp-%dk-alarms", each/10), func(b *testing.B) {
			s := newStorm(b)
			conns := s.connect("udp")
			s.weather(each*stormRouters, func() {
				for i := range each {
					line := stormLine(down, i)
					for _, conn := range conns {
						_, _ = conn.Write(line)
					}
				}
			})
		})
	}
}
