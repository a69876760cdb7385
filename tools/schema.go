package tools

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"netx/i18n"
)

// param is an argument, or the struct of them, as its Go type and tags declare it:
//
//	json      its name
//	doc       its help, in English
//	required  "true" if it must be given
//	default   its value when absent
//	min, max  a number is clamped to them; an array takes at most max items
//	enum      the comma list of a string's values
//	list      "true" if a string given for this array is a comma list
//	secret    "true" if its value must not be audited
//
// A pointer stays nil when its argument is absent. An embedded struct's fields count as the outer one's.
type param struct {
	name     string
	index    []int
	kind     string // JSON Schema's name for its type
	doc      string
	required bool
	fallback gjson.Result
	min, max *float64
	enum     []string
	list     bool
	secret   bool
	custom   Binder
	item     *param   // of an array
	fields   []*param // of an object
}

// Binder is an argument whose shape tags can't declare. A pointer to the argument's type implements it.
type Binder interface {
	Schema(i18n.Lang) *jsonschema.Schema
	Bind(value gjson.Result, path string) error
}

func describe(t reflect.Type, tag reflect.StructTag) *param {
	bound := func(key string) *float64 {
		if n, err := strconv.ParseFloat(tag.Get(key), 64); err == nil {
			return &n
		}
		return nil
	}
	p := &param{doc: tag.Get("doc"), min: bound("min"), max: bound("max"),
		required: tag.Get("required") == "true", list: tag.Get("list") == "true", secret: tag.Get("secret") == "true"}
	p.name, _, _ = strings.Cut(tag.Get("json"), ",")
	if enum := tag.Get("enum"); enum != "" {
		p.enum = strings.Split(enum, ",")
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	p.custom, _ = reflect.New(t).Interface().(Binder)
	switch kind := t.Kind(); {
	case p.custom != nil:
		p.kind = p.custom.Schema(i18n.English).Type
	case kind == reflect.Float64:
		p.kind = "number"
	case kind == reflect.String, t == reflect.TypeFor[[]byte]():
		p.kind = "string"
	case kind == reflect.Bool:
		p.kind = "boolean"
	case kind == reflect.Int, kind == reflect.Int64:
		p.kind = "integer"
	case kind == reflect.Slice:
		p.kind, p.item = "array", describe(t.Elem(), "")
	case kind == reflect.Struct:
		p.kind = "object"
		for _, f := range reflect.VisibleFields(t) {
			if !f.Anonymous && f.IsExported() {
				field := describe(f.Type, f.Tag)
				field.index = f.Index
				p.fields = append(p.fields, field)
			}
		}
	default:
		panic("an argument can't be a " + t.String())
	}
	if fallback, ok := tag.Lookup("default"); ok {
		if p.kind == "string" {
			fallback = strconv.Quote(fallback)
		}
		p.fallback = gjson.Parse(fallback)
	}
	return p
}

func (p *param) fieldNames() []string {
	names := make([]string, len(p.fields))
	for i, f := range p.fields {
		names[i] = f.name
	}
	return names
}

// Schema is the tool's input schema. It has no unions or combinators, which some clients refuse.
func (t *Tool) Schema(lang i18n.Lang) *jsonschema.Schema { return t.input.schema(lang, t.MaxItems) }

func (p *param) schema(lang i18n.Lang, maxItems map[string]int) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: p.kind, Description: i18n.Msg{Format: p.doc}.In(lang)}
	if p.custom != nil {
		own := p.custom.Schema(lang)
		own.Description = cmp.Or(s.Description, own.Description)
		return own
	}
	if p.fallback.Exists() {
		s.Default = json.RawMessage(p.fallback.Raw)
	}
	for _, value := range p.enum {
		s.Enum = append(s.Enum, value)
	}
	switch p.kind {
	case "array":
		s.Items = p.item.schema(lang, maxItems)
		if p.min != nil {
			s.MinItems = new(int(*p.min))
		}
		if limit, ok := maxItems[p.name]; ok {
			s.MaxItems = &limit
		} else if p.max != nil {
			s.MaxItems = new(int(*p.max))
		}
	case "object":
		s.Properties, s.PropertyOrder = map[string]*jsonschema.Schema{}, p.fieldNames()
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // written as false
		for _, f := range p.fields {
			s.Properties[f.name] = f.schema(lang, maxItems)
			if f.required {
				s.Required = append(s.Required, f.name)
			}
		}
	default:
		s.Minimum, s.Maximum = p.min, p.max
	}
	return s
}
