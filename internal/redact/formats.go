package redact

import (
	"slices"
	"strings"
	"unicode"
)

// hashFormats names the hashes and ciphers that start with $id$.
var hashFormats = [...]struct{ prefix, name string }{
	{"$1$", "md5-crypt"}, {"$apr1$", "md5-crypt"}, {"$5$", "sha256-crypt"}, {"$6$", "sha512-crypt"},
	{"$2a$", "bcrypt"}, {"$2b$", "bcrypt"}, {"$2y$", "bcrypt"}, {"$y$", "yescrypt"}, {"$sha1$", "sha1-crypt"},
	{"$8$", "type8"}, {"$9$", "type9"}, {"$14$", "type14"}, {"$pbkdf2", "pbkdf2"}, {"$c$", "cipher"}, {"$h$", "hash"},
	{"$1a$", irreversible}, {"$1b$", irreversible}, {"$1c$", irreversible}, {"$1d$", irreversible},
}

// irreversible is Huawei's hash, which may hold any printable character.
const irreversible = "irreversible-cipher"

// fences stand at both ends of a Huawei ciphertext.
var fences = [...]string{"%^%#", "%@%@", "%$%$", "%#%#", "%+%#", "@%@%"}

func formatTriggers() []string {
	triggers := slices.Concat([]string{"private key", `":"`, `": "`}, fences[:], credentialWords)
	for _, f := range hashFormats {
		triggers = append(triggers, f.prefix)
	}
	return triggers
}

// formatOf names the encoding of a value that describes itself.
func formatOf(value string) string {
	if len(value) < 8 {
		return ""
	}
	for _, f := range hashFormats {
		if strings.HasPrefix(value, f.prefix) {
			return f.name
		}
	}
	if fenceAt(value) != "" {
		return "cipher"
	}
	return ""
}

func fenceAt(s string) string {
	for _, f := range fences {
		if strings.HasPrefix(s, f) {
			return f
		}
	}
	return ""
}

func isHash(c byte) bool { return isAlnum(c) || strings.IndexByte("./$+=-_", c) >= 0 }

// formats is the safety net: it finds what is a secret by its form, whatever the words around it.
func (s *scanner) formats(line string, at int) {
	word, documents, plain := at, 0, len(line)
	for i := at; i < len(line); i++ {
		switch line[i] {
		case ' ', '\t':
			word = i + 1
		case '$':
			if format := formatOf(line[i:]); format != "" {
				end := skip(line, i, isHash)
				if format == irreversible {
					end = skip(line, i, notSpace)
				}
				if end-i >= 10 {
					s.add(line, i, end, "")
				}
				i = end - 1
			}
		case '%', '@':
			if fence := fenceAt(line[i:]); fence != "" {
				start, end := word, skip(line, i, notSpace) // a lone fence is part of a secret that was wrapped
				if n := strings.LastIndex(line[i:end], fence); n >= len(fence) {
					start, end = i, i+n+len(fence)
				}
				s.add(line, start, end, "cipher")
				i = end - 1
			}
		case '7':
			if i == word && strings.HasPrefix(line[i:], "7 ") {
				if end := skip(line, i+2, notSpace); looksType7(line[i+2 : end]) {
					s.add(line, i+2, end, "type7")
				}
			}
		case '{':
			if documents == 0 && s.nesting < maxNesting && strings.HasPrefix(line[i:], `{"`) {
				documents++
				if s.json(line, i) > i {
					plain = i
				}
			}
		case 'P':
			if strings.HasPrefix(line[i:], "PRIVATE KEY") && strings.Contains(line[max(at, i-32):i], "BEGIN ") {
				i = s.openKey(line, at, i) - 1
			}
		}
	}
	// Whatever an answer would hide must go here: a filter or a search could spell it out, and a page would show it.
	for _, sp := range credentials(line[at:plain], nil) {
		s.add(line, at+sp.start, at+sp.end, "")
	}
}

// looksType7 is true of hexadecimal that is not just a number and decodes to five or more printable characters.
func looksType7(value string) bool {
	if len(value) < 12 || isNumber(value) {
		return false
	}
	plain, ok := decodeType7(value)
	return ok && !strings.ContainsFunc(plain, func(r rune) bool { return r < ' ' || r > '~' })
}

// urlPassword is the place of the password, if the colon at i is that of scheme://user:password@host.
func urlPassword(s string, i int) (start, end int) {
	if !strings.HasPrefix(s[i:], "://") {
		return 0, 0
	}
	// People type passwords unescaped, so the host is taken to follow the last @.
	port := false
	quoted := strings.HasSuffix(strings.TrimRightFunc(s[max(0, i-16):i], unicode.IsLetter), `"`)
	for j := i + 3; j < len(s) && notSpace(s[j]) && (s[j] != '"' || !quoted && start > 0 && end == 0 && (!port || j == start)) && !strings.HasPrefix(s[j:], "://"); j++ {
		switch c := s[j]; {
		case c == '[' && j == i+3, c == '/' && (start == 0 || port && j > start):
			return min(start, end), end
		case c == ':' && start == 0:
			start, port = j+1, true
		case c == '@' && start > 0:
			end, port = j, false
		case !isDigit(c):
			port = false
		}
	}
	return min(start, end), end
}

// privateKey follows a PEM block from line to line.
type privateKey struct {
	open   bool
	margin bool // its lines start with a diff's marks
	body   *strings.Builder
	first  int // its first span
}

// openKey starts a block whose header has "PRIVATE KEY" at i, and returns how far it read.
func (s *scanner) openKey(line string, at, i int) int {
	body := skip(line, i+len("PRIVATE KEY"), func(c byte) bool { return c == ' ' })
	if strings.HasPrefix(line[body:], "BLOCK") {
		body += len("BLOCK")
	}
	if !strings.HasPrefix(line[body:], "---") {
		return body
	}
	s.key = privateKey{open: true, body: &strings.Builder{}, margin: !strings.HasPrefix(line[at:], "-----B") && !isSpace(line[at])}
	return s.keyPart(line, skip(line, body, func(c byte) bool { return c == '-' }))
}

func (s *scanner) keyLine(line string, at int) {
	if s.key.margin && at < len(line) && (line[at] == '+' || line[at] == '-') {
		at++
	}
	// A block that was cut short ends at the first line of ordinary words.
	if content := strings.TrimSpace(line[at:]); strings.Contains(content, " ") && !strings.Contains(content, ":") && !strings.Contains(content, "END ") {
		s.key.open = false
		return
	}
	s.keyPart(line, at)
}

// keyPart masks from at to the block's footer or the end of the line, and returns where that is.
func (s *scanner) keyPart(line string, at int) int {
	end := find(line, at, "END ")
	s.key.open = end == len(line)
	start := skip(line[:end], at, isSpace)
	part := strings.TrimRight(line[start:end], "- \t\r")
	if hidden(part) {
		return end
	}
	continues := s.key.body.Len() > 0
	if !continues {
		s.key.first = len(s.spans)
	}
	s.key.body.WriteString(part)
	s.spans = append(s.spans, span{start: start, end: start + len(part), encoding: "private-key", continues: continues})
	s.spans[s.key.first].value = s.key.body.String()
	return end
}
