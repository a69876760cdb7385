package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// credentialNames are the keys that JSON drops, in the notation of named.
var credentialNames = []string{
	"*password", "*passwords", "*passwd", "*passphrase", "*pwd", "*secret", "*token", "*apikey", "*privatekey",
	"*secretkey", "*accesskey", "*sharedkey", "*psk", "*credential", "*credentials", "authorization",
	"proxyauthorization", "*cookie", "*passwordhash", "*passwordenc", "*passwordencrypted", "*tokenhash",
	"*tokenvalue", "*privatekeypem",
}

var lookalikes = []string{"*pagetoken", "nexttoken", "continuationtoken", "progresstoken"}

// credentialWords has a part of everything that credentials finds.
var credentialWords = []string{
	"passw", "passph", "pass_", "pass-", "pwd", "secret", "token", "psk", "credential", "authorization", "cookie",
	"apikey", "api_key", "api-key", "private", "accesskey", "access_key", "access-key", "shared", "bearer ", "://", "netx_",
}

var credentialHints = sync.OnceValue(func() *finder { return newFinder(append([]string{`\u00`, `:\/`}, credentialWords...)) })

func isCredential(name string) bool {
	is := func(want string) bool { return named(name, want) }
	return slices.ContainsFunc(credentialNames, is) && !slices.ContainsFunc(lookalikes, is)
}

// minKnown keeps a known value too short to be a credential from blotting out ordinary text.
const minKnown = 4

// JSON drops the members of doc that name credentials, unless they are only true, false or null. Inside
// strings it masks the known values, API keys, bearer tokens, passwords in URLs, and values assigned to a
// credential's name. All else stays byte for byte; with nothing to mask, the result is doc itself.
func JSON(doc []byte, known ...string) []byte {
	text := unsafe.String(unsafe.SliceData(doc), len(doc)) // only read, and not kept
	hints := credentialHints()
	if !hints.in(text) && !mayHold(text, known) {
		return doc
	}
	var out []byte
	done := 0 // doc is in out up to here
	for i := 0; i < len(text); {
		open := find(text, i, `"`)
		end := -1
		if open < len(text) {
			end = closingQuote(text, open)
		}
		if end < 0 {
			// Arguments that aren't JSON are audited too: what is left is read as text.
			if open < len(text) || i == 0 && !json.Valid(doc) {
				return append(append(out, text[done:i]...), replace(text[i:], credentials(text[i:], known))...)
			}
			break
		}
		raw := text[open+1 : end]
		i = end + 1
		if !hints.in(raw) && !mayHold(raw, known) {
			continue
		}
		decoded := unescapeJSON.decode(raw)
		if colon := skip(text, i, isSpace); colon < len(text) && text[colon] == ':' && isCredential(decoded) {
			start := skip(text, colon+1, isSpace)
			if stop := valueEnd(text, start); !isFlag(text[start:stop]) {
				out = append(out, text[done:open]...)
				if i = skip(text, stop, isSpace); i < len(text) && text[i] == ',' {
					i = skip(text, i+1, isSpace)
				} else {
					out, i = bytes.TrimSuffix(bytes.TrimRight(out, " \t\r\n"), []byte(",")), stop
				}
				done = i
				continue
			}
		}
		spans := credentials(decoded, known)
		unescapeJSON.locate(raw, open+1, spans)
		for _, sp := range spans {
			out = append(append(out, text[done:sp.start]...), Mark...)
			done = sp.end
		}
	}
	if done == 0 {
		return doc
	}
	return append(out, text[done:]...)
}

func isFlag(value string) bool { return value == "true" || value == "false" || value == "null" }

