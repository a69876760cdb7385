package skills

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"netx/i18n"
)

// The limits of one skill are those of the MCP Skills extension.
const (
	maxFiles   = 512
	maxBytes   = 16 << 20
	maxFolders = 512
)

//go:embed all:*/*
var builtIn embed.FS

// Problem is something wrong with a skill.
type Problem struct {
	File string // on disk, or below "built-in"
	Line int    // 0 if it concerns a whole file or folder
	Text i18n.Msg
}

// scan is one reading of a tree of skills.
type scan struct {
	fsys      fs.FS
	label     string // the tree's name in problems
	groupDirs []string
	before    map[string]*Skill // the last reading's, by folder
	watch     func(name string) // if set, is told each folder and symlink before it is read

	skills   map[string]*Skill // by folder: <group dir>/<skill>
	problems []Problem
}

func scanBuiltIn(groupDirs []string) *scan {
	s := &scan{fsys: builtIn, label: "built-in", groupDirs: groupDirs}
	s.readGroups()
	return s
}

func scanDisk(root string, groupDirs []string, before map[string]*Skill, watch func(string)) *scan {
	s := &scan{label: root, groupDirs: groupDirs, before: before, watch: watch}
	if root == "" {
		return s
	}
	dir, err := os.OpenRoot(root + "/.") // the suffix fails at once on a FIFO
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.unreadable(".", err)
		}
		return s
	}
	defer dir.Close()
	s.fsys = diskFS{dir}
	s.readGroups()
	return s
}

// diskFS stays within its root, and doesn't wait when a FIFO takes a file's place between Stat and Open.
type diskFS struct{ root *os.Root }

func (d diskFS) Stat(name string) (fs.FileInfo, error) { return d.root.Stat(name) }

