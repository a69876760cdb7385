package checks

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"netx/i18n"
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
