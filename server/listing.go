package server

import (
	"bytes"
	"net/http"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"
)

// Most of the SDK's time for a listing goes to encoding the same bytes again. So its answer is kept, and
// replayed for a request that differs in nothing but its id; the SDK has judged everything else already.

// listing is a request without its id, and every header that the SDK reads.
type listing struct {
	before, after                string
	version, method, contentType string
}

const maxListingRequest = 2 << 10

// plainID matches the ids that the SDK echoes byte for byte.
var plainID = regexp.MustCompile(`^(0|[1-9][0-9]{0,14}|"[\w.:-]{1,80}")$`)

func listingKey(r *http.Request, method string, body []byte) (key listing, id string, ok bool) {
	if method != "tools/list" || r.Method != http.MethodPost || len(body) > maxListingRequest || r.Header["Last-Event-Id"] != nil {
		return key, "", false
	}
	text := string(body)
	found := gjson.Get(text, "id")
	if found.Index == 0 || !plainID.MatchString(found.Raw) {
		return key, "", false
	}
	return listing{text[:found.Index], text[found.Index+len(found.Raw):],
		r.Header.Get("Mcp-Protocol-Version"), r.Header.Get("Mcp-Method"), r.Header.Get("Content-Type")}, found.Raw, true
}

const replyStart = `{"jsonrpc":"2.0","id":`

var noCache = []string{"no-cache, no-transform"}

func (v *view) answerListing(w http.ResponseWriter, key listing, id string) bool {
	rest, ok := v.listings.Get(key)
	if !ok {
		return false
	}
	h := w.Header()
	h["Content-Type"], h["Cache-Control"] = applicationJSON, noCache
	h["Content-Length"] = []string{strconv.Itoa(len(replyStart) + len(id) + len(rest))}
	_, _ = w.Write([]byte(replyStart + id)) // the client has gone
	_, _ = w.Write(rest)
	return true
}

func (v *view) keepListing(key listing, id string, request, reply []byte) {
	ids := 0
	for name := range gjson.ParseBytes(request).ForEach {
		if name.Str == "id" {
			ids++
		}
	}
	if rest, ok := bytes.CutPrefix(reply, []byte(replyStart+id)); ok && ids == 1 && bytes.HasPrefix(rest, []byte(`,"result":`)) {
		v.listings.Add(key, rest)
	}
}
