package e2e

import (
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"netx/internal/netxtest"
	"netx/internal/sim"
)

// wantPeakBelow checks the most memory that a server has ever held.
func wantPeakBelow(t *testing.T, server *netxtest.Server, when string, megabytes int) {
	t.Helper()
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		megabytes *= 6
	}
	peak := int(netxtest.MemoryMB(t, server.PID, "VmHWM"))
	if t.Logf("a peak of %d MB %s", peak, when); peak > megabytes {
		t.Errorf("that is over %d MB", megabytes)
	}
}

func TestEndlessInputIsRefusedInBoundedMemory(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios", Outputs: map[string]string{"show version": "Version 7.3.1", "show users": "nobody"},
		Quirks: sim.Quirks{Endless: "show users"}})
	server := n.Serve()
	client := server.Client("/mcp", server.Token)
	send := func(text string) net.Conn {
		conn, err := net.Dial("tcp", server.Address())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(2 * time.Minute))
		_, _ = io.WriteString(conn, "POST /mcp HTTP/1.1\r\nHost: "+server.Address()+"\r\n"+text) // the server may hang up first
		return conn
	}
	answer := func(conn net.Conn) string {
		text, err := io.ReadAll(conn)
		if os.IsTimeout(err) {
			t.Error("the server kept the connection open")
		}
		return string(text)
	}
	authorised := "Authorization: Bearer " + server.Token + "\r\nContent-Type: application/json\r\n"
	var stalled []net.Conn
	for range 100 {
		stalled = append(stalled, send("X-Unfinished: "))
		send(authorised + "Content-Length: 4000000\r\n\r\n{") // a promise must not be allocated
	}
	wantText(t, answer(send("Content-Length: 1000000000\r\n\r\n{")), "401 Unauthorized")
	wantText(t, answer(send("X-Long: "+strings.Repeat("a", 100<<10)+"\r\n\r\n")), "431")
	wantEqual(t, "an oversized request", client.Send(http.MethodPost, strings.Repeat(" ", 4<<20+1)).Status, http.StatusRequestEntityTooLarge)
	for _, deep := range []string{strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6), strings.Repeat(`{"a":`, 5e5) + "1" + strings.Repeat("}", 5e5)} {
		wantEqual(t, "a deep request", client.Send(http.MethodPost, deep).Status, http.StatusBadRequest)
		wantEqual(t, "deep arguments", client.RPC("tools/call", `{"name":"listManagedNe","arguments":{"keyword":`+deep+`}}`).Status, http.StatusBadRequest)
	}
	wantPeakBelow(t, server, "after the requests", 200)

	text, _ := client.Try("execManagedNe", `{"ne_id":"r1","commands":["show users"],"read_timeout_sec":120,"async":true}`)
	id := regexp.MustCompile(`"job_id":"[^"]+"`).FindString(text)
	netxtest.Eventually(t, "the endless command to be stopped", func() bool {
		text, _ = client.Try("getNeExecJob", "{"+id+"}")
		return strings.Contains(text, `"terminal":true`)
	})
	wantText(t, text, "output_too_large")
	wantPeakBelow(t, server, "after the router", 600)
	wantText(t, client.Call("execManagedNe", showVersionOnR1).Raw, "7.3.1")
	for _, conn := range stalled {
		wantText(t, answer(conn), "!200 OK")
	}
}