func (d diskFS) Open(name string) (fs.File, error) {
	return d.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (s *scan) report(name string, line int, text i18n.Msg) {
	s.problems = append(s.problems, Problem{filepath.Join(s.label, name), line, text})
}

func (s *scan) unreadable(name string, err error) {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	s.report(name, 0, i18n.M("It can't be read (%s), so it isn't published.", err))
}

// unpublished matches hidden files, and what editors, archivers and file systems leave lying about.
var unpublished = regexp.MustCompile(`(?i)^\.|^~\$|~$|^#.*#$|\.(sw[opx]|tmp|bak|orig|rej)$|___jb_\w+$|^(4913|thumbs\.db|desktop\.ini|__macosx|__pycache__|lost\+found)$`)

// list returns the folders and regular files in a folder, with symlinks followed.
func (s *scan) list(dir string) (found []named, ok bool) {
	if s.watch != nil {
		s.watch(dir)
	}
	entries, err := fs.ReadDir(s.fsys, dir)
	if err != nil {
		s.unreadable(dir, err)
		return nil, false
	}
	for _, entry := range entries {
		if unpublished.MatchString(entry.Name()) {
			continue
		}
		name := path.Join(dir, entry.Name())
		info, err := fs.Stat(s.fsys, name)
		isLink := entry.Type() == fs.ModeSymlink
		switch {
		case err != nil && isLink:
			s.report(name, 0, i18n.M("The link isn't published: it must be relative, and lead to something inside the skills root."))
		case err != nil:
			s.unreadable(name, err)
		case !info.IsDir() && !info.Mode().IsRegular():
			s.report(name, 0, i18n.M("It is neither a file nor a folder, so it isn't published."))
		default:
			if isLink && !info.IsDir() && s.watch != nil {
				s.watch(name)
			}
			found = append(found, named{info, entry.Name()})
		}
	}
	return found, true
}

// named is what a name leads to, under that name.
type named struct {
	fs.FileInfo
	name string
}

func (n named) Name() string { return n.name }

func (s *scan) readGroups() {
	s.skills = map[string]*Skill{}
	groupOf := map[string]string{}
	groups, _ := s.list(".")
	for _, group := range groups {
		if !group.IsDir() {
			continue
		}
		if !slices.Contains(s.groupDirs, group.Name()) {
			s.report(group.Name(), 0, i18n.M("The folder matches no group, so it isn't published. Put each skill's folder in one of: %s.", strings.Join(s.groupDirs, ", ")))
			continue
		}
		folders, _ := s.list(group.Name())
		for _, folder := range folders {
			dir := path.Join(group.Name(), folder.Name())
			switch {
			case folder.Name() == Entry:
				s.report(dir, 0, i18n.M("A skill needs a folder of its own inside the group's folder."))
			case !folder.IsDir():
			case groupOf[folder.Name()] != "":
				s.report(dir, 0, i18n.M("The group %s already has a skill of this name, so this one isn't published.", groupOf[folder.Name()]))
			default:
				if skill := s.readSkill(dir); skill != nil {
					s.skills[dir], groupOf[skill.Name] = skill, skill.Dir
				}
			}
		}
	}
}

// readSkill returns the earlier version of a skill that is unchanged or broken, and nil if there is none.
func (s *scan) readSkill(dir string) *Skill {
	before := s.before[dir]
	c := collector{scan: s, dir: dir}
	if !c.collect(".", nil) {
		return before
	}
	at := slices.IndexFunc(c.files, func(f File) bool { return f.Path == Entry })
	if at < 0 {
		s.report(dir, 0, i18n.M("The folder has no SKILL.md, so it isn't published."))
		return nil
	}
	entry := c.files[at]
	others := slices.Delete(c.files, at, at+1)
	slices.SortFunc(others, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	skill := &Skill{Name: path.Base(dir), Dir: path.Dir(dir), Files: append([]File{entry}, others...)}
	if before != nil && sameSkill(before, skill) {
		return before
	}
	if line, problem := skill.describe(); !problem.IsZero() {
		s.report(path.Join(dir, Entry), line, problem)
		return before
	}
	skill.Mentions = mentions(skill.Files)
	return skill
}

func sameSkill(a, b *Skill) bool {
	return a.Name == b.Name && a.Dir == b.Dir &&
		slices.EqualFunc(a.Files, b.Files, func(a, b File) bool { return a.Path == b.Path && a.Digest == b.Digest })
}

// collector reads the files of one skill, within the limits.
type collector struct {
	*scan
	dir            string
	files          []File
	bytes, folders int
}

// collect reports false if the skill is broken.
func (c *collector) collect(sub string, parents []fs.FileInfo) bool {
	entries, ok := c.list(path.Join(c.dir, sub))
	for _, entry := range entries {
		name, info := path.Join(sub, entry.Name()), entry.FileInfo
		switch {
		case !info.IsDir():
			ok = c.read(name)
		case slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }):
			ok = false
			c.report(path.Join(c.dir, name), 0, i18n.M("The link leads in a circle. Remove it."))
		default:
			c.folders++
			ok = c.withinLimits() && c.collect(name, append(parents, info))
		}
		if !ok {
			break
		}
	}
	return ok
}

func (c *collector) read(name string) bool {
	var data []byte
	file, err := c.fsys.Open(path.Join(c.dir, name))
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, int64(maxBytes-c.bytes+1)))
	}
	if err != nil {
		c.unreadable(path.Join(c.dir, name), err)
		return false
	}
	c.bytes += len(data)
	c.files = append(c.files, newFile(name, data))
	return c.withinLimits()
}

func (c *collector) withinLimits() bool {
	ok := len(c.files) <= maxFiles && c.folders <= maxFolders && c.bytes <= maxBytes
	if !ok {
		c.report(c.dir, 0, i18n.M("A skill may hold at most %d files, %d folders and %d MiB.", maxFiles, maxFolders, maxBytes>>20))
	}
	return ok
}

// textTypes doesn't ask the host, whose tables differ and take a .ts script for a video.
var textTypes = map[string]string{
	".md": markdownType, ".markdown": markdownType, ".json": "application/json", ".yaml": "application/yaml",
	".yml": "application/yaml", ".xml": "application/xml", ".csv": "text/csv", ".html": "text/html",
	".svg": "image/svg+xml", ".py": "text/x-python", ".sh": "text/x-shellscript", ".js": "text/javascript",
}

func newFile(name string, data []byte) File {
	f := File{Path: name, Data: data, Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(data))}
	f.Binary = !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0
	extension := strings.ToLower(path.Ext(name))
	if f.Binary {
		f.MIME, _, _ = strings.Cut(cmp.Or(mime.TypeByExtension(extension), "application/octet-stream"), ";")
	} else {
		f.MIME = cmp.Or(textTypes[extension], "text/plain")
	}
	return f
}
