package terminal

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// KnownEncoding reports whether name can be a Target's Encoding: "" for UTF-8, or gbk, gb2312, gb18030, big5, latin1...
func KnownEncoding(name string) bool { return encodingNamed(name) != nil }

func encodingNamed(name string) encoding.Encoding {
	if name == "" {
		return unicode.UTF8
	}
	e, err := htmlindex.Get(name)
	if err != nil {
		return nil
	}
	// Prompts are found before decoding, which rules out UTF-16 and the like.
	if ascii, _ := e.NewDecoder().String("r1#\x1b[K"); ascii != "r1#\x1b[K" {
		return nil
	}
	return e
}
