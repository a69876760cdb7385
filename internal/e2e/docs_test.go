package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"netx/internal/cli"
	"netx/internal/netxtest"
	"netx/skills"
)

// manual is every page of the docs, by its path from the repository's top.
func manual(t *testing.T) map[string]skills.Page {
	root, pages := netxtest.Root(t), map[string]skills.Page{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "skills/README.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			noErrors(t, err)
			pages[strings.TrimPrefix(path, root+string(filepath.Separator))] = skills.ParsePage(text)
		}
	}
	return pages
}

// TestDocsNameRealFlags checks the commands that stand in sentences and tables, which are too partial to run.
func TestDocsNameRealFlags(t *testing.T) {
	t.Parallel()
	model := cli.NewParser(&cli.Root{}).Model
	known := map[string]bool{"NETX_API_TOKEN": true, "NETX_NETBOX_TOKEN": true, "NETX_FONT": true} // variables that are no flag's
	noErrors(t, kong.Visit(model, func(v kong.Visitable, next kong.Next) error {
		if flag, ok := v.(*kong.Flag); ok {
			known["--"+flag.Name], known["--"+flag.Tag.Negatable] = true, true
			known["--no-"+flag.Name] = known["--no-"+flag.Name] || flag.Tag.Negatable != ""
			for _, variable := range flag.Envs {
				known[variable] = true
			}
		}
		return next(nil)
	}))
	flags, variables := regexp.MustCompile(`\B--[a-z][a-z-]*`), regexp.MustCompile(`\bNETX_[A-Z_]*[A-Z]\b`)
	for name, page := range manual(t) {
		for _, code := range page.Code {
			named, words := variables.FindAllString(code.Text, -1), strings.Fields(code.Text)
			if !strings.Contains(code.Text, "\n") && len(words) > 0 {
				if words[0] == "netx" || strings.HasPrefix(words[0], "--") {
					named = append(named, flags.FindAllString(code.Text, -1)...)
				}
				if words[0] == "netx" && !namesCommand(model.Node, words[1:]) {
					t.Errorf("%s:%d: there is no command %s", name, code.Line, code.Text)
				}
				if i := slices.Index(words, "go"); i >= 0 {
					for j := range words {
						words[j] = strings.Trim(words[j], "'")
					}
					if err := checkGo(t, words[i+1:]); err != nil {
						t.Errorf("%s:%d: %v", name, code.Line, err)
					}
				}
			}
			for _, word := range named {
				if !known[word] && !strings.HasPrefix(word, "NETX_TEST_") && !strings.HasPrefix(word, "NETX_BENCH_") {
					t.Errorf("%s:%d: netx has no %s", name, code.Line, word)
				}
			}
		}
	}
}

// namesCommand reports whether words start with the names of commands below node, as far as they go.
func namesCommand(node *kong.Node, words []string) bool {
	if len(words) == 0 || len(node.Children) == 0 || words[0][0] < 'a' || words[0][0] > 'z' {
		return true
	}
	for _, child := range node.Children {
		if child.Name == words[0] {
			return namesCommand(child, words[1:])
		}
	}
	return node.DefaultCmd != nil
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, linked := manual(t), map[string]bool{"README.md": true}
	for name, page := range pages {
		for _, link := range page.Links {
			target, err := url.Parse(link.Text)
			if noErrors(t, err); target.IsAbs() {
				continue
			}
			path := name
			if target.Path != "" {
				path = filepath.Join(filepath.Dir(name), target.Path)
				linked[path] = true
			}
			if _, err := os.Stat(filepath.Join(netxtest.Root(t), path)); err != nil {
				t.Errorf("%s:%d: %s leads to no file", name, link.Line, link.Text)
			} else if target.Fragment != "" && !pages[path].Anchors[target.Fragment] {
				t.Errorf("%s:%d: %s leads to no heading", name, link.Line, link.Text)
			}
		}
	}
	for name := range pages {
		if !linked[name] {
			t.Errorf("no page links to %s", name)
		}
	}
}

// An example of source is an excerpt of the file that its first line names, so it can't stop working unnoticed.
func TestDocsQuoteRealCode(t *testing.T) {
	t.Parallel()
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	quoted := 0
	for name, page := range manual(t) {
		for _, code := range page.Code {
			if code.Language != "go" && !strings.HasPrefix(code.Text, "# internal/") {
				continue
			}
			quoted++
			comment, rest, _ := strings.Cut(code.Text, " ")
			path, excerpt, _ := strings.Cut(rest, "\n")
			source, err := os.ReadFile(filepath.Join(netxtest.Root(t), path))
			for part := range strings.SplitSeq(excerpt, comment+" …") {
				if !strings.Contains(squeeze(string(source)), squeeze(part)) {
					t.Errorf("%s:%d: %s doesn't hold %q: %v", name, code.Line, path, part, err)
				}
			}
		}
	}
	if quoted == 0 {
		t.Error("no example was found")
	}
}
