package skills

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const markdownType = "text/markdown"

var (
	markdown = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Footnote)).Parser()
	// A double underscore parts identifiers, since clients call a tool mcp__netx__getManagedNe.
	identifier = regexp.MustCompile(`[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*`)
	htmlAnchor = regexp.MustCompile(`\s(?:id|name)=["']([^"']+)`)
)

// Page is what netx needs to know of a Markdown file.
type Page struct {
	Code    []Snippet
	Links   []Snippet
	Anchors map[string]bool // in lower case
}

// Snippet is the text of a code span or block, or the target of a link.
type Snippet struct {
	Line     int
	Text     string
	Language string // of a fenced block
}

func (f *File) isMarkdown() bool { return f.MIME == markdownType && !f.Binary }

// ParsePage reads a Markdown file.
func ParsePage(data []byte) Page {
	_, body, firstLine := splitFrontmatter(data)
	var lineEnds []int
	for i, c := range body {
		if c == '\n' {
			lineEnds = append(lineEnds, i)
		}
	}
	lineAt := func(offset int) int {
		before, _ := slices.BinarySearch(lineEnds, offset)
		return firstLine + before
	}
	p := Page{Anchors: map[string]bool{}}
	addBlock := func(n ast.Node, language []byte) {
		if lines := n.Lines(); lines.Len() > 0 {
			p.Code = append(p.Code, Snippet{lineAt(lines.At(0).Start), string(lines.Value(body)), strings.ToLower(string(language))})
		}
	}
	addLink := func(n ast.Node, target []byte) {
		p.Links = append(p.Links, Snippet{Line: lineAt(n.Pos()), Text: string(util.UnescapePunctuations(target))})
	}
	addAnchors := func(html *text.Segments) {
		for _, m := range htmlAnchor.FindAllSubmatch(html.Value(body), -1) {
			p.Anchors[strings.ToLower(string(m[1]))] = true
		}
	}
	headings := map[string]int{}
	walk(markdown.Parse(text.NewReader(body)), func(n ast.Node) {
		switch n := n.(type) {
		case *ast.CodeSpan:
			p.Code = append(p.Code, Snippet{Line: lineAt(n.Pos()), Text: plainText(n, body)})
		case *ast.CodeBlock:
			addBlock(n, nil)
		case *ast.FencedCodeBlock:
			addBlock(n, n.Language(body))
		case *ast.Link:
			addLink(n, n.Destination)
		case *ast.Image:
			addLink(n, n.Destination)
		case *ast.RawHTML:
			addAnchors(n.Segments)
		case *ast.HTMLBlock:
			addAnchors(n.Lines())
		case *ast.Heading:
			anchor := slug(plainText(n, body))
			earlier := headings[anchor]
			headings[anchor]++
			if earlier > 0 {
				anchor += "-" + strconv.Itoa(earlier)
			}
			p.Anchors[anchor] = true
		}
	})
	return p
}

func walk(root ast.Node, visit func(ast.Node)) {
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // fails only if this function does
		if entering {
			visit(n)
		}
		return ast.WalkContinue, nil
	})
}

func plainText(root ast.Node, source []byte) string {
	var b strings.Builder
	walk(root, func(n ast.Node) {
		if t, ok := n.(*ast.Text); ok {
			b.Write(t.Value(source))
		}
	})
	return b.String()
}

// slug is a heading's anchor as GitHub makes it. goldmark's own ids would drop Chinese.
func slug(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimSpace(heading))
}

func mentions(files []File) []string {
	var names []string
	for _, f := range files {
		if f.isMarkdown() {
			for _, code := range ParsePage(f.Data).Code {
				names = append(names, identifier.FindAllString(code.Text, -1)...)
			}
		}
	}
	slices.Sort(names)
	return slices.Clone(slices.Compact(names))
}
