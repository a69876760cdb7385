package checks

import (
	"cmp"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// An expression is compiled CEL.
type expression func(*judge) (ref.Val, error)

// A translator turns the parts of a type-checked tree into expressions.
type translator struct {
	env  *cel.Env
	tree *ast.AST
}

// interpreted leaves a part to CEL's interpreter.
func (t translator) interpreted(e ast.Expr, counted bool) (expression, error) {
	options := []cel.ProgramOption{cel.EvalOptions(cel.OptOptimize)}
	if counted {
		options = append(options, cel.CostLimit(costLimit), cel.CostTracking(searchCost{}))
	}
	p, err := t.env.PlanProgram(ast.NewCheckedAST(ast.NewAST(e, t.tree.SourceInfo()), t.tree.TypeMap(), t.tree.ReferenceMap()), options...)
	return func(j *judge) (ref.Val, error) {
		value, details, err := p.Eval(j)
		if details != nil && details.ActualCost() != nil {
			j.spent += *details.ActualCost()
		}
		return value, err
	}, err
}

// direct joins fields and CEL's own functions with plain calls, which take a fraction of the interpreter's time.
// Any other part, such as a loop, is interpreted.
func (t translator) direct(e ast.Expr) (expression, error) {
	if known := t.tree.ReferenceMap()[e.ID()]; known != nil && known.Value != nil {
		return always(known.Value), nil
	}
	switch e.Kind() {
	case ast.LiteralKind:
		return always(e.AsLiteral()), nil
	case ast.IdentKind:
		name := e.AsIdent()
		return func(j *judge) (ref.Val, error) { return split(j.variable(name)) }, nil
	case ast.SelectKind:
		from := e.AsSelect().Operand()
		if f, ok := t.env.CELTypeProvider().FindStructFieldType(t.tree.GetType(from.ID()).TypeName(), e.AsSelect().FieldName()); ok {
			object, err := t.direct(from)
			return selection(object, f.GetFrom), err
		}
	case ast.CallKind:
		if call, err := t.call(e); call != nil || err != nil {
			return call, err
		}
	}
	return t.interpreted(e, t.outgrowsItsInput(e))
}

// outgrowsItsInput reports whether a part has a loop that loops, or searches the configuration, at each step.
// Counting slows an expression down, so a built-in one is counted only then.
func (t translator) outgrowsItsInput(e ast.Expr) bool {
	for _, loop := range ast.MatchDescendants(ast.NavigateExpr(t.tree, e), ast.KindMatcher(ast.ComprehensionKind)) {
		if len(ast.MatchDescendants(ast.NavigateExpr(t.tree, loop.AsComprehension().LoopStep()), func(e ast.NavigableExpr) bool {
			return e.Kind() == ast.ComprehensionKind || e.Kind() == ast.IdentKind && e.AsIdent() == "config"
		})) > 0 {
			return true
		}
	}
	return false
}

// call is nil for a call that is left to the interpreter.
func (t translator) call(e ast.Expr) (expression, error) {
	name, args := e.AsCall().FunctionName(), e.AsCall().Args()
	if e.AsCall().IsMemberFunction() {
		args = append([]ast.Expr{e.AsCall().Target()}, args...)
	}
	if len(args) == 0 || len(args) > 2 || name == operators.Index || name == overloads.Matches { // it compiles a regular expression once
		return nil, nil
	}
	a, errA := t.direct(args[0])
	b, errB := a, error(nil)
	if len(args) == 2 {
		b, errB = t.direct(args[1])
	}
	f := bindings()[name]
	if ids := t.tree.GetOverloadIDs(e.ID()); len(ids) == 1 {
		f = cmp.Or(bindings()[ids[0]], f)
	}
	switch err := cmp.Or(errA, errB); {
	case err != nil:
		return nil, err
	case name == operators.LogicalAnd || name == operators.LogicalOr:
		return logical(a, b, name == operators.LogicalOr), nil
	case name == operators.Equals:
		return binary(a, b, types.Equal), nil
	case name == operators.NotEquals:
		return binary(a, b, func(x, y ref.Val) ref.Val { return types.Bool(types.Equal(x, y) != types.True) }), nil
	case f != nil && len(args) == 1 && f.Unary != nil:
		return binary(a, always(nil), func(x, _ ref.Val) ref.Val { return f.Unary(x) }), nil
	case f != nil && len(args) == 2 && f.Binary != nil:
		return binary(a, b, f.Binary), nil
	}
	return nil, nil
}

// bindings has CEL's functions, by the names of their overloads and by their own.
var bindings = sync.OnceValue(func() map[string]*functions.Overload {
	all := map[string]*functions.Overload{}
	env, _ := baseEnv() // an expression has been checked in it
	for _, f := range env.Functions() {
		bound, _ := f.Bindings() // the interpreter has the calls of one that fails
		for _, o := range bound {
			all[o.Operator] = o
		}
	}
	return all
})

func always(value ref.Val) expression { return func(*judge) (ref.Val, error) { return value, nil } }

// split takes out the error that CEL passes as a value.
func split(value ref.Val) (ref.Val, error) {
	if err, ok := value.(*types.Err); ok {
		return nil, err
	}
	return value, nil
}

func selection(object expression, get func(any) (any, error)) expression {
	return func(j *judge) (ref.Val, error) {
		from, err := object(j)
		if err != nil {
			return nil, err
		}
		value, err := get(from)
		if err != nil {
			return nil, err
		}
		return value.(ref.Val), nil
	}
}

func binary(a, b expression, f func(x, y ref.Val) ref.Val) expression {
	return func(j *judge) (ref.Val, error) {
		x, err := a(j)
		if err != nil {
			return nil, err
		}
		y, err := b(j)
		if err != nil {
			return nil, err
		}
		return split(f(x, y))
	}
}

// logical is && or ||. Either side gives the answer if it has the deciding value, whatever the other's error.
func logical(a, b expression, deciding types.Bool) expression {
	return func(j *judge) (ref.Val, error) {
		x, errA := a(j)
		if errA == nil && x.(types.Bool) == deciding {
			return x, nil
		}
		y, errB := b(j)
		if errA == nil || errB == nil && y.(types.Bool) == deciding {
			return y, errB
		}
		return nil, errA
	}
}