// mayHold reports whether raw has a known value in it, or escapes that might hide one.
func mayHold(raw string, known []string) bool {
	for _, k := range known {
		if len(k) >= minKnown && (strings.Contains(raw, k) || skip(k, 0, isName) < len(k) && strings.Contains(raw, `\`)) {
			return true
		}
	}
	return false
}

// valueEnd is where the JSON value at i ends.
func valueEnd(text string, i int) int {
	for depth := 0; i < len(text); {
		switch text[i] {
		case '"':
			if i = closingQuote(text, i); i < 0 {
				return len(text)
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		default:
			if depth == 0 {
				return skip(text, i, isLiteral)
			}
		}
		if depth < 0 {
			return i
		}
		if i++; depth == 0 {
			return i
		}
	}
	return i
}

func isToken(c byte) bool { return isAlnum(c) || strings.IndexByte("-._~+/=", c) >= 0 }

// credentials finds them in free text.
func credentials(text string, known []string) []span {
	var spans []span
	add := func(start, end int) {
		if !hidden(text[start:end]) {
			spans = append(spans, span{start: start, end: end})
		}
	}
	for _, k := range known {
		if len(k) >= minKnown && !strings.Contains(Mark, k) {
			for i := find(text, 0, k); i < len(text); i = find(text, i+len(k), k) {
				add(i, i+len(k))
			}
		}
	}
	for i := 0; i < len(text); i++ {
		start, end := 0, 0
		switch text[i] {
		case ':', '=':
			if start, end = urlPassword(text, i); start == end {
				start, end = assigned(text, i)
			}
		case 'n':
			const prefix, digits = "netx_", 43
			if strings.HasPrefix(text[i:], prefix) {
				if n := skip(text, i+len(prefix), isAlnum); n-i-len(prefix) >= digits {
					start, end = i, n
				}
			}
		case 'b', 'B':
			// "a bearer token" is prose; a token is long, or has more than letters.
			if hasPrefixFold(text[i:], "bearer ") {
				from := skip(text, i+len("bearer "), func(c byte) bool { return c == ' ' })
				value := strings.TrimRight(text[from:skip(text, from, isToken)], ".")
				if !strings.HasSuffix(value, "=") || len(value) >= 20 && !strings.HasPrefix(text[from+len(value):], `"`) {
					if len(value) >= 20 || len(value) >= 6 && skip(value, 0, isLetter) < len(value) {
						start, end = from, from+len(value)
					}
				}
			}
		}
		if start < end {
			add(start, end)
		}
		i = max(i, end-1)
	}
	return merge(spans)
}

// prose is what follows "password:" in a sentence.
var prose = strings.Fields("a an the is it not no use set give pass must missing required invalid expired revoked " +
	"see ask same in on from unknown wrong empty incorrect unable cannot permission")

// assigned is the place of the value, if the ":" or "=" at i follows the name of a credential.
func assigned(text string, i int) (start, end int) {
	to := i
	for to > 0 && to > i-3 && strings.IndexByte(` "'`, text[to-1]) >= 0 {
		to--
	}
	from := to
	for from > 0 && from > to-48 && isName(text[from-1]) {
		from--
	}
	name := text[from:to]
	if len(name) < 3 || !isCredential(name) {
		return 0, 0
	}
	blank := func(c byte) bool { return c == ' ' || c == '\t' }
	start = skip(text, i+1, blank)
	if named(name, "*authorization") {
		// Routers use the word too, so only an HTTP scheme makes it a credential.
		start = skip(text, start, func(c byte) bool { return c == '"' })
		if !hasPrefixFold(text[start:], "bearer ") && !hasPrefixFold(text[start:], "basic ") {
			return 0, 0
		}
		start = skip(text, skip(text, start, isLetter), blank)
		return start, skip(text, start, isToken)
	}
	if start == len(text) || strings.HasPrefix(text[start:], Mark) || strings.HasPrefix(text[start:], "${") ||
		to < i && text[to] == '"' && (text[start] == '{' || text[start] == '[') ||
		strings.HasSuffix(text[:from], "unrecognized ") || strings.HasSuffix(text[:from], "unexpected ") {
		return 0, 0
	}
	if c := text[start]; c == '"' || c == '\'' {
		if q := closingQuote(text, start); q > 0 {
			if q+1 < len(text) && notSpace(text[q+1]) && strings.IndexByte(`,;&)]}.</>\'"`, text[q+1]) < 0 {
				return start, skip(text, q, notSpace) // the quotes are the secret's own characters
			}
			return start + 1, q
		}
		if end = find(text, start, "\n"); strings.Trim(text[start+1:end], "; \r") == "" { // it closes a prompt
			return 0, 0
		}
		return start, end
	}
	inQuery := from > 0 && (text[from-1] == '?' || text[from-1] == '&')
	end = skip(text, start, func(c byte) bool { return notSpace(c) && (!inQuery || c != '&' && c != '"') })
	value := strings.TrimRight(text[start:end], ",;")
	if strings.Count(value, `"`) == 1 { // it closes a quoted description
		value = strings.TrimSuffix(value, `"`)
	}
	if strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">") || isState(value) || text[i] == ':' && slices.Contains(prose, strings.ToLower(value)) {
		return end, end
	}
	return start, start + len(value)
}
