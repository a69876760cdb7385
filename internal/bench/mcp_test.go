package bench

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"netx/internal/labtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
	"netx/rbac"
)

// startMCPPeer starts one of the servers in peers, and returns its URL.
func startMCPPeer(b *testing.B, name string) string {
	address := netxtest.UnusedAddress(b)
	_, port, _ := net.SplitHostPort(address)
	cmd := exec.Command("sh", "peers/start", name, port)
	cmd.Stderr = os.Stderr
	netxtest.Start(b, cmd, address)
	return "http://" + address + "/mcp"
}

// wrkRate loads a URL with one request, after checking that it succeeds, and returns requests a second and the answer's size.
func wrkRate(b *testing.B, url, token, method, params string) (rate float64, size int) {
	client := netxtest.NewClient(b, url, token)
	client.Header.Set("Mcp-Protocol-Version", "2025-11-25")
	answer := client.RPC(method, params)
	if !answer.Get("result").Exists() || answer.Get("result.isError").Bool() {
		b.Fatal(answer.Body)
	}
	script := filepath.Join(b.TempDir(), "load.lua")
	lua := fmt.Sprintf(`wrk.method = "POST"; wrk.body = '{"jsonrpc":"2.0","id":1,"method":"%s","params":%s}'`, method, params)
	if err := os.WriteFile(script, []byte(lua), 0o600); err != nil {
		b.Fatal(err)
	}
	args := []string{"-t1", "-c32", "-d2s", "-s", script, url}
	for name := range client.Header {
		args = append(args, "-H", name+": "+client.Header.Get(name))
	}
	out, err := exec.Command(labtest.Program(b, "wrk"), args...).Output()
	found := regexp.MustCompile(`Requests/sec:\s+(\S+)`).FindSubmatch(out)
	if err != nil || found == nil || strings.Contains(string(out), "Non-2xx") {
		b.Fatal(err, string(out))
	}
	rate, _ = strconv.ParseFloat(string(found[1]), 64)
	return rate, len(answer.Body)
}

// BenchmarkMCP loads netx, with its token check, scopes and audit, beside bare servers on the official SDKs and mcp-go.
func BenchmarkMCP(b *testing.B) {
	n := netxtest.New(b, "")
	n.Env = append(n.Env, unlimited...)
	n.Routers(sim.Router{Name: "r1", Platform: "cisco_ios"})
	key, s := n.Key(rbac.All.String()), n.Serve()
	s.Client("/mcp", key).Tools()
	time.Sleep(3 * time.Second)
	idle := residentMB(b, s.PID)
	peers := map[string]string{}
	for _, name := range []string{"gosdk", "mcpgo", "ts", "py"} {
		peers[name] = startMCPPeer(b, name)
	}
	rates := map[string][]float64{}
	measure := func(name, url, token, method, params string) {
		rate, size := wrkRate(b, url, token, method, params)
		if rates[name] = append(rates[name], rate); len(rates[name]) == 5 {
			fmt.Printf("%-12s %6.0f/s, %d bytes\n", name, middle(rates[name]), size)
		}
	}
	for range 5 {
		measure("netx list", s.URL+"/mcp", key, "tools/list", "{}")
		for name, url := range peers {
			measure(name+" list", url, "bench-token", "tools/list", "{}")
		}
		measure("netx call", s.URL+"/mcp", key, "tools/call", `{"name":"getManagedNe","arguments":{"ne_id":"r1"}}`)
		measure("py call", peers["py"], "bench-token", "tools/call", `{"name":"lookup","arguments":{"query":"quarterly summary","limit":10,"fields":["id","name"]}}`)
	}
	fastest := 0.0
	for name := range peers {
		fastest = max(fastest, middle(rates[name+" list"]))
	}
	b.ReportMetric(middle(rates["netx list"])/fastest, "list/fastest")
	b.ReportMetric(middle(rates["netx call"])/middle(rates["py call"]), "call/python")
	b.ReportMetric(idle, "idle-MB")
}
