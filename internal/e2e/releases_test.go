package e2e

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"netx/internal/db"
	"netx/internal/db/dbtest"
	"netx/internal/netxtest"
	"netx/internal/sim"
)

var keepRelease = flag.String("keep-release", "", "save this build's data as testdata/releases/`VERSION`.zip")

// A release's archive holds the demo three times over, as data/, postgres.sql and netx.backup, and this as manifest.json.
type releaseManifest struct {
	Key, Device string
	Rows        map[string]int // by table
}

func countRows(t *testing.T, dataDir, url string) map[string]int {
	rows, d := map[string]int{}, dbtest.Open(t, dataDir, url)
	noErrors(t, d.Dump(t.Context(), func(b db.Batch) error { rows[b.Name] += len(b.Rows); return nil }), d.Close())
	return rows
}

func writeRelease(t *testing.T, path string) {
	n, url := netxtest.New(t, ""), dbtest.PostgresURL(t)
	server := n.Serve("--demo") // every feature puts something in it
	manifest := releaseManifest{Key: n.Key(everyScope, "--demo"), Device: sim.Demo()[0].Name}
	server.Client("/mcp", manifest.Key).Call("execManagedNe", `{"ne_id":"`+manifest.Device+`","commands":["show version"],"async":true}`)
	server.Stop()
	noErrors(t, os.Rename(n.DataDir+"-demo", n.DataDir))
	manifest.Rows = countRows(t, n.DataDir, "")
	text, err := json.Marshal(manifest)
	n.Write("manifest.json", string(text))
	n.Run("backup", "netx.backup")
	n.Run("migrate-db", "--to", url)
	runProgram(t, n.Dir, "pg_dump", "--no-owner", "--no-privileges", "--file=postgres.sql", url)
	noErrors(t, err, os.Remove(filepath.Join(n.DataDir, "moved-to-postgresql")), os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) // what a release wrote is never written again
	noErrors(t, err)
	archive := zip.NewWriter(file)
	noErrors(t, archive.AddFS(os.DirFS(n.Dir)), archive.Close(), file.Close())
}

func TestTheDataOfEveryReleaseOpens(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("pg_dump"); err != nil {
		t.Skip("needs pg_dump and psql")
	}
	archives, _ := filepath.Glob("testdata/releases/*.zip")
	current := filepath.Join(t.TempDir(), "current.zip")
	if *keepRelease != "" {
		current = filepath.Join("testdata", "releases", *keepRelease+".zip")
	}
	writeRelease(t, current)
	for _, path := range append(archives, current) {
		for _, form := range []string{"sqlite", "postgres", "backup"} {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".zip")+"/"+form, func(t *testing.T) { openRelease(t, path, form) })
		}
	}
}

func openRelease(t *testing.T, path, form string) {
	url := ""
	if form == "postgres" {
		url = dbtest.PostgresURL(t)
	}
	n := netxtest.New(t, url)
	archive, err := zip.OpenReader(path)
	noErrors(t, err)
	noErrors(t, os.CopyFS(n.Dir, archive), archive.Close())
	runProgram(t, n.Dir, "chmod", "-R", "go=", "data")
	switch form {
	case "postgres":
		noErrors(t, os.Remove(filepath.Join(n.DataDir, db.File)))
		runProgram(t, n.Dir, "psql", "--quiet", "--set=ON_ERROR_STOP=1", "--file=postgres.sql", url)
	case "backup":
		noErrors(t, os.Rename(n.DataDir, n.DataDir+"-old"))
		n.Run("restore", "netx.backup", "--key-from", "data-old")
	}
	var manifest releaseManifest
	text, err := os.ReadFile(filepath.Join(n.Dir, "manifest.json"))
	noErrors(t, err, json.Unmarshal(text, &manifest))
	report, _, _ := n.Try("", "doctor")
	wantText(t, report, `"check":"database","status":"ok"`)
	rows := countRows(t, n.DataDir, url)
	for table, had := range manifest.Rows {
		if rows[table] < had {
			t.Errorf("%s had %d rows, and has %d", table, had, rows[table])
		}
	}
	// The demo's routers are long gone, and their ports may be anyone's: nothing here logs in.
	wantText(t, n.Run("audit", "--action", "command", "--device", manifest.Device), "show version")
	client := n.Serve("--no-collect-on-change").Client("/mcp?groups=all", manifest.Key)
	wantText(t, client.Call("listManagedNe", nil).Raw, manifest.Device)
	for _, tool := range client.RPC("tools/list", nil).Get("result.tools").Array() {
		if tool.Get("annotations.readOnlyHint").Bool() && !tool.Get("annotations.openWorldHint").Bool() {
			text, _ := client.Try(tool.Get("name").Str, nil)
			wantText(t, text, `!"error":"internal`)
		}
	}
}
