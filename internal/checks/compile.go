package checks

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"netx/internal/clip"
)

// costLimit is the most that a check may spend on one device, in CEL's units of about one operation.
const costLimit = 2_000_000

// plan is a check as it runs on one platform.
type plan struct {
	where, fails      expression // where may be nil
	subject, evidence template
}

// template is text with expressions in braces.
type template []piece

type piece struct {
	text  string
	value expression // follows text; nil at the end
}

// prepare lets each platform's plan be compiled when it is first needed. A platform with no rule has a nil one.
func (c *Check) prepare() {
	env := sync.OnceValues(c.env)
	c.plans = map[string]func() (*plan, error){}
	shared := map[[2]string]func() (*plan, error){}
	for _, id := range c.Vendors {
		source := [2]string{c.Where.on(id), c.Fails.on(id)}
		if shared[source] == nil && source[1] != "" {
			shared[source] = sync.OnceValues(func() (*plan, error) {
				env, err := env()
				if err != nil {
					return nil, err
				}
				return c.plan(env, source[0], source[1])
			})
		}
		c.plans[id] = shared[source]
	}
}

// compile finds the first mistake in a check's expressions.
func (c *Check) compile() error {
	for _, id := range c.Vendors {
		if plan := c.plans[id]; plan != nil {
			if _, err := plan(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Check) env() (*cel.Env, error) {
	var options []cel.EnvOption
	if c.table != nil {
		options = append(options, cel.Variable("row", rowTypes[c.table]))
	}
	if len(c.Same) > 0 {
		options = append(options, cel.Variable("far", rowTypes[c.table]))
	}
	for _, p := range c.Parameters {
		kind, value, _ := constant(p) // settle has seen to errors
		options = append(options, cel.Constant("params."+p.Name, kind, value))
	}
	env, err := baseEnv()
	if err != nil || options == nil {
		return env, err
	}
	return env.Extend(options...)
}

func constant(p Parameter) (*types.Type, ref.Val, error) {
	switch v := p.Default.(type) {
	case int:
		return types.IntType, types.Int(v), nil
	case float64:
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			return types.DoubleType, types.Double(v), nil
		}
	case string:
		return types.StringType, types.String(v), nil
	case bool:
		return types.BoolType, types.Bool(v), nil
	}
	return nil, nil, fmt.Errorf("the parameter %s needs a default that is a number, a text, true or false", p.Name)
}

func (c *Check) plan(env *cel.Env, where, fails string) (*plan, error) {
	var p plan
	var errs [4]error
	if where != "" {
		p.where, errs[0] = c.program(env, "where", where, types.BoolType)
	}
	p.fails, errs[1] = c.program(env, "fails", fails, types.BoolType, types.NewListType(lineType))
	p.subject, errs[2] = c.template(env, "subject", c.Subject)
	p.evidence, errs[3] = c.template(env, "evidence", c.English.Evidence)
	return &p, cmp.Or(errs[:]...)
}

// program compiles an expression that must have one of these types, if any is given.
func (c *Check) program(env *cel.Env, part, source string, kinds ...*types.Type) (expression, error) {
	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("%s, at %d:%d of %q: %s", part, first.Location.Line(), first.Location.Column()+1, clip.Bytes(source, 60),
			strings.Replace(first.Message, "'"+presence, "'", 1))
	}
	fits := kinds == nil
	for _, kind := range kinds {
		fits = fits || kind.IsExactType(tree.OutputType())
	}
	if !fits {
		return nil, fmt.Errorf("%s must be true or false, and is of the type %s", part, tree.OutputType())
	}
	t := translator{env, tree.NativeRep()}
	if c.Source != "" { // a user's expression may do anything, so all of it is counted
		return t.interpreted(t.tree.Expr(), true)
	}
	return t.direct(t.tree.Expr())
}

var braces = regexp.MustCompile(`\{([^{}]+)\}`)

func (c *Check) template(env *cel.Env, part, text string) (t template, err error) {
	at := 0
	for _, m := range braces.FindAllStringSubmatchIndex(text, -1) {
		value, err := c.program(env, part, text[m[2]:m[3]])
		if err != nil {
			return nil, err
		}
		t, at = append(t, piece{text[at:m[0]], value}), m[1]
	}
	if at < len(text) {
		t = append(t, piece{text: text[at:]})
	}
	return t, nil
}

// show is a value as it stands in a finding.
func show(value ref.Val) string {
	switch v := value.(type) {
	case types.Double:
		return strconv.FormatFloat(math.Round(float64(v)*100)/100, 'f', -1, 64)
	case *line:
		return v.quote()
	case traits.Lister:
		const most = 5
		var parts []string
		size := int(v.Size().(types.Int))
		for i := range min(size, most) {
			parts = append(parts, show(v.Get(types.Int(i))))
		}
		if size > most {
			parts = append(parts, fmt.Sprintf("… (+%d)", size-most))
		}
		return strings.Join(parts, "; ")
	}
	if text, ok := value.ConvertToType(types.StringType).(types.String); ok {
		return string(text)
	}
	return "?"
}

var errTooCostly = errors.New("it went over the cost limit")
