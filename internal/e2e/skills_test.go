package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"netx/internal/netxtest"
)

func TestSkills(t *testing.T) {
	t.Parallel()
	n := netxtest.New(t, "")
	c := n.Serve().Client("/mcp?groups=ops", n.Key("ne:read"))
	const text = "---\nname: night-shift\ndescription: Our own checks.\n---\nCall `execManagedNe`. See [the map](site%20map.png).\n"
	n.Write("skills/ops/night-shift/site map.png", "\x89PNG\xff")
	n.Write("skills/ops/night-shift/SKILL.md", text)
	n.Write("skills/ops/broken/SKILL.md", "---\nname: [\n")
	n.Write("skills/misc/stray/SKILL.md", "---\nname: stray\ndescription: In no group.\n---\n")
	netxtest.Eventually(t, "the new skill", func() bool { return strings.Contains(c.RPC("prompts/list", nil).Body, "night-shift") })
	wantText(t, c.RPC("resources/list", nil).Body, "netx://skills/ops/netx-ops/SKILL.md", "night-shift/site%20map.png", "!stray", "!broken")

	read := func(uri string) netxtest.Response { return c.RPC("resources/read", map[string]string{"uri": uri}) }
	resource := read("netx://skills/ops/night-shift/SKILL.md").Get("result.contents.0")
	served := resource.Get("text").Str
	wantEqual(t, "the text comes first, as written", strings.HasPrefix(served, text), true)
	wantText(t, served, "`execManagedNe` needs the scope ne:exec")
	wantText(t, resource.Get("_meta.netx.unavailableTools").Raw, "execManagedNe", "!getManagedNe")
	wantEqual(t, "the prompt", c.RPC("prompts/get", `{"name":"night-shift"}`).Get("result.messages.0.content.text").Str, served)
	byTool, _ := c.Try("getNetxSkill", `{"name":"night-shift"}`)
	wantEqual(t, "the tool", byTool, served)
	wantEqual(t, "a binary file", read("netx://skills/ops/night-shift/site%20map.png").Get("result.contents.0.blob").Str, "iVBOR/8=")
	c.Fail("skill_file_not_found", "getNetxSkill", `{"name":"night-shift","file":"../../../data/auth/master_key"}`)

	entry := c.RPC("skills/get", `{"uri":"skill://night-shift/SKILL.md"}`).Get("result.skill")
	wantEqual(t, "the digest", entry.Get("resources.0.digest").Str, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))))
	wantEqual(t, "the extension's text", read(entry.Get("uri").Str).Get("result.contents.0.text").Str, text)

	n.Run("skills", "check", "--skills-root", filepath.Join(netxtest.Root(t), "skills"))
	stdout, _, status := n.Try("", "skills", "check")
	wantEqual(t, "status", status, 1)
	wantText(t, stdout, "broken", "!night-shift", "!built-in")
}
