package skills

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"netx/i18n"
)

// The first two limits are the Agent Skills specification's.
const (
	maxName        = 64
	maxDescription = 1024
	maxFrontmatter = 64 << 10
)

var (
	frontmatter = regexp.MustCompile(`(?s)^---[ \t]*\r?\n(.*?\n)??---[ \t]*(?:\r?\n|$)`)
	validName   = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	yamlLine    = regexp.MustCompile(`line (\d+): `)
)

// splitFrontmatter parts a Markdown file. The YAML keeps its opening "---", so that its lines are the file's.
func splitFrontmatter(data []byte) (front, body []byte, bodyLine int) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	m := frontmatter.FindSubmatchIndex(data)
	if m == nil {
		return nil, data, 1
	}
	return data[:max(m[3], len("---"))], data[m[1]:], 1 + bytes.Count(data[:m[1]], []byte("\n"))
}

// describe fills in what SKILL.md's front matter says, or tells what is wrong with it and where.
func (s *Skill) describe() (line int, problem i18n.Msg) {
	if s.Files[0].Binary {
		return 1, i18n.M("The file is not UTF-8 text. Save it as UTF-8.")
	}
	front, _, _ := splitFrontmatter(s.Files[0].Data)
	if front == nil || len(front) > maxFrontmatter {
		return 1, i18n.M("The file must start with front matter of at most %d KiB: a line ---, name and description, and another line ---.", maxFrontmatter>>10)
	}
	var (
		document yaml.Node
		fields   map[string]any
	)
	err := yaml.Unmarshal(front, &document)
	if err == nil {
		keepAsText(&document)
		err = document.Decode(&fields)
	}
	if err == nil {
		s.Frontmatter, err = json.Marshal(fields)
	}
	if err != nil {
		cause := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")
		line = 1
		if m := yamlLine.FindStringSubmatch(cause); m != nil {
			line, _ = strconv.Atoi(m[1])
			cause = strings.Replace(cause, m[0], "", 1)
		}
		return line, i18n.M("The front matter is not a valid YAML mapping (%s). Put a value that holds a colon in quotes.", cause)
	}
	name, _ := fields["name"].(string)
	description, _ := fields["description"].(string)
	s.Description = strings.TrimSpace(description)
	switch {
	case len(name) > maxName || !validName.MatchString(name):
		return keyLine(&document, "name"), i18n.M("The name must be 1 to %d lower-case letters and digits, with single hyphens between them.", maxName)
	case name != s.Name:
		return keyLine(&document, "name"), i18n.M("The name %q must be that of the folder, %q.", name, s.Name)
	case s.Description == "" || utf8.RuneCountInString(s.Description) > maxDescription:
		return keyLine(&document, "description"), i18n.M("The description must be text of 1 to %d characters.", maxDescription)
	}
	return 0, i18n.Msg{}
}

// keepAsText keeps what JSON has no type for as it was written: dates, infinities, and keys that aren't strings.
func keepAsText(n *yaml.Node) {
	for i, child := range n.Content {
		keepAsText(child)
		if child.Kind != yaml.ScalarNode {
			continue
		}
		var f float64
		isKey := n.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge"
		unbounded := child.Tag == "!!float" && child.Decode(&f) == nil && (math.IsInf(f, 0) || math.IsNaN(f))
		if isKey || unbounded || child.Tag == "!!timestamp" {
			child.Tag = "!!str"
		}
	}
}

func keyLine(document *yaml.Node, key string) int {
	for _, mapping := range document.Content {
		for i := 0; i < len(mapping.Content); i += 2 {
			if mapping.Content[i].Value == key {
				return mapping.Content[i].Line
			}
		}
	}
	return 1
}

// Body is a Markdown file without its front matter.
func (f *File) Body() []byte {
	_, body, _ := splitFrontmatter(f.Data)
	return body
}
