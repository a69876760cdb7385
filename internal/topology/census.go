package topology

import (
	"context"

	"netx/internal/db"
)

// Census is the folders with their sizes. Callers share it, and must not change it.
type Census struct {
	Tree     Tree
	OnView   map[string]int // nodes, by view
	InFolder map[string]int // distinct nodes in each folder and below it, on a view or tagged with it
}

// Census counts anew only after the fabric, a folder or the choice of nodes on a view has changed.
func (s *Store) Census(ctx context.Context) (Census, error) {
	if _, err := s.Graph(ctx); err != nil {
		return Census{}, err
	}
	return s.census.Get(ctx)
}

func (s *Store) readCensus(ctx context.Context) (Census, error) {
	g, err := s.catchUp(ctx, s.db)
	if err != nil {
		return Census{}, err
	}
	t, err := readTree(ctx, s.db)
	if err != nil {
		return Census{}, err
	}
	var rows []struct {
		Folder string `db:"folder_id"`
		Node   ID     `db:"node_id"`
	}
	if err := s.db.Select(ctx, &rows, `SELECT v.folder_id, p.node_id FROM map_placements p JOIN map_views v ON v.id = p.view_id`); err != nil {
		return Census{}, err
	}
	c, homes := Census{t, map[string]int{}, map[string]int{}}, map[ID][]*Folder{}
	for _, row := range rows {
		if f := t[row.Folder]; f != nil {
			c.OnView[f.ViewID]++
			homes[row.Node] = append(homes[row.Node], f)
		}
	}
	counted := map[*Folder]ID{}
	for _, n := range g.Nodes {
		for _, f := range append(homes[n.ID], t[n.RegionID]) {
			for ; f != nil && counted[f] != n.ID; f = f.Parent {
				counted[f] = n.ID
				c.InFolder[f.ID]++
			}
		}
	}
	return c, nil
}

// Sighting is a node's place on a view.
type Sighting struct {
	Node       ID     `db:"node_id" json:"-"`
	ViewID     string `db:"view_id" json:"view_id"`
	ViewName   string `db:"view_name" json:"view_name"`
	FolderName string `db:"folder_name" json:"folder_name"`
	Kind       string `db:"kind" json:"kind"`
}

// Sightings lists the views that each of a page of nodes is on.
func (s *Store) Sightings(ctx context.Context, nodes []*Node) (map[ID][]Sighting, error) {
	var ids []ID
	for _, n := range nodes {
		ids = append(ids, n.ID)
	}
	var rows []Sighting
	in, args := db.List(ids)
	err := s.db.Select(ctx, &rows, `SELECT p.node_id, p.view_id, v.name AS view_name, f.name AS folder_name, 'physical' AS kind FROM map_placements p
		JOIN map_views v ON v.id = p.view_id JOIN map_folders f ON f.id = v.folder_id WHERE p.node_id`+in+` ORDER BY v.name, v.id`, args...)
	byNode := map[ID][]Sighting{}
	for _, row := range rows {
		byNode[row.Node] = append(byNode[row.Node], row)
	}
	return byNode, err
}
