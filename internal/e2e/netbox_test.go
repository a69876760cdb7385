package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"netx/internal/netxtest"
	"netx/internal/sim"
)

// netboxDevice and netboxPort are objects as NetBox 4 serialises them, with some fields that netx doesn't use.
func netboxDevice(id int, name, address, platform, chassis string) string {
	if address != "null" {
		address = fmt.Sprintf(`{"id":%d,"family":{"value":4,"label":"IPv4"},"address":%q}`, id, address)
	}
	if platform != "null" {
		platform = fmt.Sprintf(`{"id":1,"name":%q,"slug":%q}`, strings.ToUpper(platform), platform)
	}
	return fmt.Sprintf(`{"id":%d,"display":"device %[1]d","name":%s,"device_type":{"id":1,"manufacturer":{"id":1,"name":"Cisco","slug":"cisco"},"model":"X"},
		"role":{"id":1,"name":"Core","slug":"core"},"tenant":null,"platform":%s,"site":{"id":1,"name":"Amsterdam 1","slug":"ams1"},"position":12.5,
		"status":{"value":"active","label":"Active"},"primary_ip":%s,"virtual_chassis":%s,"tags":[{"id":1,"name":"Gold","slug":"gold","color":"ffc107"}]}`,
		id, name, platform, address, chassis)
}

func netboxPort(id, device int, farType string, farID, farDevice int) string {
	const port = `"id":%d,"name":"Ethernet1/%[1]d","device":{"id":%d,"name":"d"}`
	return fmt.Sprintf(`{%s,"connected_endpoints_type":%q,"connected_endpoints":[{%s,"cable":{"id":1},"_occupied":true}]}`,
		fmt.Sprintf(port, id, device), farType, fmt.Sprintf(port, farID, farDevice))
}

func TestImportFromNetbox(t *testing.T) {
	t.Parallel()
	router, err := sim.Start(sim.Router{Name: "r1", Platform: "cisco_ios", Username: "ro", Password: "s3cret-Pw", Outputs: map[string]string{"show version": "Version 7.3.1"}})
	if err != nil {
		t.Fatal(err)
	}
	defer router.Close()
	stack := `{"id":9,"name":"stack","master":{"id":2}}`
	lists := map[string][]string{
		"/netbox/api/dcim/devices/": {
			netboxDevice(1, `"r1"`, router.Host+"/8", "ios", "null"), netboxDevice(2, `"stack-1"`, "2001:db8::2/64", "cisco-nx-os", stack),
			netboxDevice(3, `"stack-2"`, "null", "null", stack), netboxDevice(4, `"odd"`, "192.0.2.4/24", "our-os", "null"),
			netboxDevice(5, "null", "192.0.2.5/24", "ios", "null"), netboxDevice(6, `"twin"`, "192.0.2.6/24", "ios", "null"),
			netboxDevice(7, `"TWIN"`, "192.0.2.7/24", "ios", "null"),
		},
		"/netbox/api/dcim/interfaces/": {
			netboxPort(1, 1, "dcim.interface", 2, 3), netboxPort(2, 3, "dcim.interface", 1, 1), netboxPort(3, 1, "dcim.interface", 4, 4),
			netboxPort(4, 4, "dcim.interface", 3, 1), netboxPort(5, 1, "circuits.providernetwork", 6, 2),
		},
	}
	var shrinking atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		all, known := lists[r.URL.Path]
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		switch token := r.Header.Get("Authorization"); {
		case !known:
			fmt.Fprint(w, "<html>")
		case token != "Token old-t0ken" && token != "Bearer nbt_key.t0ken":
			http.Error(w, `{"detail":"Invalid token"}`, http.StatusForbidden)
		default:
			if shrinking.Load() && offset > 0 {
				all = all[1:]
			}
			fmt.Fprintf(w, `{"count":%d,"next":null,"previous":null,"results":[%s]}`, len(all), strings.Join(all[offset:min(offset+2, len(all))], ","))
		}
	}))
	defer server.Close()

	n, url := netxtest.New(t, ""), server.URL+"/netbox/"
	refusedWith(t, n, "NETX_NETBOX_TOKEN", "import", "netbox", url)
	n.Env = []string{"NETX_NETBOX_TOKEN=wrong"}
	refusedWith(t, n, "netbox_denied", "import", "netbox", url)
	n.Env = []string{"NETX_NETBOX_TOKEN=old-t0ken"}
	refusedWith(t, n, "doesn't answer as NetBox's API does", "import", "netbox", server.URL)
	refusedWith(t, n, "The user name is empty", "import", "netbox", url)
	wantText(t, n.Pipe("s3cret-Pw", "import", "netbox", url, "--username=ro", "--password-stdin", "--port", strconv.Itoa(router.Port)),
		`"added":2`, `"links":1`, "--platform our-os=PLATFORM", `"device 5"`, `"TWIN"`, `"stack-2"`)
	wantText(t, n.Run("device", "list", "area=ams1,role=core,tag=gold"), `"2001:db8::2"`, "cisco_nxos")

	n.Env = []string{"NETX_NETBOX_TOKEN=nbt_key.t0ken"}
	wantText(t, n.Pipe("other-Pw", "import", "netbox", url+"api", "--username=other", "--password-stdin", "--platform", "our-os=frr"),
		`"added":1`, `"unchanged":2`, `"links":2,"links_added":1`)
	wantText(t, n.Run("call", "execManagedNe", showVersionOnR1), "7.3.1")
	shrinking.Store(true)
	refusedWith(t, n, "netbox_changed", "import", "netbox", url)
	wantText(t, n.Run("audit"), "importNetbox", "!t0ken", "!-Pw")
}
