package tools

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
)

// bindFields fills a struct from a JSON object. It reads arguments as they were meant, since some clients
// send every value as a string: "5" is 5, and a null is an argument left out. Anything else is refused.
func (p *param) bindFields(dst reflect.Value, object gjson.Result, path string) error {
	given := make([]gjson.Result, len(p.fields))
	for key, value := range object.ForEach {
		i := slices.IndexFunc(p.fields, func(f *param) bool { return f.name == key.Str })
		switch {
		case i < 0 && len(p.fields) == 0:
			return fault.Invalid("invalid_argument", "There is no argument %q.", path+clip.Brief(key.Str)).Hint("This tool takes no arguments.")
		case i < 0:
			return fault.Invalid("invalid_argument", "There is no argument %q.", path+clip.Brief(key.Str)).
				Hint("Choose from: %s.", strings.Join(p.fieldNames(), ", "))
		case given[i].Exists():
			return fault.Invalid("invalid_argument", "The argument %s is given twice.", path+key.Str).Hint("Give it once.")
		}
		given[i] = value
	}
	for i, f := range p.fields {
		value := given[i]
		if f.absent(value) {
			if f.required {
				return fault.Invalid("invalid_argument", "The argument %s is required.", path+f.name).Hint("%s", f.help())
			}
			if value = f.fallback; !value.Exists() {
				continue
			}
		}
		if err := f.bind(dst.FieldByIndex(f.index), value, path+f.name); err != nil {
			return err
		}
	}
	return nil
}

func (p *param) absent(value gjson.Result) bool {
	return value.Type == gjson.Null || value.Type == gjson.String && value.Str == "" && (p.kind != "string" || p.enum != nil)
}

func (p *param) help() i18n.Msg {
	if p.doc == "" {
		return i18n.M("See the tool's input schema.")
	}
	return i18n.Msg{Format: p.doc}
}

func (p *param) bind(dst reflect.Value, value gjson.Result, path string) error {
	if dst.Kind() == reflect.Pointer {
		dst.Set(reflect.New(dst.Type().Elem()))
		dst = dst.Elem()
	}
	if value.Type == gjson.String && p.kind != "string" {
		value = p.reread(value)
	}
	switch {
	case p.custom != nil:
		return dst.Addr().Interface().(Binder).Bind(value, path)
	case p.kind == "number" && value.Type == gjson.Number:
		dst.SetFloat(p.clamp(value.Num))
	case p.kind == "string" && value.Type == gjson.String:
		return p.bindString(dst, value.Str, path)
	case p.kind == "boolean" && value.IsBool():
		dst.SetBool(value.Bool())
	case p.kind == "integer" && value.Type == gjson.Number && value.Num == math.Trunc(value.Num):
		dst.SetInt(int64(p.clamp(value.Num)))
	case p.kind == "array" && value.IsArray():
		return p.bindItems(dst, value, path)
	case p.kind == "object" && value.IsObject():
		return p.bindFields(dst, value, path+".")
	default:
		return fault.Invalid("invalid_argument", "The argument %s must be of type %s.", path, p.kind).Hint("%s", p.help())
	}
	return nil
}

// reread returns the value that a string spells, or the string if it spells none of the right type.
func (p *param) reread(value gjson.Result) gjson.Result {
	text := strings.TrimSpace(value.Str)
	switch {
	case p.kind == "boolean":
		if b, err := strconv.ParseBool(strings.ToLower(text)); err == nil {
			return gjson.Parse(strconv.FormatBool(b))
		}
	case p.kind == "array" && p.item.kind == "string" && !strings.HasPrefix(text, "["):
		items := []string{value.Str}
		if p.list {
			items = strings.Split(text, ",")
			for i := range items {
				items[i] = strings.TrimSpace(items[i])
			}
		}
		array, _ := json.Marshal(items) // strings always encode
		return gjson.ParseBytes(array)
	case json.Valid([]byte(text)):
		return gjson.Parse(text)
	}
	return value
}

func (p *param) clamp(n float64) float64 {
	const exact = 1<<53 - 1
	if p.min != nil {
		n = max(n, *p.min)
	}
	if p.max != nil {
		n = min(n, *p.max)
	}
	return max(-exact, min(n, exact))
}

func (p *param) bindString(dst reflect.Value, text, path string) error {
	if dst.Kind() == reflect.Slice {
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return fault.Invalid("invalid_argument", "The argument %s must be of type %s.", path, "base64").Hint("%s", p.help())
		}
		dst.SetBytes(data)
		return nil
	}
	if p.enum != nil {
		i := slices.IndexFunc(p.enum, func(v string) bool { return strings.EqualFold(v, strings.TrimSpace(text)) })
		if i < 0 {
			return NotAmong(path, text, p.enum...)
		}
		text = p.enum[i]
	}
	dst.SetString(text)
	return nil
}

func (p *param) bindItems(dst reflect.Value, array gjson.Result, path string) error {
	dst.Set(reflect.MakeSlice(dst.Type(), 0, 0))
	for _, item := range array.ForEach {
		n := dst.Len()
		if p.max != nil && n >= int(*p.max) {
			return fault.Invalid("invalid_argument", "The argument %s takes at most %d items.", path, int(*p.max)).Hint("%s", p.help())
		}
		dst.Grow(1)
		dst.SetLen(n + 1)
		if err := p.item.bind(dst.Index(n), item, path+"["+strconv.Itoa(n)+"]"); err != nil {
			return err
		}
	}
	return nil
}

// NotAmong refuses an argument whose value is none of its choices.
func NotAmong[T ~string](argument, value string, choices ...T) error {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fault.Invalid("invalid_argument", "The argument %s can't be %q.", argument, clip.Brief(value)).Hint("Choose from: %s.", strings.Join(names, ", "))
}
