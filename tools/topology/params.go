package topology

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/fault"
)

// params is an open object. Reading a key uses it up, so that what is left is what the action ignored.
type params struct {
	unused map[string]gjson.Result
	err    error // of the first key that could not be read
}

func (*params) Schema(i18n.Lang) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{
		"job_id": {Type: "string"}, "background": {Type: "boolean"}, "sync": {Type: "boolean"},
	}}
}

func (p *params) Bind(value gjson.Result, _ string) error {
	if p.unused = value.Map(); !value.IsObject() {
		p.refuse("", "object")
	}
	return p.err
}

func (p *params) refuse(key, kind string) {
	p.fail(fault.Invalid("invalid_argument", "The argument %s must be of type %s.", strings.TrimSuffix("params."+key, "."), kind).
		Hint("catalog=true lists the params of each action."))
}

func (p *params) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *params) take(key string) (value gjson.Result, given bool) {
	value = p.unused[key]
	delete(p.unused, key)
	return value, value.String() != ""
}

func (p *params) ignored() []string { return clip.First(slices.Sorted(maps.Keys(p.unused)), 50) }

func (p *params) text(key string) string {
	value, _ := p.take(key)
	return value.String()
}

func (p *params) number(key string, fallback float64) float64 {
	const most = 1e6
	value, given := p.take(key)
	if !given {
		return fallback
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(value.String()), 64)
	if err != nil || math.IsNaN(n) {
		p.refuse(key, "number")
		return fallback
	}
	return max(-most, min(n, most))
}

// size is a number that can't be negative.
func (p *params) size(key string, fallback float64) float64 { return max(0, p.number(key, fallback)) }

func (p *params) count(key string, fallback int) int { return int(p.size(key, float64(fallback))) }

func (p *params) flag(key string, fallback bool) bool {
	value, given := p.take(key)
	if !given {
		return fallback
	}
	b, err := strconv.ParseBool(value.String())
	if err != nil {
		p.refuse(key, "boolean")
	}
	return b
}

// list reads an array, or a string that spells one or is a comma list.
func (p *params) list(key string) []string {
	value, given := p.take(key)
	if !given {
		return nil
	}
	if array := gjson.Parse(value.String()); array.IsArray() {
		return each(array.Array(), gjson.Result.String)
	}
	return strings.Split(value.String(), ",")
}
