package tools

import (
	"context"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"
)

// Writing says whether a tool makes a record or changes one.
type Writing bool

// The two.
const (
	Creating Writing = false
	Changing Writing = true
)

// DefineWrite declares a tool that writes a record of type R. Its arguments are the fields of Key, and those
// fields of R that have a doc tag. When Changing, none of R's is required and those tagged fixed are left out.
// The handler calls apply on a record, which sets just the fields that the caller named.
func DefineWrite[Key, R, Out any](spec Spec, writing Writing, handler func(ctx context.Context, call *Call, key Key, apply func(*R) error) (Out, error)) *Tool {
	type both struct {
		Key    Key
		Record R
	}
	t := reflect.TypeFor[both]()
	input := &param{kind: "object"}
	for i, part := range []reflect.Type{t.Field(0).Type, t.Field(1).Type} {
		for _, f := range describe(part, "").fields {
			if i == 1 && (f.doc == "" || writing == Changing && part.FieldByIndex(f.index).Tag.Get("fixed") == "true") {
				continue
			}
			f.index, f.required = slices.Concat([]int{i}, f.index), f.required && (i == 0 || writing == Creating)
			input.fields = append(input.fields, f)
		}
	}
	return &Tool{Spec: spec, Kind: KindTool, input: input, run: func(ctx context.Context, call *Call, args gjson.Result) (any, error) {
		var in both
		bind := func() error { return input.bindFields(reflect.ValueOf(&in).Elem(), args, "") }
		if err := bind(); err != nil {
			return nil, err
		}
		return handler(ctx, call, in.Key, func(record *R) error {
			in.Record = *record
			err := bind()
			*record = in.Record
			return err
		})
	}}
}
