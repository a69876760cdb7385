package checks

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"

	"netx/internal/parse"
)

// An expression reads objects, whose fields are functions. A value that netx doesn't have is an error that is an
// Outcome. CEL's && and || ignore an error only where the other side decides, so unknown is never taken for false.

// errAbsent is what a field gives when has() is false of it.
var errAbsent error = NoValue

type field struct {
	kind *types.Type
	get  func(object any) (any, error)
}

func fieldOf[T any](kind *types.Type, get func(T) (ref.Val, error)) field {
	return field{kind, func(object any) (any, error) { return get(object.(T)) }}
}

// opaque is the part of ref.Val that netx's objects share.
type opaque struct{}

func (opaque) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }
func (opaque) ConvertToType(ref.Type) ref.Val            { return types.NewErr("use one of the object's fields") }
func (opaque) Equal(ref.Val) ref.Val                     { return types.NewErr("compare the objects' fields") }

var emptyList = types.NewRefValList(types.DefaultTypeAdapter, nil)

func listOf[T ref.Val](items []T) ref.Val {
	if len(items) == 0 {
		return emptyList
	}
	values := make([]ref.Val, len(items))
	for i, item := range items {
		values[i] = item
	}
	return types.NewRefValList(types.DefaultTypeAdapter, values)
}

func textList(items []string) ref.Val { return types.NewStringList(types.DefaultTypeAdapter, items) }

// objects tells CEL the fields of each type.
type objects struct {
	types.Provider
	fields map[string]map[string]field
}

func (o objects) FindStructType(name string) (*types.Type, bool) {
	if o.fields[name] == nil {
		return o.Provider.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
}

func (o objects) FindStructFieldNames(name string) ([]string, bool) {
	return slices.Collect(maps.Keys(o.fields[name])), o.fields[name] != nil
}

// presence starts the name of the field that stands for has(). CEL's own test can't answer "unknown".
const presence = "has "

func (o objects) FindStructFieldType(name, fieldName string) (*types.FieldType, bool) {
	fieldName, test := strings.CutPrefix(fieldName, presence)
	f, ok := o.fields[name][fieldName]
	if get := f.get; test {
		f = field{types.BoolType, func(object any) (any, error) {
			_, err := get(object)
			if err == nil || errors.Is(err, errAbsent) {
				return types.Bool(err == nil), nil
			}
			return nil, err
		}}
	}
	return &types.FieldType{Type: f.kind, GetFrom: f.get, IsSet: func(any) bool { return true }}, ok
}

func expandHas(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	if args[0].Kind() != ast.SelectKind {
		return nil, factory.NewError(args[0].ID(), "has() takes a field, as in has(row.description)")
	}
	return factory.NewSelect(args[0].AsSelect().Operand(), presence+args[0].AsSelect().FieldName()), nil
}

// baseEnv has all that a check can read but its row and its parameters.
var baseEnv = sync.OnceValues(func() (*cel.Env, error) {
	registry, err := types.NewRegistry()
	if err != nil {
		return nil, err
	}
	fields := map[string]map[string]field{deviceType.TypeName(): deviceFields(), lineType.TypeName(): lineFields(), driftType.TypeName(): driftFields()}
	options := append(lineFunctions(), ext.Strings(), cel.CrossTypeNumericComparisons(true), cel.ParserExpressionSizeLimit(8<<10),
		cel.ASTValidators(cel.ValidateRegexLiterals()), cel.Macros(cel.GlobalMacro("has", 1, expandHas)),
		cel.Variable("device", deviceType), cel.Variable("config", lineType), cel.Variable("drift", driftType))
	for _, t := range parse.Tables {
		fields[rowTypes[t].TypeName()] = rowFields(t)
		options = append(options, cel.Variable(t.Name, types.NewListType(rowTypes[t])))
	}
	return cel.NewEnv(append(options, cel.CustomTypeProvider(objects{registry, fields}))...)
})
