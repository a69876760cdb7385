package checks

import (
	"strings"
	"testing"
)

func TestAFileReadsAsItWasMeantOrNamesItsMistake(t *testing.T) {
	const clean = "slug: mine\nlabel: My check\ncategory: routing\nseverity: low\ncontrols:\n  PCI: 1.10\nfails: device.role == 'core'\n"
	edited := func(from, to string) string { return strings.ReplaceAll(clean, from, to) }
	for _, text := range []string{clean, edited(" ", "\u00a0"), edited("routing", "Routing."), edited("routing", "ｒｏｕｔｉｎｇ"), edited("PCI", "ｐｃｉ"),
		"--- # ours\n" + clean + "...\n# the end\n"} {
		f := compileFile("mine.yaml", text)
		if len(f.errs) > 0 || len(f.checks) != 1 {
			t.Fatalf("%q: %v", text, f.errs)
		}
		c := f.checks[0]
		want(t, text, [3]string{c.English.Label, c.Category, c.Controls["PCI"]}, [3]string{"My check", "routing", "1.10"})
	}
	for text, problem := range map[string]string{
		edited("  ", "\t"):                 "line 6: indent with spaces",
		"```yaml\n" + clean + "```\n":      "line 1: remove Markdown's",
		edited("My check", ""):             "it needs a label",
		edited("My check", "Core: MTU"):    `line 2: mend the indent, or put text that holds ": "`,
		clean + "subject: {device.name}\n": "line 8: put text that starts with {",
		"- slug: mine\n":                   "in place of a list",
		clean + "...\n" + clean:            "start the next check with ---",
		clean + "--- {slug: other}\n":      "start the next check with ---",
	} {
		if f := compileFile("mine.yaml", text); len(f.errs) != 1 || !strings.Contains(f.errs[0].Error(), problem) {
			t.Errorf("%q: %v", text, f.errs)
		}
	}
}
