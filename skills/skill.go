// Package skills owns the runbooks that teach an assistant to use netx: folders in the Agent Skills
// format, built into the binary and overlaid from disk.
//
// It promises that text is served as it was written, that nothing outside the root is ever read,
// and that one broken skill harms no other.
package skills

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// Entry is the file that makes a folder a skill.
const Entry = "SKILL.md"

// File is one file of a skill.
type File struct {
	Path   string // within the skill, with forward slashes
	MIME   string
	Digest string // sha256:<hex> of Data
	Data   []byte
	Binary bool // Data is not UTF-8 text
}

// Skill is one runbook. It never changes once loaded.
type Skill struct {
	Name        string
	Dir         string // the group folder
	Description string
	Frontmatter json.RawMessage // all of it, as a JSON object
	Files       []File          // SKILL.md first, then by path
	Mentions    []string        // the identifiers in the code spans and code blocks of its Markdown files, sorted
}

// File finds a file by its path within the skill. An empty path means SKILL.md.
func (s *Skill) File(name string) (*File, bool) {
	if name == "" {
		name = Entry
	}
	name = path.Clean(name)
	for i := range s.Files {
		if s.Files[i].Path == name {
			return &s.Files[i], true
		}
	}
	return nil, false
}

// Set is the skills of one moment. It never changes.
type Set struct {
	Skills []*Skill // sorted by name
}

// ByName finds a skill.
func (s *Set) ByName(name string) (*Skill, bool) {
	i, ok := slices.BinarySearchFunc(s.Skills, name, func(s *Skill, name string) int { return strings.Compare(s.Name, name) })
	if !ok {
		return nil, false
	}
	return s.Skills[i], true
}
