package checks

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"netx/internal/clip"
	"netx/internal/fault"
	"netx/internal/redact"
)

// Limits of the user's folder.
const (
	maxFileSize = 256 << 10
	maxEntries  = 5000
)

//go:embed builtin/*.yaml
var builtInFiles embed.FS

var builtIn = sync.OnceValue(func() (all []*Check) {
	names, _ := fs.Glob(builtInFiles, "builtin/*.yaml") // the pattern is sound
	for _, name := range names {
		text, _ := builtInFiles.ReadFile(name)
		checks, errs := readChecks(string(text))
		if errs != nil {
			panic(fmt.Errorf("%s: %w", name, errors.Join(errs...)))
		}
		all = append(all, checks...)
	}
	return all
})

var documentStart = regexp.MustCompile(`(?m)^---(?:[ \t]+(?:#.*)?)?$\n?`)

func readChecks(text string) (checks []*Check, errs []error) {
	lines := 0
	for _, document := range documentStart.Split(text, -1) {
		if c, err := readCheck(document, lines); err != nil {
			errs = append(errs, err)
		} else if c != nil {
			checks = append(checks, c)
		}
		lines += strings.Count(document, "\n") + 1
	}
	return checks, errs
}

// Problem is why something in the user's folder was not loaded.
type Problem struct {
	File    string `json:"file"`
	Problem string `json:"problem"`
}

// Catalog is the scripts of one moment. It never changes.
type Catalog struct {
	Checks   []*Check // by slug
	Problems []Problem
}

// Find returns a script by its slug.
func (c *Catalog) Find(slug string) (*Check, error) {
	key := strings.ToLower(strings.TrimSpace(slug))
	i, ok := slices.BinarySearchFunc(c.Checks, key, func(c *Check, slug string) int { return strings.Compare(c.Slug, slug) })
	if !ok {
		return nil, fault.NotFound("script_not_found", "There is no script %q.", clip.Brief(slug)).Hint("list_scripts, or `netx check list`, gives the slugs.")
	}
	return c.Checks[i], nil
}

func (c *Catalog) runnable() []*Check {
	return slices.DeleteFunc(slices.Clone(c.Checks), func(c *Check) bool { return !c.Runnable() })
}

// Categories lists those in use.
func (c *Catalog) Categories() []string {
	found := map[string]bool{}
	for _, check := range c.Checks {
		found[check.Category] = true
	}
	return slices.Sorted(maps.Keys(found))
}

// Profiles lists those that some rule belongs to.
func (c *Catalog) Profiles() []string {
	found := map[string]string{}
	for _, check := range c.runnable() {
		maps.Copy(found, check.Controls)
	}
	return slices.Sorted(maps.Keys(found))
}

// Library is the built-in checks, overlaid with those in a folder. It reads the folder each time that it is asked,
// so a change holds at once and an idle server does no work; only a file that has changed is compiled again.
type Library struct {
	Dir string

	mu    sync.Mutex
	files map[string]*userFile
}

type userFile struct {
	text   string
	checks []*Check
	errs   []error
}

// Catalog returns the scripts as they are now. A missing folder is fine.
func (l *Library) Catalog() *Catalog {
	l.mu.Lock()
	defer l.mu.Unlock()
	catalog, bySlug, files := &Catalog{}, map[string]*Check{}, map[string]*userFile{}
	for _, c := range builtIn() {
		bySlug[c.Slug] = c
	}
	complain := func(name string, err error) {
		catalog.Problems = append(catalog.Problems, Problem{name, clip.Bytes(err.Error(), 400)})
	}
	dir := os.DirFS(cmp.Or(l.Dir, "checks"))
	for _, name := range yamlFiles(dir, complain) {
		text, err := readText(dir, name)
		if err != nil {
			complain(name, err)
			continue
		}
		f := l.files[name]
		if f == nil || f.text != text {
			f = compileFile(name, text)
		}
		files[name] = f
		for _, err := range f.errs {
			complain(name, err)
		}
		for _, c := range f.checks {
			if other := bySlug[c.Slug]; other != nil && other.Source != "" {
				complain(name, fmt.Errorf("%s is in %s already", c.Slug, other.Source))
			} else {
				bySlug[c.Slug] = c
			}
		}
	}
	l.files = files
	for _, slug := range slices.Sorted(maps.Keys(bySlug)) {
		if c := bySlug[slug]; !c.Disabled {
			catalog.Checks = append(catalog.Checks, c)
		}
	}
	return catalog
}

// scriptsDir holds listed scripts, which may be YAML too, as Ansible's are.
const scriptsDir = "scripts"

func yamlFiles(dir fs.FS, complain func(string, error)) (names []string) {
	entries := 0
	_ = fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error { // it returns no error but these two
		extension := strings.ToLower(path.Ext(name))
		switch entries++; {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			complain(name, err)
		case entries > maxEntries:
			complain(name, fmt.Errorf("the folder has more than %d entries, and the rest were not read", maxEntries))
			return fs.SkipAll
		case name != "." && entry.Name()[0] == '.' || name == scriptsDir:
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
			names = append(names, name)
		}
		return nil
	})
	return names
}

func readText(dir fs.FS, name string) (string, error) {
	if info, err := fs.Stat(dir, name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return "", fmt.Errorf("it is not a file of at most %d KB", maxFileSize>>10)
	}
	file, err := dir.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	return lineEnds.Replace(string(text)), err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func compileFile(name, text string) *userFile {
	checks, errs := readChecks(strings.ReplaceAll(text, "\u00a0", " ")) // as a web page gives its spaces
	f := &userFile{text: text, errs: errs}
	for _, c := range checks {
		c.Source = name
		if err := c.compile(); err != nil {
			f.errs = append(f.errs, fmt.Errorf("%s: %w", c.Slug, err))
		} else {
			f.checks = append(f.checks, c)
		}
	}
	return f
}

// Code is a script's text. That of a listed script has its passwords masked, as far as they can be recognised.
func (l *Library) Code(c *Check) (string, error) {
	if c.Runnable() {
		return c.Code, nil
	}
	code := c.Code
	if c.File != "" {
		root, err := os.OpenRoot(l.Dir) // no link or .. leads out of the folder
		if err == nil {
			defer root.Close()
			code, err = readText(root.FS(), path.Clean(c.File))
		}
		if err != nil {
			return "", fault.NotFound("script_unreadable", "The file of %s can't be read: %s.", c.Slug, err).Hint("Give its path from the checks' folder, which it must be inside.")
		}
	}
	return redact.Mask(nil, assignedSecret.ReplaceAllString(code, `$1"`+redact.Mark+`"`)), nil
}

// assignedSecret finds a literal that Python or YAML gives to a name such as password or ansible_become_pass.
var assignedSecret = regexp.MustCompile(`(?i)((?:pass(?:word|wd)?|pwd|secret|token|community|_key)["']?[ \t]*[:=][ \t]*)(?:"[^"\n]*"|'[^'\n]*'|[^\s,)]+)`)
