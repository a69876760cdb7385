//go:build unix

package skills

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"netx/i18n"
)

var groups = []string{"ops", "topology", "biz-monitor", "insight", "automation", "workspace"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, root, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
	must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
}

func entry(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\n"
}

func open(root string) (*Library, *bytes.Buffer) {
	var log bytes.Buffer
	return Open(root, groups, slog.New(slog.NewTextHandler(&log, nil))), &log
}

func find(t *testing.T, l *Library, name string) *Skill {
	t.Helper()
	s, ok := l.Current().ByName(name)
	if !ok {
		t.Fatalf("no skill %s", name)
	}
	return s
}

func paths(s *Skill) string {
	var names []string
	for _, f := range s.Files {
		names = append(names, f.Path)
	}
	return strings.Join(names, " ")
}

func TestAgentSkillLoadsAsItIs(t *testing.T) {
	root := t.TempDir()
	text := "\ufeff---\r\nname: pdf\r\ndescription: >\r\n  Fills\r\n  forms.\r\nmetadata: {since: 2026-01-02, 1: .inf, n: 2}\r\n---\r\n" +
		"Prose names inProse, code `inSpan(x)`.\r\n\r\n```\r\nmcp__netx__inBlock\r\n```\r\n"
	write(t, root, "ops/pdf/SKILL.md", text)
	write(t, root, "ops/pdf/A.md", "    indented\n")
	write(t, root, "ops/pdf/assets/a.png", "\x89PNG\x00")
	write(t, root, "ops/pdf/scripts/__init__.py", "`notMarkdown`")
	for _, dropping := range []string{".env", ".git/config", "SKILL.md~", "#SKILL.md#", "a.swp", "4913", "Thumbs.db"} {
		write(t, root, "ops/pdf/"+dropping, "x")
	}
	l, log := open(root)
	s := find(t, l, "pdf")
	png, _ := s.File("./assets/a.png")
	first, _ := s.File("")
	_, escaped := s.File("../pdf/SKILL.md")
	for _, c := range [][2]string{
		{paths(s), "SKILL.md A.md assets/a.png scripts/__init__.py"},
		{string(first.Data), text},
		{s.Dir + " " + s.Description, "ops Fills forms."},
		{string(s.Frontmatter), `{"description":"Fills forms.\n","metadata":{"1":".inf","n":2,"since":"2026-01-02"},"name":"pdf"}`},
		{strings.Join(s.Mentions, " "), "inBlock inSpan indented mcp netx x"},
		{fmt.Sprintln(png.MIME, png.Binary, first.MIME, first.Binary, escaped), "image/png true text/markdown false false\n"},
		{newFile("a", nil).Digest, "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
		{log.String(), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestBuiltInSkillsAndTheirOverlay(t *testing.T) {
	for _, root := range []string{".", "", filepath.Join(t.TempDir(), "missing")} {
		l, log := open(root)
		if find(t, l, "netx-ops"); log.Len() > 0 {
			t.Errorf("root %q logs %s", root, log)
		}
	}
	root := t.TempDir()
	write(t, root, "insight/netx-ops/SKILL.md", entry("netx-ops", "Ours."))
	l, _ := open(root)
	if s := find(t, l, "netx-ops"); s.Description != "Ours." || paths(s) != Entry {
		t.Errorf("not replaced: %s, %s", s.Description, paths(s))
	}
}

func TestBrokenSkillHarmsNoOther(t *testing.T) {
	text := func(s string) func(string) { return func(dir string) { write(t, dir, Entry, s) } }
	for want, spoil := range map[string]func(dir string){
		"must start with front matter": text("# Title\n"),
		"line=3 problem=\"The front":   text(entry("bad", "Use: this")),
		"that of the folder":           text(entry("other", "x")),
		"single hyphens":               text("---\n---\n"),
		"description must be":          text(entry("bad", strings.Repeat("x", 1025))),
		"not UTF-8":                    text(entry("bad", "\xba\xcb")),
		"no SKILL.md":                  func(dir string) { must(t, os.Remove(dir+"/SKILL.md")) },
		"in a circle":                  func(dir string) { must(t, os.Symlink(".", dir+"/loop")) },
		"16 MiB":                       func(dir string) { write(t, dir, "big", ""); must(t, os.Truncate(dir+"/big", 1<<32)) },
		"512 files": func(dir string) {
			for i := range maxFiles {
				write(t, dir, fmt.Sprint(i), "")
			}
		},
	} {
		root := t.TempDir()
		write(t, root, "ops/good/SKILL.md", entry("good", "x"))
		write(t, root, "ops/bad/SKILL.md", entry("bad", "x"))
		spoil(root + "/ops/bad")
		l, log := open(root)
		find(t, l, "good")
		if _, ok := l.Current().ByName("bad"); ok || !strings.Contains(log.String(), want) {
			t.Errorf("%s: published %v, log %s", want, ok, log)
		}
	}
}

func TestNothingLeavesTheRootOrHangs(t *testing.T) {
	outer := t.TempDir()
	root := outer + "/root"
	write(t, outer, "out/SKILL.md", entry("out", "x"))
	write(t, root, "ops/a/SKILL.md", entry("a", "x"))
	write(t, root, "shared.md", "x")
	for link, target := range map[string]string{
		"ops/out": "../../out", "ops/a/up.md": "../../../out/SKILL.md", "ops/a/abs": outer + "/out", "ops/a/in.md": "../../shared.md",
	} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	must(t, syscall.Mkfifo(root+"/ops/a/pipe", 0o644))
	l, _ := open(root)
	if _, ok := l.Current().ByName("out"); ok || paths(find(t, l, "a")) != "SKILL.md in.md" {
		t.Errorf("out: %v, files: %s", ok, paths(find(t, l, "a")))
	}
	if _, log := open(root + "/ops/a/pipe"); !strings.Contains(log.String(), "not a directory") {
		t.Errorf("a FIFO as the root logs %q", log)
	}
}

func TestWatchFollowsTheDisk(t *testing.T) {
	outer := t.TempDir()
	root := outer + "/etc/skills"
	l, log := open(root)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	done := make(chan error, 1)
	go func() { done <- l.Watch(ctx) }()
	await := func(name, description string) {
		t.Helper()
		for start := time.Now(); time.Since(start) < 10*time.Second; time.Sleep(5 * time.Millisecond) {
			if s, ok := l.Current().ByName(name); ok && s.Description == description || !ok && description == "" {
				t.Logf("%s %q after %v", name, description, time.Since(start))
				return
			}
		}
		t.Fatalf("%s never became %q", name, description)
	}
	put := func(dir, description string) {
		t.Helper()
		write(t, root, dir+"/SKILL.md", entry(filepath.Base(dir), description))
		await(filepath.Base(dir), description)
	}
	relink := func(target, link string) {
		must(t, os.Symlink(target, link+".tmp"))
		must(t, os.Rename(link+".tmp", link))
	}

	put("ops/a", "new root")
	put("ops/a", "edited")
	put("topology/b", "new group")

	write(t, root, "ops/a/.save", entry("a", "replaced"))
	must(t, os.Rename(root+"/ops/a/.save", root+"/ops/a/SKILL.md"))
	await("a", "replaced")

	write(t, root, "ops/a/SKILL.md", "broken")
	put("topology/b", "beside a broken one")
	put("topology/b", "and again")
	await("a", "replaced")

	must(t, os.RemoveAll(root+"/ops"))
	await("a", "")

	must(t, os.Symlink("..data/ops", root+"/ops"))
	for _, version := range []string{"..v1", "..v2"} { // as Kubernetes updates a ConfigMap
		write(t, root, version+"/ops/c/SKILL.md", entry("c", version))
		relink(version, root+"/..data")
		await("c", version)
	}

	must(t, os.Mkdir(root+"/topology/d", 0o755))
	must(t, os.Symlink("../../.shared/d.md", root+"/topology/d/SKILL.md"))
	for _, version := range []string{"linked", "target replaced"} {
		write(t, root, ".shared/new", entry("d", version))
		must(t, os.Rename(root+"/.shared/new", root+"/.shared/d.md"))
		await("d", version)
	}

	write(t, outer, "next/skills/ops/e/SKILL.md", entry("e", "swapped"))
	must(t, os.Rename(outer+"/etc", outer+"/old"))
	relink("next", outer+"/etc")
	await("e", "swapped")
	await("b", "")
	put("ops/e", "edited after the swap")

	stop()
	must(t, <-done)
	if n := strings.Count(log.String(), "must start with front matter"); n != 1 {
		t.Errorf("the broken edit was logged %d times", n)
	}
	before := l.Current()
	write(t, root, "ops/e/SKILL.md", entry("e", "edited after the swap"))
	if l.reload(nil); l.Current() != before {
		t.Error("the same content made a new set")
	}
}

var tools = ToolArgs{"execManagedNe": {"ne_id", "commands", "targets"}, "listManagedNe": {"keyword"}}

func TestCheck(t *testing.T) {
	lines := [][2]string{ // a line, and its problem; ´ stands for a backtick
		{"# 故障 `OSPF`: steps", ""},
		{"[a](ref/b.md#same-1) [b](#故障-ospf-steps) [c](https://example.com/%zz) [d](ref/) [e](ref/b.md#Here)", ""},
		{"[a](netx://skills/ops/a/ref/b.md) [b](../a/SKILL.md) ![c](ref/a%20b.png)", ""},
		{"[a](gone.md)", `"gone.md" leads to no published file`},
		{"[a](../../../etc/passwd)", "no published file"},
		{"[a](ref/b.md#gone)", "no heading of ref/b.md"},
		{"execManagedNee(x=1) in prose, ´ifIndex´, ´getter´, ´parseInt(x)´, ´a.listAll()´", ""},
		{"´execManagedNE´", "Did you mean execManagedNe?"},
		{"´list_managed_nes´", "Did you mean listManagedNe?"},
		{"´listRouters()´", "listRouters is written as a call"},
		{`´rebootRouter {"id": 1}´`, "rebootRouter is written as a call"},
		{`´execManagedNe(ne_id="a, b=c", targets=[{x: 1, y: 2}], commands: ['\', z=1'])´`, ""},
		{`´execManagedNe(ne_id=1, command="x")´`, `no argument "command". It takes: ne_id, commands, targets.`},
		{`´netx call listManagedNe '{"q": 1}'´`, `no argument "q"`},
		{"´´´js", ""},
		{"listFiles({a: 1})", ""},
		{"execManagedNe({", ""},
		{`  "ne_id": {"inner": 1},`, ""},
		{`  "wait": true})`, `no argument "wait"`},
		{"´´´", ""},
	}
	root, text := t.TempDir(), entry("a", "x")
	want := [][2]string{{"misc:0", "matches no group"}}
	for i, line := range lines {
		text += strings.ReplaceAll(line[0], "´", "`") + "\n"
		if line[1] != "" {
			want = append(want, [2]string{fmt.Sprint("ops/a/SKILL.md:", i+5), line[1]})
		}
	}
	want = append(want, [2]string{"topology/a:0", "ops already has"})
	write(t, root, "ops/a/SKILL.md", text)
	write(t, root, "ops/a/ref/b.md", "# Same\n# Same\n<a id=\"here\"></a> [up](../SKILL.md) [spec](ref/b.md)\n")
	write(t, root, "ops/a/ref/a b.png", "\x00")
	write(t, root, "misc/m/SKILL.md", entry("m", "x"))
	write(t, root, "topology/a/SKILL.md", entry("a", "x"))

	got := slices.DeleteFunc(Check(root, groups, tools), func(p Problem) bool { return !strings.HasPrefix(p.File, root) })
	if len(got) != len(want) {
		t.Fatalf("got %v\nwant %q", got, want)
	}
	for i, p := range got {
		if fmt.Sprint(p.File, ":", p.Line) != root+"/"+want[i][0] || !strings.Contains(p.Text.String(), want[i][1]) {
			t.Errorf("got %v, want %q", p, want[i])
		}
	}
}

func FuzzSkillText(f *testing.F) {
	f.Add(entry("a", "x") + "# h\n[a](b#c) `execManagedNe(a='\\'', b: {c})`\n```\nlistX {\"a\":1}\n```")
	f.Add("---\nname: &n a\ndescription: *n\n<<: {1: 2001-01-01}\n---")
	c := newCatalog(tools)
	f.Fuzz(func(t *testing.T, text string) {
		s := &Skill{Name: "a", Files: []File{newFile(Entry, []byte(text))}}
		if _, problem := s.describe(); problem.IsZero() && !bytes.Contains(s.Frontmatter, []byte(`"name":"a"`)) {
			t.Fatalf("front matter %s", s.Frontmatter)
		}
		for _, code := range ParsePage([]byte(text)).Code {
			c.check(code, func(line int, _ i18n.Msg) {
				if line < 1 || line > strings.Count(text, "\n")+1 {
					t.Fatalf("line %d", line)
				}
			})
		}
	})
}
