package topology

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"netx/i18n"
	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
)

// RootID is the id of the folder that holds all others.
const RootID = "root"

const (
	maxName  = 255
	maxDepth = 16
	// maxCoordinate is far beyond the largest drawing, and keeps geometry exact.
	maxCoordinate = 1e8
)

// Folder is a region, or the root. A folder just below the root is only for navigation, and its first child holds its view.
type Folder struct {
	ID          string `db:"id"`
	ParentID    string `db:"parent_id"`
	Name        string `db:"name"`
	SortOrder   int    `db:"sort_order"`
	System      bool   `db:"is_system"`
	ExternalRef string `db:"external_ref"` // the management system's id of a subnet
	ViewID      string `db:"view_id"`      // empty if it has no view
	ViewName    string `db:"view_name"`

	Parent   *Folder   `db:"-"`
	Children []*Folder `db:"-"`
}

// Canvas is the folder whose view stands for f.
func (f *Folder) Canvas() *Folder {
	if i := slices.IndexFunc(f.Children, func(c *Folder) bool { return c.System }); i >= 0 && f.ViewID == "" {
		return f.Children[i]
	}
	return f
}

// Walk calls visit for f and all below it, parents first.
func (f *Folder) Walk(visit func(*Folder)) {
	visit(f)
	for _, child := range f.Children {
		child.Walk(visit)
	}
}

func (f *Folder) depth() int {
	if f.Parent == nil {
		return 0
	}
	return f.Parent.depth() + 1
}

// Tree is the folders, by id.
type Tree map[string]*Folder

// Tree reads the folders.
func (s *Store) Tree(ctx context.Context) (Tree, error) { return readTree(ctx, s.db) }

func readTree(ctx context.Context, r db.Reader) (Tree, error) {
	var folders []*Folder
	err := r.Select(ctx, &folders, `SELECT f.id, COALESCE(f.parent_id, '') AS parent_id, f.name, f.sort_order, f.is_system, f.external_ref,
		COALESCE(v.id, '') AS view_id, COALESCE(v.name, '') AS view_name
		FROM map_folders f LEFT JOIN map_views v ON v.folder_id = f.id ORDER BY f.is_system DESC, f.sort_order, f.name, f.id`)
	t := make(Tree, len(folders))
	for _, f := range folders {
		t[f.ID] = f
	}
	for _, f := range folders {
		if f.Parent = t[f.ParentID]; f.Parent != nil {
			f.Parent.Children = append(f.Parent.Children, f)
		}
	}
	return t, err
}

// Find returns the folder with this id, or the only one with this name.
func (t Tree) Find(ref string) (*Folder, error) {
	if f := t[strings.TrimSpace(ref)]; f != nil {
		return f, nil
	}
	var named []*Folder
	for _, f := range t {
		if strings.EqualFold(f.Name, strings.TrimSpace(ref)) {
			named = append(named, f)
		}
	}
	switch len(named) {
	case 0:
		return nil, fault.NotFound("folder_not_found", "No folder has the id or name %q.", clip.Brief(ref)).Hint("getTopologyTree or `netx map list` lists the folders and views.")
	case 1:
		return named[0], nil
	}
	return nil, fault.Invalid("folder_ambiguous", "%d folders are named %q.", len(named), clip.Brief(ref)).Hint("getTopologyTree or `netx map list` lists the folders and views.")
}

// Region returns the id of the folder that ref names, or nothing if ref is empty.
func (s *Store) Region(ctx context.Context, ref string) (string, error) {
	if strings.TrimSpace(ref) == "" {
		return "", nil
	}
	t, err := s.Tree(ctx)
	if err != nil {
		return "", err
	}
	f, err := t.Find(ref)
	if err != nil {
		return "", err
	}
	if f.System && f.Parent != nil { // a root map stands for the folder above it
		return f.ParentID, nil
	}
	return f.ID, nil
}

