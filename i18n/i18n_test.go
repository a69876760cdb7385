package i18n

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		accept         string
		fallback, want Lang
	}{
		{"", Chinese, Chinese}, {"zh-CN,zh;q=0.9,en;q=0.8", English, Chinese}, {"zh-TW", English, Chinese},
		{"en-GB", Chinese, English}, {"fr", Chinese, Chinese}, {"fr, zh;q=0.5", English, Chinese},
		{"*", Chinese, Chinese}, {";;;", English, English},
	} {
		if got := Match(c.accept, c.fallback); got != c.want {
			t.Errorf("Match(%q, %v) = %v, want %v", c.accept, c.fallback, got, c.want)
		}
	}
}

func TestStoredMessageKeepsItsArgumentsAsText(t *testing.T) {
	stored, _ := json.Marshal(M("port %d of %q: %s", 8890, "100%s", M("The call was cancelled.")))
	var m Msg
	if err := json.Unmarshal(stored, &m); err != nil {
		t.Fatal(err)
	}
	if got, want := m.In(Chinese), `port 8890 of "100%s": 调用已取消。`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// TestTranslations prints each missing entry as a line to paste into zh/.
func TestTranslations(t *testing.T) {
	used := sourceTexts(t)
	translated := map[string]string{}
	names, _ := fs.Glob(files, "zh/*.yaml")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		var pairs map[string]string
		if err := yaml.Unmarshal(text, &pairs); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for english, chinese := range pairs {
			if other := translated[english]; other != "" {
				t.Errorf("%s: %q is also in %s", name, english, other)
			}
			translated[english] = name
			if used[english] == "" {
				t.Errorf("%s: no code uses %q", name, english)
			}
			if chinese == "" || verbs(english) != verbs(chinese) {
				t.Errorf("%s: %q is empty or takes other arguments than its English", name, english)
			}
		}
	}
	for english, file := range used {
		if translated[english] == "" {
			t.Errorf("%s: missing %q: \"\"", file, english)
		}
	}
}

var verb = regexp.MustCompile(`%(\[\d+\])?[sdvq]`)

func verbs(format string) int {
	return len(verb.FindAllString(strings.ReplaceAll(format, "%%", ""), -1))
}

// sourceTexts finds every format given to i18n.M, a fault constructor or Hint, or a template's t, and every doc tag.
func sourceTexts(t *testing.T) map[string]string {
	used := map[string]string{}
	fset := token.NewFileSet()
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".html") {
			return templateTexts(path, used)
		}
		if strings.HasSuffix(path, "node_modules") && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(fset, path, nil, 0)
		if err != nil {
			return err
		}
		ast.Inspect(file, func(n ast.Node) bool {
			if f, ok := n.(*ast.Field); ok && f.Tag != nil {
				tag, _ := strconv.Unquote(f.Tag.Value)
				if doc := reflect.StructTag(tag).Get("doc"); doc != "" {
					used[doc] = path
				}
			}
			call, ok := n.(*ast.CallExpr)
			if !ok {
				return true
			}
			if at := formatIndex(call); at >= 0 {
				format, ok := constant(call.Args[at])
				switch {
				case !ok && !call.Ellipsis.IsValid():
					t.Errorf("%s: the format must be a literal", fset.Position(call.Pos()))
				case ok && verbs(format) != len(call.Args)-at-1:
					t.Errorf("%s: the arguments don't fit the format", fset.Position(call.Pos()))
				case ok && format != "%s":
					used[format] = path
				}
			}
			return true
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return used
}

var templateText = regexp.MustCompile(`(?:\{\{-? ?|\()t ("(?:[^"\\]|\\.)*")`)

func templateTexts(path string, used map[string]string) error {
	text, err := os.ReadFile(path)
	for _, match := range templateText.FindAllSubmatch(text, -1) {
		format, _ := strconv.Unquote(string(match[1]))
		used[format] = path
	}
	return err
}

func formatIndex(call *ast.CallExpr) int {
	sel, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return -1
	}
	pkg, _ := sel.X.(*ast.Ident)
	switch {
	case sel.Sel.Name == "Hint" && len(call.Args) > 0, pkg != nil && pkg.Name == "i18n" && sel.Sel.Name == "M":
		return 0
	case pkg != nil && pkg.Name == "fault" && len(call.Args) > 1 && sel.Sel.Name != "Is":
		return 1
	}
	return -1
}

func constant(e ast.Expr) (string, bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		s, err := strconv.Unquote(e.Value)
		return s, err == nil
	case *ast.BinaryExpr:
		a, okA := constant(e.X)
		b, okB := constant(e.Y)
		return a + b, okA && okB
	}
	return "", false
}
