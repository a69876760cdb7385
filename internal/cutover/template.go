package cutover

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/parse"
)

// Template says what a cutover compares, and how.
type Template struct {
	Name      string     `yaml:"name" json:"name"`
	Note      string     `yaml:"note,omitempty" json:"note,omitempty"`
	Extends   string     `yaml:"extends,omitempty" json:"-"`
	PortRules []PortRule `yaml:"iface_normalize_rules,omitempty" json:"iface_normalize_rules,omitempty"`
	Sheets    []Sheet    `yaml:"sheets" json:"sheets"`
}

// PortRule respells the start of a port's name.
type PortRule struct {
	From   string `yaml:"from" json:"from"`
	To     string `yaml:"to" json:"to"`
	Side   string `yaml:"side,omitempty" json:"side,omitempty"`
	Vendor string `yaml:"vendor,omitempty" json:"vendor,omitempty"`
}

// Sheet is how some rows of one table are matched and judged. Its metric is its id up to the first dot.
type Sheet struct {
	ID         string      `yaml:"sheet_id" json:"sheet_id"`
	Title      string      `yaml:"title,omitempty" json:"title,omitempty"`
	Table      string      `yaml:"table" json:"table"`
	Key        []string    `yaml:"key_fields,flow" json:"key_fields"`
	Compare    []string    `yaml:"compare_fields,flow,omitempty" json:"compare_fields,omitempty"`
	Status     []string    `yaml:"status_fields,flow,omitempty" json:"status_fields,omitempty"`
	Up         []string    `yaml:"up_values,flow,omitempty" json:"up_values,omitempty"`
	Down       []string    `yaml:"down_values,flow,omitempty" json:"down_values,omitempty"`
	Filters    []Filter    `yaml:"row_filters,flow,omitempty" json:"row_filters,omitempty"`
	FieldRules []FieldRule `yaml:"field_rules,flow,omitempty" json:"field_rules,omitempty"`
	Success    []Pattern   `yaml:"success,omitempty" json:"success,omitempty"`
	Anomaly    []Pattern   `yaml:"anomaly,omitempty" json:"anomaly,omitempty"`
	// Several lets rows share a key, as the paths of a route do.
	Several bool `yaml:"several,omitempty" json:"several,omitempty"`
	// Passive rows describe a port and are no service: when the port moves, they need neither leave nor arrive.
	Passive bool `yaml:"passive,omitempty" json:"passive,omitempty"`
	Off     bool `yaml:"skip_dual,omitempty" json:"skip_dual,omitempty"`
}

// Metric is the kind of thing that the sheet holds.
func (s *Sheet) Metric() string {
	metric, _, _ := strings.Cut(s.ID, ".")
	return metric
}

// Filter is a test of one field, or a group of filters.
type Filter struct {
	Field string   `yaml:"field,omitempty" json:"field,omitempty"`
	Op    string   `yaml:"op,omitempty" json:"op,omitempty"`
	Value Words    `yaml:"value,omitempty" json:"value,omitempty"`
	Any   []Filter `yaml:"any,omitempty" json:"any,omitempty"`
	All   []Filter `yaml:"all,omitempty" json:"all,omitempty"`
}

// Words is a list, which YAML may give as its one item.
type Words []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = Words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// FieldRule is how a field is put in normal form and compared.
type FieldRule struct {
	Field     string            `yaml:"field" json:"field"`
	Normalize string            `yaml:"normalize,omitempty" json:"normalize,omitempty"`
	ValueMap  map[string]string `yaml:"value_map,omitempty" json:"value_map,omitempty"`
	Compare   string            `yaml:"compare,omitempty" json:"compare,omitempty"`
	Tolerance float64           `yaml:"tolerance,omitempty" json:"tolerance,omitempty"`
	Rank      []string          `yaml:"rank,omitempty" json:"rank,omitempty"`
}

// Pattern holds when, on each side that it names, all the conditions of some group do.
type Pattern struct {
	Old [][]Condition `yaml:"old_groups,flow,omitempty" json:"old_groups,omitempty"`
	New [][]Condition `yaml:"new_groups,flow,omitempty" json:"new_groups,omitempty"`
}

// Condition tests how a row fared on one device (type presence), or one of its fields (type value).
type Condition struct {
	Type  string `yaml:"type" json:"type"`
	Field string `yaml:"field,omitempty" json:"field,omitempty"`
	Op    string `yaml:"op,omitempty" json:"op,omitempty"`
	Value Words  `yaml:"value,omitempty" json:"value,omitempty"`
}

