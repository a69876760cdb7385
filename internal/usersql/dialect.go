package usersql

import (
	"regexp"
	"slices"
	"strings"

	"netx/internal/fault"
)

// statement is a caller's SQL in SQLite's dialect. Nothing here is a guard: the sandbox holds for any text.
type statement struct {
	sql         string
	words       map[string]bool // in lower case, outside strings
	joinsByName bool
}

var (
	tokenPattern = regexp.MustCompile(`(?s)\s+|--[^\n]*|/\*.*?(?:\*/|$)|[xX]?'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`[^`]*`" +
		`|\[[^\]]*\]|\d*\.?\d+(?:[eE][+-]?\d+)?\b|[\pL\pN_$]+|::|!?~\*?|.`)
	errSeveral = fault.Invalid("single_statement_only", "The text holds more than one statement.").Hint("Send one SELECT, which may start with WITH.")
)

// token is a piece of SQL with the space before it, so that a column keeps its name as it was written.
type token struct{ space, text string }

func (t token) is(words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(t.text, w) })
}

func (t token) literal() bool { return strings.HasPrefix(t.text, "'") }

func tokenize(sql string) (tokens []token) {
	space := ""
	for _, text := range tokenPattern.FindAllString(sql, -1) {
		if strings.TrimSpace(text) == "" || strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*") {
			space = " "
		} else {
			tokens, space = append(tokens, token{space, text}), ""
		}
	}
	return tokens
}

func join(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(t.space + t.text)
	}
	return b.String()
}

func readStatement(sql string) (statement, error) {
	if len(sql) > maxSQL || strings.ContainsRune(sql, 0) {
		return statement{}, fault.Invalid("sql_failed:invalid", "The SQL is over %d KB, or holds a NUL.", maxSQL>>10).Hint("Send one SELECT, which may start with WITH.")
	}
	tokens := tokenize(sql)
	for len(tokens) > 0 && tokens[len(tokens)-1].is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	st := statement{words: map[string]bool{}}
	for _, t := range tokens {
		st.words[strings.ToLower(strings.Trim(t.text, "\"`[]"))] = true
	}
	switch {
	case len(tokens) == 0:
		return st, fault.Invalid("sql_required", "There is no SQL.").Hint("Send one SELECT, which may start with WITH.")
	case slices.ContainsFunc(tokens, func(t token) bool { return t.is(";") }):
		return st, errSeveral
	case !tokens[0].is("select", "with"):
		return st, fault.Invalid("select_only", "Only a SELECT can be run.").Hint("Send one SELECT, which may start with WITH.")
	case !st.words["from"]:
		return st, fault.Invalid("from_required", "The query reads no table.").Hint("The dialect is SQLite's. listNmsAlarmFields gives the tables and their columns.")
	}
	st.sql, st.joinsByName = join(translate(tokens)), st.words["using"] || st.words["natural"]
	return st, nil
}

// casts says what PostgreSQL's value::type becomes; % is the value.
var casts = map[string]string{
	"text": "CAST(% AS TEXT)", "varchar": "CAST(% AS TEXT)", "int": "CAST(% AS INTEGER)", "integer": "CAST(% AS INTEGER)", "bigint": "CAST(% AS INTEGER)",
	"numeric": "CAST(% AS REAL)", "decimal": "CAST(% AS REAL)", "float": "CAST(% AS REAL)", "real": "CAST(% AS REAL)",
	"json": "NULLIF(%, '')", "jsonb": "NULLIF(%, '')", "date": "date(%)", "timestamp": shift("%", "+", "'0s'"), "timestamptz": shift("%", "+", "'0s'"),
}

func shift(moment, sign, period string) string {
	return "(shift_time(" + moment + ", " + sign + "1, " + period + ") COLLATE instant)"
}

var operators = map[string]string{"ilike": "LIKE", "~": " REGEXP ", "!~": " NOT REGEXP ", "~*": " MATCH ", "!~*": " NOT MATCH "}

// translate rewrites the PostgreSQL that callers are used to. What it doesn't know, SQLite refuses.
func translate(in []token) (out []token) {
	at := func(i int) token {
		if i < len(in) {
			return in[i]
		}
		return token{}
	}
	// wrap replaces the operand that ends out.
	wrap := func(with func(operand string) string) {
		start := operandStart(out)
		out = append(out[:start], token{out[start].space, with(strings.TrimSpace(join(out[start:])))})
	}
	cast := func(to token) {
		wrap(func(v string) string { return strings.Replace(casts[strings.ToLower(to.text)], "%", v, 1) })
	}
	var opened []int // where in out the open brackets are
	for i := 0; i < len(in); i++ {
		t := in[i]
		switch word := strings.ToLower(t.text); {
		case operators[word] != "":
			out = append(out, token{t.space, operators[word]})
		case t.is("::") && casts[strings.ToLower(at(i+1).text)] != "":
			cast(in[i+1])
			i++
		case t.is("+", "-") && at(i+1).is("interval") && at(i+2).literal():
			wrap(func(v string) string { return shift(v, t.text, in[i+2].text) })
			i += 2
		case t.is("timestamp", "timestamptz", "date") && at(i+1).literal():
			out = append(out, token{t.space, in[i+1].text})
			cast(t)
			i++
		// SQLite would cast a time to the number of its year.
		case t.is("as") && at(i+1).is("timestamp", "timestamptz", "date", "json", "jsonb") && at(i+2).is(")") && len(opened) > 0 && out[opened[len(opened)-1]-1].is("cast"):
			open := opened[len(opened)-1]
			out, opened = append(out[:open-1], token{out[open-1].space, join(out[open:]) + ")"}), opened[:len(opened)-1]
			cast(in[i+1])
			i += 2
		case t.is("public") && at(i+1).is("."):
			out = append(out, token{t.space, "main"})
		default:
			if t.is("(") {
				opened = append(opened, len(out))
			} else if t.is(")") && len(opened) > 0 {
				opened = opened[:len(opened)-1]
			}
			out = append(out, t)
		}
	}
	return out
}

var functionName = regexp.MustCompile(`^\w+$`)

// operandStart finds where the value at the end of tokens begins: a name, a literal, a call or a bracket.
func operandStart(tokens []token) int {
	i := len(tokens) - 1
	if !tokens[i].is(")") {
		for i >= 2 && tokens[i-1].is(".") {
			i -= 2
		}
		return i
	}
	for depth := 1; depth > 0 && i > 0; {
		if i--; tokens[i].is(")") {
			depth++
		} else if tokens[i].is("(") {
			depth--
		}
	}
	if i >= 2 && tokens[i-1].is("over", "filter") {
		return operandStart(tokens[:i-1])
	}
	if i > 0 && functionName.MatchString(tokens[i-1].text) &&
		!tokens[i-1].is("select", "distinct", "where", "and", "or", "not", "on", "by", "having", "case", "when", "then", "else", "between", "like", "is", "in") {
		i--
	}
	return i
}
