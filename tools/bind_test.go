package tools

import (
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"netx/internal/fault"
	"netx/internal/property"
)

type sample struct {
	Name  string   `json:"name" required:"true"`
	Size  int      `json:"size" default:"5" min:"1" max:"10"`
	Scale float64  `json:"scale"`
	On    *bool    `json:"on"`
	Order string   `json:"order" default:"asc" enum:"asc,desc"`
	IDs   []string `json:"ids" list:"true" max:"3"`
}

func bindSample(text string) (got sample, err error) {
	args, err := parseArguments([]byte(text))
	if err == nil {
		err = describe(reflect.TypeFor[sample](), "").bindFields(reflect.ValueOf(&got).Elem(), args, "")
	}
	return got, err
}

func TestArgumentsAreReadAsMeant(t *testing.T) {
	for text, want := range map[string]sample{
		`{"name":"a","size":null,"order":""}`:                                 {Name: "a", Size: 5, Order: "asc"},
		`{"name":"a","size":" 7 ","on":"TRUE","order":"Desc","ids":"x, y"}`:   {Name: "a", Size: 7, On: new(true), Order: "desc", IDs: []string{"x", "y"}},
		`{"name":"a","size":1e99,"scale":"0.5","on":false,"ids":"[\"x,y\"]"}`: {Name: "a", Size: 10, Scale: 0.5, On: new(false), Order: "asc", IDs: []string{"x,y"}},
	} {
		if got, err := bindSample(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{`{}`, `[]`, `{"name":1}`, `{"name":"a","name":"b"}`, `{"name":"a","size":1.5}`, `{"name":"a","size":"many"}`,
		`{"name":"a","on":"maybe"}`, `{"name":"a","order":"up"}`, `{"name":"a","ids":[1]}`, `{"name":"a","ids":"a,b,c,d"}`, `{"name":"a","Size":1}`} {
		if got, err := bindSample(text); !fault.Is(err, "invalid_argument") {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
}

func TestValidArgumentsSurvive(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		want := sample{rapid.String().Draw(t, "name"), rapid.IntRange(1, 10).Draw(t, "size"), rapid.Float64Range(-1e9, 1e9).Draw(t, "scale"),
			rapid.Ptr(rapid.Bool(), true).Draw(t, "on"), "desc", rapid.SliceOfN(rapid.String(), 1, 3).Draw(t, "ids")}
		text, _ := json.Marshal(want)
		if got, err := bindSample(string(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: %+v, %v", text, got, err)
		}
	})
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"name":"a","size":"7","ids":"[\"x\"]"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := bindSample(text); err == nil && (got.Size < 1 || got.Size > 10 || len(got.IDs) > 3) || err != nil && !fault.Is(err, "invalid_argument") {
			t.Errorf("%+v, %v", got, err)
		}
	})
}