// DefaultYAML is the built-in template.
//
//go:embed default.yaml
var DefaultYAML string

// Limits of a template.
const (
	maxTemplateBytes = 256 << 10
	maxSheets        = 100
)

// DefaultTemplate is the template of a cutover that was given none.
func DefaultTemplate() Template {
	t, err := ReadTemplate([]byte(DefaultYAML))
	if err != nil {
		panic(err)
	}
	return t
}

// ReadTemplate reads and checks YAML.
func ReadTemplate(text []byte) (t Template, err error) {
	if len(text) > maxTemplateBytes {
		return t, badTemplate("sheets", i18n.M("the limit is %d", fmt.Sprint(maxTemplateBytes>>10, " KB")))
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&t); err != nil {
		return t, badTemplate("YAML", i18n.Msg{Literal: strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), "cutover.", "")), " ")})
	}
	t.Name = cmp.Or(t.Name, "custom")
	if err := oneOf("extends", t.Extends, "", "default"); err != nil {
		return t, err
	}
	if len(t.Sheets) > maxSheets {
		return t, badTemplate("sheets", i18n.M("the limit is %d", maxSheets))
	}
	if t.Extends != "" {
		t.Sheets, t.Extends = overlay(DefaultTemplate().Sheets, t.Sheets), ""
	}
	for i, r := range t.PortRules {
		path := fmt.Sprintf("iface_normalize_rules[%d]", i)
		if r.From == "" || r.To == "" {
			return t, badTemplate(path, i18n.M("it needs %s", "from, to"))
		}
		if err := oneOf(path+".side", r.Side, "", "before", "after"); err != nil {
			return t, err
		}
	}
	sheets, err := t.compile()
	if err == nil && len(sheets) == 0 {
		err = badTemplate("sheets", i18n.M("no sheet is on"))
	}
	return t, err
}

// overlay applies each change to the sheets that have its id or its metric, or else adds it.
func overlay(sheets, changes []Sheet) []Sheet {
	for _, c := range changes {
		found := false
		for i := range sheets {
			s := &sheets[i]
			if s.ID != c.ID && s.Metric() != c.ID {
				continue
			}
			found = true
			s.Title, s.Table = cmp.Or(c.Title, s.Title), cmp.Or(c.Table, s.Table)
			for into, list := range map[*[]string][]string{&s.Key: c.Key, &s.Compare: c.Compare, &s.Status: c.Status, &s.Up: c.Up, &s.Down: c.Down} {
				if list != nil {
					*into = list
				}
			}
			s.Filters, s.FieldRules = slices.Concat(s.Filters, c.Filters), slices.Concat(s.FieldRules, c.FieldRules)
			s.Success, s.Anomaly = c.Success, c.Anomaly
			s.Several, s.Passive, s.Off = s.Several || c.Several, s.Passive || c.Passive, c.Off
		}
		if !found {
			sheets = append(sheets, c)
		}
	}
	return sheets
}

// YAML is the template as ReadTemplate takes it.
func (t Template) YAML() ([]byte, error) { return yaml.Marshal(t) }

// Metrics lists the metrics of the sheets that are on.
func (t Template) Metrics() (metrics []string) {
	for _, s := range t.Sheets {
		if !s.Off && !slices.Contains(metrics, s.Metric()) {
			metrics = append(metrics, s.Metric())
		}
	}
	return metrics
}

// tables is what must be collected for some metrics.
func (t Template) tables(metrics []string) (tables []*parse.Table) {
	for _, s := range t.Sheets {
		if table := parse.TableNamed(s.Table); slices.Contains(metrics, s.Metric()) && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return tables
}

// MetricOf is the first metric that reads a table, or else the table's own name.
func (t Template) MetricOf(table string) string {
	if i := slices.IndexFunc(t.Sheets, func(s Sheet) bool { return s.Table == table }); i >= 0 {
		return t.Sheets[i].Metric()
	}
	return table
}

func badTemplate(path string, cause i18n.Msg) error {
	return fault.Invalid("template_invalid", "The template can't be used: at %s, %s.", path, cause).
		Hint("`netx cutover template` prints the built-in one, and docs/cutover.md describes each setting.")
}

func oneOf(path, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return badTemplate(path, i18n.M("%q is not one of %s", value, strings.TrimPrefix(strings.Join(allowed, ", "), ", ")))
}
