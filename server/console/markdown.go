package console

import (
	"bytes"
	"html"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// withoutHTML leaves out the parsers of raw HTML, so that "show interface <port>" keeps all its words.
func withoutHTML(parsers []util.PrioritizedValue) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	})
}

var markdownToHTML = goldmark.New(goldmark.WithParser(parser.NewParser(
	parser.WithBlockParsers(withoutHTML(parser.DefaultBlockParsers())...),
	parser.WithInlineParsers(withoutHTML(parser.DefaultInlineParsers())...),
	parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
)), goldmark.WithExtensions(extension.Strikethrough, extension.TaskList,
	extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))))

// markdown renders text whoever wrote it: HTML stays text, and dangerous links are dropped. Code that is one of the
// names in lacking is marked.
func markdown(text []byte, lacking ...string) (template.HTML, error) {
	var out bytes.Buffer
	err := markdownToHTML.Convert(text, &out)
	var marks []string
	for _, name := range lacking {
		name = html.EscapeString(name) + "</code>"
		marks = slices.Concat(marks, []string{"<code>" + name, `<code class="lacking">` + name})
	}
	return template.HTML(strings.NewReplacer(marks...).Replace(out.String())), err
}
