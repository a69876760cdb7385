package tools

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"netx/internal/redact"
)

// audited is the arguments with their secrets masked. The value of one that the tool doesn't take
// is left out as well, since it may be a secret under a misspelt name.
func audited(call *Call, tool *Tool, args gjson.Result) string {
	if !args.IsObject() {
		return ""
	}
	text := append(make([]byte, 0, min(len(args.Raw), 4096)), '{')
	for key, value := range args.ForEach {
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = append(append(text, key.Raw...), ':')
		if tool == nil || !slices.ContainsFunc(tool.input.fields, func(f *param) bool { return f.name == key.Str && !f.secret }) {
			text = append(text, `"`+redact.Mark+`"`...)
		} else {
			text = appendMasked(text, value, 0)
		}
	}
	return string(redact.JSON(append(text, '}'), call.Token))
}

// login is user:password@host, as people type it where an address is asked for.
var login = regexp.MustCompile(`^([\w.\\-]+:)[^\s/]\S*(@\S+)$`)

// appendMasked masks each string as if a router had printed it: a refused command may be a line of configuration.
func appendMasked(text []byte, value gjson.Result, depth int) []byte {
	switch {
	case len(text) > 8192 || depth > 8: // more than the log keeps
		return append(text, `"…"`...)
	case value.Type == gjson.String && strings.Contains(value.Str, "@") && login.MatchString(value.Str):
		return gjson.AppendJSONString(text, login.ReplaceAllString(value.Str, "${1}"+redact.Mark+"${2}"))
	case value.Type == gjson.String && strings.ContainsAny(value.Str, " \t\n$"):
		return gjson.AppendJSONString(text, redact.Mask(nil, value.Str))
	case value.Type != gjson.JSON:
		return append(text, value.Raw...)
	}
	brackets := "[]"
	if value.IsObject() {
		brackets = "{}"
	}
	text = append(text, brackets[0])
	first := len(text)
	for key, item := range value.ForEach {
		if len(text) > first {
			text = append(text, ',')
		}
		if value.IsObject() {
			text = append(append(text, key.Raw...), ':')
		}
		if text = appendMasked(text, item, depth+1); len(text) > 8192 {
			break
		}
	}
	return append(text, brackets[1])
}