// NewFolder describes a folder to create.
type NewFolder struct {
	Name, Parent string // with no parent it goes below the root
	SortOrder    int
	Lang         i18n.Lang
	externalRef  string
}

// CreateFolder creates a folder and its view. If its parent has one of that name already, as after a retry, it returns that.
func (s *Store) CreateFolder(ctx context.Context, spec NewFolder) (f *Folder, created bool, err error) {
	err = s.change(ctx, func(w *writer) error {
		t, err := readTree(ctx, w.tx)
		if err != nil {
			return err
		}
		before := len(t)
		f, err = w.folder(ctx, t, spec)
		created = len(t) > before
		return err
	})
	return f, created, err
}

func checkName(name string) error {
	if utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Invalid("invalid_argument", "%q can't be a name or a label.", clip.Brief(name)).Hint("Use one line of at most %d characters.", maxName)
	}
	return nil
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:10]) }

// folder finds or creates a folder, and keeps t up to date.
func (w *writer) folder(ctx context.Context, t Tree, spec NewFolder) (*Folder, error) {
	name := strings.TrimSpace(spec.Name)
	if name == "" {
		return nil, fault.Invalid("name_required", "The name is empty.").Hint("Use one line of at most %d characters.", maxName)
	}
	parent, err := t.Find(cmp.Or(strings.TrimSpace(spec.Parent), RootID))
	if err = cmp.Or(err, checkName(name)); err != nil {
		return nil, err
	}
	if parent.depth() >= maxDepth {
		return nil, fault.Invalid("folder_too_deep", "Folders nest at most %d deep.", maxDepth).Hint("Choose a parent nearer the root.")
	}
	for _, f := range parent.Children {
		if strings.EqualFold(f.Name, name) && f.ExternalRef == spec.externalRef {
			return f, nil
		}
	}
	add := func(f *Folder) (*Folder, error) {
		f.ID, f.ParentID = newID("fd_"), f.Parent.ID
		t[f.ID], f.Parent.Children = f, append(f.Parent.Children, f)
		return f, w.exec(ctx, []any{f.ID, f.ParentID, f.Name, f.SortOrder, f.System, f.ExternalRef},
			`INSERT INTO map_folders (id, parent_id, name, sort_order, is_system, external_ref) VALUES (?, ?, ?, ?, ?, ?)`)
	}
	f, err := add(&Folder{Parent: parent, Name: name, SortOrder: spec.SortOrder, ExternalRef: spec.externalRef})
	canvas := f
	if err == nil && parent.ID == RootID {
		canvas, err = add(&Folder{Parent: f, Name: i18n.M("Root map").In(spec.Lang), System: true})
	}
	if err != nil {
		return nil, err
	}
	canvas.ViewID, canvas.ViewName = newID("vw_"), name
	return f, w.exec(ctx, []any{canvas.ViewID, canvas.ID, name}, `INSERT INTO map_views (id, folder_id, name, revision) VALUES (?, ?, ?, 0)`)
}

// RemoveFolder removes a folder with all below it, and returns how many views went. No node leaves the fabric.
func (s *Store) RemoveFolder(ctx context.Context, ref string) (views int, err error) {
	err = s.change(ctx, func(w *writer) error {
		t, err := readTree(ctx, w.tx)
		if err != nil {
			return err
		}
		f, err := t.Find(ref)
		if err != nil {
			return err
		}
		if f.System {
			return fault.Invalid("folder_is_system", "%s belongs to netx and can't be removed by itself.", f.Name).Hint("getTopologyTree or `netx map list` lists the folders and views.")
		}
		f.Walk(func(below *Folder) {
			if delete(t, below.ID); below.ViewID != "" {
				views++
			}
		})
		for _, n := range w.g.Nodes {
			if n.RegionID != "" && t[n.RegionID] == nil {
				freed := *n
				freed.RegionID, freed.RegionSource = "", ""
				w.setNode(freed)
			}
		}
		return w.exec(ctx, []any{f.ID}, `DELETE FROM map_folders WHERE id = ?`)
	})
	return views, err
}
