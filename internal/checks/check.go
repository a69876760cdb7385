package checks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/parse"
	"netx/internal/platform/vendors"
)

// Severities are those of findings, and Difficulties those of checks, each from the least.
var (
	Severities   = []string{"info", "low", "medium", "high", "critical"}
	Difficulties = []string{"beginner", "intermediate", "advanced"}
)

// Rank is a severity's place in Severities.
func Rank(severity string) int { return slices.Index(Severities, severity) }

// usualWeights are what a rule of each severity counts in a score, unless it says otherwise.
var usualWeights = []int{1, 1, 3, 5, 10}

// CEL is the framework of the scripts that netx runs. It only lists those of any other.
const CEL = "cel"

// Wording is what a check says in one language.
type Wording struct {
	Label    string `yaml:"label"`
	Advice   string `yaml:"advice"`
	Evidence string `yaml:"evidence"` // a template
}

// Heading is what a run keeps of a check, so that its findings still read right after the check has changed.
type Heading struct {
	Slug       string            `yaml:"slug"`
	English    Wording           `yaml:",inline"`
	Chinese    Wording           `yaml:"zh"`
	Category   string            `yaml:"category"`
	Severity   string            `yaml:"severity"`
	Controls   map[string]string `yaml:"controls"` // the control that it supports, by profile
	Weight     int               `yaml:"weight"`
	Priorities map[string]int    `yaml:"-"` // of its controls, by profile
}

// In is the check's wording in a language, as far as it has one.
func (h *Heading) In(lang i18n.Lang) Wording {
	if lang != i18n.Chinese {
		return h.English
	}
	return Wording{cmp.Or(h.Chinese.Label, h.English.Label), cmp.Or(h.Chinese.Advice, h.English.Advice), cmp.Or(h.Chinese.Evidence, h.English.Evidence)}
}

// Parameter is a constant that a check's expressions read as params.NAME.
type Parameter struct {
	Name        string `yaml:"name" json:"name"`
	Default     any    `yaml:"default" json:"default"`
	Description string `yaml:"description" json:"description,omitempty"`
}

// Check is one script of the catalog. It never changes once it is loaded.
type Check struct {
	Heading     `yaml:",inline"`
	Description string      `yaml:"description"`
	Difficulty  string      `yaml:"difficulty"`
	Vendors     words       `yaml:"vendors"` // once loaded, the ids of the platforms that it applies to
	Except      words       `yaml:"except"`
	Parameters  []Parameter `yaml:"parameters"`
	Disabled    bool        `yaml:"disabled"`

	Each    string     `yaml:"each"`
	Same    words      `yaml:"same"`
	Where   byPlatform `yaml:"where"`
	Fails   byPlatform `yaml:"fails"`
	Subject string     `yaml:"subject"`

	Framework string `yaml:"framework"`
	Code      string `yaml:"code"` // for CEL, the check's own YAML
	File      string `yaml:"file"` // holds Code, in the checks' folder
	Source    string `yaml:"-"`    // the user's file that declares it; empty if it is built in

	table *parse.Table // that Each names; nil for the device
	plans map[string]func() (*plan, error)
}

// Runnable reports whether netx runs the script.
func (c *Check) Runnable() bool { return c.Framework == CEL }

// words is a list, which may be written as text with commas or spaces.
type words []string

func splitWords(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func (w *words) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*w = splitWords(n.Value)
		return nil
	}
	return n.Decode((*[]string)(w))
}

// byPlatform is an expression for each platform's id, or for anyPlatform.
type byPlatform map[string]string

const anyPlatform = "default"

