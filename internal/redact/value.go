package redact

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
)

// Credentials masks in one text what JSON masks in each string.
func Credentials(text string) string {
	if !credentialHints().in(text) {
		return text
	}
	return replace(text, credentials(text, nil))
}

// Issued is a credential that is meant for the caller, such as a new key. Value leaves it whole.
type Issued string

// Assembled is a file whose parts were masked one by one. Value leaves it whole, since a mask could run across them.
type Assembled string

// maxValueDepth is deeper than any result is nested, and ends the walk of one that refers to itself.
const maxValueDepth = 64

// Value is v with Credentials applied to each string that its exported fields lead to. It copies the parts
// that it changes, so v may be shared.
func Value(v any) any {
	if masked, changed := maskValue(reflect.ValueOf(v), 0); changed {
		return masked.Interface()
	}
	return v
}

// maskValue returns a masked copy of v, if v needs one.
func maskValue(v reflect.Value, depth int) (masked reflect.Value, changed bool) {
	// part masks a part of v, and has put store it in the copy.
	part := func(p reflect.Value, put func(reflect.Value)) {
		if m, differs := maskValue(p, depth+1); differs {
			if !changed {
				masked, changed = shallowCopy(v), true
			}
			put(m)
		}
	}
	if depth > maxValueDepth {
		return v, false
	}
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[Issued]() || v.Type() == reflect.TypeFor[Assembled]() {
			break
		}
		if text := Credentials(v.String()); text != v.String() {
			return reflect.ValueOf(text).Convert(v.Type()), true
		}
	case reflect.Interface:
		return maskValue(v.Elem(), depth+1)
	case reflect.Pointer:
		part(v.Elem(), func(m reflect.Value) { masked.Elem().Set(m) })
	case reflect.Struct:
		eachField(v.Type(), nil, func(index []int) {
			part(v.FieldByIndex(index), func(m reflect.Value) { masked.FieldByIndex(index).Set(m) })
		})
	case reflect.Slice, reflect.Array:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			doc := JSON(v.Bytes())
			return reflect.ValueOf(json.RawMessage(doc)), !bytes.Equal(doc, v.Bytes())
		}
		if v.Type().Elem().Kind() <= reflect.Complex128 { // numbers, and the bytes of files
			break
		}
		for i := range v.Len() {
			part(v.Index(i), func(m reflect.Value) { masked.Index(i).Set(m) })
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			part(item, func(m reflect.Value) { masked.SetMapIndex(key, m) })
		}
	}
	return masked, changed
}

// eachField visits the exported fields of a struct, and those of the unexported structs that it embeds.
func eachField(t reflect.Type, path []int, visit func(index []int)) {
	for field := range t.Fields() {
		if index := slices.Concat(path, field.Index); field.IsExported() {
			visit(index)
		} else if field.Anonymous && field.Type.Kind() == reflect.Struct {
			eachField(field.Type, index, visit)
		}
	}
}

func shallowCopy(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	switch v.Kind() {
	case reflect.Pointer:
		c.Set(reflect.New(v.Type().Elem()))
	case reflect.Slice:
		c.Set(reflect.AppendSlice(c, v))
	case reflect.Map:
		c.Set(reflect.MakeMap(v.Type()))
		for key, item := range v.Seq2() {
			c.SetMapIndex(key, item)
		}
	default:
		c.Set(v)
	}
	return c
}
