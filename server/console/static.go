package console

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"sync"

	"github.com/klauspost/compress/gzhttp"
)

//go:embed all:static
var staticFiles embed.FS

var staticTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

type bundle struct {
	name    string // changes with the content, so browsers keep it for good
	content []byte
}

// bundles joins the files of each type, in the order of their names.
var bundles = sync.OnceValue(func() map[string]bundle {
	all := map[string]bundle{}
	for extension := range staticTypes {
		var content []byte
		names, _ := fs.Glob(staticFiles, "static/*"+extension) // the pattern is sound
		for _, name := range names {
			text, _ := staticFiles.ReadFile(name) // it was just listed
			content = append(content, text...)
		}
		sum := sha256.Sum256(content)
		all[extension] = bundle{"netx-" + hex.EncodeToString(sum[:6]) + extension, content}
	}
	return all
})

func staticPath(extension string) string { return "/static/" + bundles()[extension].name }

func serveStatic(w http.ResponseWriter, r *http.Request) {
	extension := path.Ext(r.PathValue("file"))
	b, ok := bundles()[extension]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if b.name == r.PathValue("file") { // during an upgrade, a replica may be asked for another's
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", staticTypes[extension])
	_, _ = w.Write(b.content) // the browser has gone
}

// compressed pads what it compresses by a random amount, so that a page's size doesn't give its text away.
var compressed, _ = gzhttp.NewWrapper(gzhttp.CompressionLevel(1), gzhttp.EnableZstd(false), gzhttp.RandomJitter(64, 0, false)) // the options are sound
