package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/netxtest"
	"netx/tools"
)

// Prompts and plug-ins written for the Python netx rely on these names, scopes and arguments.
func TestToolsKeepTheirContract(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/contract.json")
	if err != nil {
		t.Fatal(err)
	}
	catalog := openCatalog(t).Catalog
	for _, want := range gjson.ParseBytes(text).Array() {
		name := want.Get("name").Str
		tool := catalog.Find(tools.KindTool, name)
		if tool == nil {
			t.Errorf("%s is missing", name)
			continue
		}
		wantEqual(t, name+" group", tool.Group.String(), want.Get("group").Str)
		wantEqual(t, name+" scope", tool.Scope.String(), want.Get("scope").Str)
		wantEqual(t, name+" read-only", tool.ReadOnly, want.Get("readOnly").Bool())
		wantEqual(t, name+" destructive", tool.Destructive, want.Get("destructive").Bool())
		schema := tool.Schema(i18n.English)
		for _, required := range schema.Required {
			wantEqual(t, name+" requires "+required, true, want.Get("args."+required+".required").Bool())
		}
		for argument, spec := range want.Get("args").ForEach {
			got, what := schema.Properties[argument.Str], name+"."+argument.Str
			if got == nil {
				t.Errorf("%s is missing", what)
				continue
			}
			wantEqual(t, what, got.Type, spec.Get("type").Str)
			for _, value := range spec.Get("enum").Array() {
				wantEqual(t, what+" takes "+value.Raw, got.Enum == nil || value.Str == "" || slices.Contains(got.Enum, value.Value()), true)
			}
			if most := spec.Get("max"); most.Exists() && got.Maximum != nil && *got.Maximum < most.Num {
				t.Errorf("%s stops at %v, below %v", what, *got.Maximum, most.Num)
			}
		}
	}
	for _, tool := range catalog.Tools {
		if size := len([]rune(tool.Description.String())); tool.Group != 0 && (size == 0 || size > 2048 || len("netx-bizmonitor"+tool.Name) > 60) {
			t.Errorf("%s: clients would cut its name or description", tool.Name)
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	layers := []string{
		"cmd app cli netxtest e2e bench",
		"server feed",
		"tools",
		"skills inventory device alarm state topology cutover insight checks workspace identity oauth audit backup doctor netbox",
		"rbac db jobs schedule terminal usersql vault throttle sim labtest",
		"i18n clip packed fault cliguard redact platform parse layout render selector tabular when linkfile property",
	}
	only := map[string]string{"github.com/modelcontextprotocol/go-sdk/mcp": "server", "github.com/casbin/casbin/v2": "rbac"}
	area := func(path string) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, "netx/"), "internal/"), "/")
		return name
	}
	layer := func(path string) int {
		return slices.IndexFunc(layers, func(names string) bool { return slices.Contains(strings.Fields(names), area(path)) })
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = netxtest.Root(t)
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		from, imports := strings.Fields(line)[0], strings.Fields(line)[1:]
		if layer(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, to := range imports {
			if strings.HasPrefix(to, "netx/") && layer(to) >= 0 && layer(to) < layer(from) || only[to] != "" && only[to] != area(from) {
				t.Errorf("%s imports %s", from, to)
			}
		}
	}
}
