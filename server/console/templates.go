package console

import (
	"embed"
	"html/template"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"netx/i18n"
	"netx/internal/db"
)

//go:embed templates/*.html
var templateFiles embed.FS

type templateKey struct {
	file string
	lang i18n.Lang
}

var templates sync.Map // of templateKey to *template.Template

// templateFor is the layout around one page. It is parsed when first needed, so a server that only assistants use holds none.
// Files named *.part.html define what several pages share.
func templateFor(file string, lang i18n.Lang) *template.Template {
	key := templateKey{file, lang}
	t, ok := templates.Load(key)
	if !ok {
		t = template.Must(template.New("layout.html").Funcs(functions(lang)).
			ParseFS(templateFiles, "templates/layout.html", "templates/*.part.html", "templates/"+file+".html"))
		templates.Store(key, t)
	}
	return t.(*template.Template)
}

var numbers = message.NewPrinter(language.English)

func functions(lang i18n.Lang) template.FuncMap {
	return template.FuncMap{
		"t":       func(format string, args ...any) string { return i18n.M(format, args...).In(lang) },
		"say":     func(m i18n.Msg) string { return m.In(lang) },
		"ago":     func(at db.Time) string { return ago(at).In(lang) },
		"count":   func(n any) string { return numbers.Sprintf("%d", n) },
		"add":     func(a, b int) int { return a + b },
		"list":    func(items ...string) []string { return items },
		"split":   func(text string) []string { return strings.Split(text, ",") },
		"join":    strings.Join,
		"segment": url.PathEscape, // for a name within a link's path
		"static":  staticPath,
		"word":    func(value any) string { return word(value).In(lang) },
		"choice":  func(chosen string, values []string) choice { return choice{chosen, values} },
		"prose":   func(text string) (template.HTML, error) { return markdown([]byte(text)) },
	}
}

func ago(at db.Time) i18n.Msg {
	switch since := db.Now().Sub(at); {
	case at == 0:
		return i18n.M("never")
	case since < -time.Minute:
		return i18n.Msg{Literal: at.String()[:len(time.DateOnly)]}
	case since < time.Minute:
		return i18n.M("just now")
	case since < 2*time.Hour:
		return i18n.M("%d min ago", int(since.Minutes()))
	case since < 48*time.Hour:
		return i18n.M("%d h ago", int(since.Hours()))
	default:
		return i18n.M("%d days ago", int(since.Hours()/24))
	}
}
