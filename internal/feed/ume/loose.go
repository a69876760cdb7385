package ume

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var separators = strings.NewReplacer("-", "", "_", "")

// fold makes one name of zte-alarms:is-cleared, isCleared and is_cleared.
func fold(key string) string {
	return separators.Replace(strings.ToLower(key[strings.LastIndexByte(key, ':')+1:]))
}

func isScalar(v gjson.Result) bool { return v.Type == gjson.Number || v.Str != "" }

// maxDepth bounds the search, since each level reads the text below it again.
const maxDepth = 8

// find returns the shallowest value that fits and has one of the folded names.
func find(root gjson.Result, fits func(gjson.Result) bool, names ...string) gjson.Result {
	level := []gjson.Result{root}
	for range maxDepth {
		var next []gjson.Result
		for _, parent := range level {
			for key, value := range parent.ForEach {
				if slices.Contains(names, fold(key.Str)) && fits(value) {
					return value
				} else if value.Type == gjson.JSON {
					next = append(next, value)
				}
			}
		}
		level = next
	}
	return gjson.Result{}
}

// listIn finds the list with one of the names. RESTCONF leaves an empty list out, so a reply that holds no value
// at all is empty. One that holds anything else is not understood, and must not be taken for an empty list.
func listIn(root gjson.Result, names ...string) ([]gjson.Result, bool) {
	if root.IsArray() {
		return root.Array(), true
	} else if list := find(root, gjson.Result.IsArray, names...); list.Exists() {
		return list.Array(), true
	}
	return nil, hollow(root, maxDepth)
}

func hollow(v gjson.Result, depth int) bool {
	if v.Type != gjson.JSON || depth == 0 {
		return v.Type == gjson.Null
	}
	for _, child := range v.ForEach {
		if !hollow(child, depth-1) {
			return false
		}
	}
	return true
}

// fields are an object's values by their folded names.
type fields map[string]gjson.Result

func fieldsOf(object gjson.Result) fields {
	f := fields{}
	for key, value := range object.ForEach {
		f[fold(key.Str)] = value
	}
	return f
}

// text is the first of the named values that isn't blank.
func (f fields) text(names ...string) string {
	for _, name := range names {
		if text := strings.TrimSpace(f[name].String()); text != "" {
			return text
		}
	}
	return ""
}