func (b *byPlatform) UnmarshalYAML(n *yaml.Node) error {
	*b = byPlatform{}
	put := func(key string, value *yaml.Node) error {
		if value.Alias != nil {
			value = value.Alias
		}
		// YAML takes a leading ! for a tag, which would turn the condition round in silence.
		if value.Kind != yaml.ScalarNode || value.Style&yaml.TaggedStyle != 0 || value.Tag == "!" {
			return fmt.Errorf("line %d: put the expression in double quotes", value.Line)
		}
		for _, name := range splitWords(key) {
			id, err := name, error(nil)
			if name != anyPlatform {
				id, err = platformID(name)
			}
			if _, twice := (*b)[id]; err != nil || twice {
				return fmt.Errorf("line %d: %w", value.Line, cmp.Or(err, fmt.Errorf("%s has two expressions", id)))
			}
			(*b)[id] = value.Value
		}
		return nil
	}
	if n.Kind != yaml.MappingNode {
		return put(anyPlatform, n)
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if err := put(pair[0].Value, pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (b byPlatform) on(platform string) string { return cmp.Or(b[platform], b[anyPlatform]) }

func allPlatforms() (ids []string) {
	for _, p := range vendors.All {
		ids = append(ids, p.ID)
	}
	return ids
}

func platformID(name string) (string, error) {
	for _, p := range vendors.All {
		if lower := strings.ToLower(name); p.ID == lower || slices.Contains(p.Aliases, lower) {
			return p.ID, nil
		}
	}
	return "", fmt.Errorf("there is no platform %q; choose from %s", name, strings.Join(allPlatforms(), ", "))
}

var (
	slugForm = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,79}$`)
	// YAML drops a ! that stands alone before a value, and keeps no trace of it.
	bareNot      = regexp.MustCompile(`(?m)^[\w, ]+:\s+!\s`)
	unknownField = regexp.MustCompile(`field (\S+) not found in type \S+`)
	badStart     = regexp.MustCompile("(?m)^(?:( *\t)|```)")
	plainWords   = strings.NewReplacer(
		"cannot unmarshal !!map into string", "put text that starts with { in double quotes",
		"cannot unmarshal !!seq into string", "put text that starts with [ in double quotes",
		"cannot unmarshal !!seq into checks.Check", "put a --- line between checks, in place of a list",
		"mapping values are not allowed in this context", `mend the indent, or put text that holds ": " in double quotes`)
)

// explain words YAML's complaint about a text for the person who typed it.
func explain(err error, text string) error {
	message := strings.Join(strings.Fields(err.Error()), " ")
	if at := badStart.FindStringSubmatchIndex(text); at != nil && (strings.Contains(message, "cannot start any token") || strings.Contains(message, "tab character")) {
		line := 1 + strings.Count(text[:at[0]], "\n")
		if at[2] >= 0 {
			return fmt.Errorf("line %d: indent with spaces, not tabs", line)
		}
		return fmt.Errorf("line %d: remove Markdown's ``` lines", line)
	}
	return errors.New(plainWords.Replace(unknownField.ReplaceAllString(message, "a check has no field $1")))
}

// keyword is a name that groups checks, so a full-width letter or a closing full stop mustn't make another of it.
func keyword(typed string) string { return strings.TrimRight(norm.NFKC.String(typed), " .,;。") }

// readCheck reads one YAML document that follows so many lines of its file. It is nil if the document is empty.
func readCheck(document string, linesBefore int) (*Check, error) {
	text := strings.Repeat("\n", linesBefore) + document
	c, decoder := &Check{}, yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(c); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, explain(err, text)
	}
	if err := decoder.Decode(&yaml.Node{}); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: start the next check with --- on a line of its own", clip.Brief(c.Slug))
	}
	if !slugForm.MatchString(c.Slug) {
		return nil, fmt.Errorf("line %d: a check needs a slug of lower-case letters, digits and hyphens", linesBefore+1)
	}
	if c.Framework = strings.ToLower(cmp.Or(c.Framework, CEL)); c.Runnable() {
		c.Code = strings.TrimSpace(document) + "\n"
	}
	if err := c.settle(); err != nil && !c.Disabled {
		return nil, fmt.Errorf("%s: %w", c.Slug, err)
	}
	return c, nil
}

// settle validates all but the expressions, and fills in what was left out.
func (c *Check) settle() error {
	c.Category, c.Severity = strings.ToLower(cmp.Or(keyword(c.Category), "custom")), strings.ToLower(c.Severity)
	c.Difficulty = strings.ToLower(cmp.Or(c.Difficulty, Difficulties[0]))
	c.table, c.Description = parse.TableNamed(c.Each), cmp.Or(c.Description, c.English.Label)
	for _, p := range c.Parameters {
		if _, _, err := constant(p); err != nil {
			return err
		}
	}
	switch {
	case c.English.Label == "":
		return errors.New("it needs a label")
	case len(c.English.Label) > 200 || len(c.Category) > 40:
		return errors.New("a label may have 200 bytes at most, and a category 40")
	case !slices.Contains(Difficulties, c.Difficulty):
		return fmt.Errorf("difficulty must be one of %s", strings.Join(Difficulties, ", "))
	case !c.Runnable() && (c.Code == "") == (c.File == ""):
		return fmt.Errorf("a %s script needs either code or file", c.Framework)
	case !c.Runnable() && c.Fails != nil:
		return fmt.Errorf("netx doesn't run %s scripts; leave framework out of a check that has fails", c.Framework)
	case !c.Runnable():
		return c.settleVendors()
	case Rank(c.Severity) < 0:
		return fmt.Errorf("severity must be one of %s", strings.Join(Severities, ", "))
	case len(c.Fails) == 0:
		return errors.New("it needs fails, the condition under which there is a finding")
	case bareNot.MatchString(c.Code):
		return errors.New("put an expression that starts with ! in double quotes")
	case c.table == nil && c.Each != "" && c.Each != "device":
		return fmt.Errorf("each must be device or a state table, not %q", c.Each)
	case c.Weight < 0 || c.Weight > 100:
		return errors.New("weight must be 1 to 100")
	}
	c.Weight = cmp.Or(c.Weight, usualWeights[Rank(c.Severity)])
	c.Priorities = map[string]int{}
	for typed, control := range maps.Clone(c.Controls) {
		delete(c.Controls, typed)
		profile := strings.ToUpper(keyword(typed))
		c.Controls[profile], c.Priorities[profile] = control, priority(profile, control)
	}
	if err := errors.Join(c.settleVendors(), checkSame(c.table, c.Same), c.checkEvidence()); err != nil {
		return err
	}
	c.prepare()
	return nil
}

func (c *Check) settleVendors() (err error) {
	for _, list := range []words{c.Vendors, c.Except} {
		for i, name := range list {
			if list[i], err = platformID(name); err != nil && c.Runnable() {
				return err
			} else if err != nil { // a listed script may be for any platform
				list[i] = name
			}
		}
	}
	if len(c.Vendors) == 0 {
		c.Vendors = allPlatforms()
	}
	c.Vendors = slices.DeleteFunc(c.Vendors, func(id string) bool { return slices.Contains(c.Except, id) })
	return nil
}
