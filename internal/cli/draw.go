package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/layout"
	"netx/internal/linkfile"
	"netx/internal/render"
	"netx/internal/topology"
)

// DrawCommands make pictures from files, with no data directory.
type DrawCommands struct {
	Draw drawCommand `cmd:"" help:"Lay out and draw the map of a link file."`
}

type drawCommand struct {
	File      string   `arg:"" help:"Links as CSV, XLSX or GraphML, or - for standard input."`
	Output    []string `short:"o" required:"" sep:"none" placeholder:"FILE" help:"A .svg, .png, .drawio or .csv (device,x,y) file to write. Repeat it for several."`
	Encoding  string   `help:"The CSV file's encoding, such as gbk, if it isn't Unicode."`
	Positions string   `placeholder:"FILE" help:"A device,x,y file: these devices stay where they are, and the others are fitted in."`
	Rows      bool     `help:"Put each role in a row of its own, the core on top, however large the network is."`
	Title     string   `help:"The picture's title (the file's name)."`
	Size      int      `placeholder:"PIXELS" help:"A PNG's longest side, from 320 to 8192 (what its names need)."`
	Spacing   float64  `default:"1" help:"The room between devices, from 0.7 to 4."`
	Effort    float64  `default:"1" help:"How long to search, from 0.05 to 16."`
	Seed      uint64   `help:"Another number gives another drawing."`
}

// Validate implements kong's hook.
func (c *drawCommand) Validate() error {
	switch {
	case !(c.Spacing >= layout.MinSpacing && c.Spacing <= layout.MaxSpacing):
		return fmt.Errorf("--spacing must be from %v to %v", layout.MinSpacing, layout.MaxSpacing)
	case !(c.Effort >= layout.MinEffort && c.Effort <= layout.MaxEffort):
		return fmt.Errorf("--effort must be from %v to %v", layout.MinEffort, layout.MaxEffort)
	case c.Size != 0 && (c.Size < render.MinSide || c.Size > render.MaxSide):
		return fmt.Errorf("--size must be from %d to %d", render.MinSide, render.MaxSide)
	}
	return nil
}

type drawn struct {
	Files   []string `json:"files"`
	Devices int      `json:"devices"`
	Links   int      `json:"links"`
	Missing int      `json:"links_missing"`
	Kept    *int     `json:"positions_kept,omitempty"`
	layout.Faults
	SelfLinks      int      `json:"self_links_skipped,omitempty"`
	IgnoredColumns []string `json:"ignored_columns,omitempty"`
}

func formatOf(path string) render.Format {
	return render.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
}

func (c *drawCommand) Run(e *Env) error {
	if err := c.checkOutputs(); err != nil {
		return err
	}
	source, err := FileArgument{c.File, c.Encoding}.Read()
	if err != nil {
		return err
	}
	file, err := linkfile.Read(source.Content, c.Encoding)
	if err != nil {
		return err
	}
	m, g, done := mapOf(file)
	m.Lang, m.Title, done.Files = e.Root.Language(), c.Title, c.Output
	if c.File != "-" {
		m.Title = cmp.Or(c.Title, strings.TrimSuffix(filepath.Base(c.File), filepath.Ext(c.File)))
	}
	m.Note = e.T(i18n.M("Devices: %d. Links: %d. Drawn from a file, so it shows no alarms.", done.Devices, done.Links))
	if c.Positions != "" {
		kept, err := c.keep(m, g)
		if done.Kept = &kept; err != nil {
			return err
		}
	}
	options := layout.Options{Goal: layout.Extend, Spacing: c.Spacing, Effort: c.Effort, Seed: c.Seed}
	if c.Rows {
		options.Goal = layout.Bands
		for i := range g.Nodes {
			g.Nodes[i].Fixed = g.Nodes[i].Placed
		}
	}
	result, err := layout.Arrange(e.Ctx, g, options)
	if err != nil {
		return err
	}
	for i, at := range result.At {
		m.Nodes[i].At = at
	}
	for _, path := range c.Output {
		if err := c.write(e, path, m, result.At); err != nil {
			return err
		}
	}
	if done.Faults, err = layout.CountFaults(g.With(result.At)); err != nil {
		return err
	}
	return e.Show(done)
}

// checkOutputs refuses before the work begins, and never lets positions replace another kind of table.
func (c *drawCommand) checkOutputs() error {
	input, _ := os.Stat(c.File)
	if c.File == "-" {
		input, _ = os.Stdin.Stat()
	}
	for _, path := range c.Output {
		if format := formatOf(path); format != "csv" && format.ContentType() == "" {
			return fault.Invalid("unknown_format", "The name %s doesn't say what to write.", path).Hint("End it in .svg, .png, .drawio or .csv.")
		}
		if output, _ := os.Stat(path); os.SameFile(input, output) {
			return fault.Conflict("file_exists", "%s is the link file itself.", path).Hint("Write to another name.")
		}
		if formatOf(path) != "csv" {
			continue
		}
		if old, _ := os.ReadFile(path); len(old) > 0 {
			if _, err := linkfile.ReadPositions(old, ""); err != nil {
				return fault.Conflict("file_exists", "%s exists, and is not a file of positions.", path).Hint("Write to another name.")
			}
		}
	}
	return nil
}

// mapOf puts the devices in order of name, so that the order of the rows changes nothing.
func mapOf(file *linkfile.File) (m render.Map, g layout.Graph, done drawn) {
	index := map[string]int{}
	for i, d := range slices.SortedFunc(slices.Values(file.Devices), func(a, b linkfile.Device) int { return cmp.Compare(a.Name, b.Name) }) {
		index[d.Name] = i
		role := topology.RoleOf(d.Name, d.Role)
		m.Nodes = append(m.Nodes, render.Node{ID: d.Name, Name: d.Name, Role: render.Role(role)})
		g.Nodes = append(g.Nodes, layout.Node{Name: d.Name, Tier: topology.TierOf(role)})
	}
	for _, cable := range file.Cables() {
		a, b := index[cable.ADevice], index[cable.BDevice]
		if a > b {
			a, b, cable.APort, cable.BPort = b, a, cable.BPort, cable.APort
		}
		l := render.Link{ID: fmt.Sprintf("%d-%d", a, b), A: a, B: b}
		if cable.APort+cable.BPort != "" {
			l.Detail = cmp.Or(cable.APort, "?") + " – " + cmp.Or(cable.BPort, "?")
		}
		if cable.Missing {
			l.Missing, done.Missing = 1, done.Missing+1
		}
		m.Links, g.Links = append(m.Links, l), append(g.Links, layout.Link{A: a, B: b})
	}
	for _, l := range file.Links {
		if l.ADevice == l.BDevice {
			done.SelfLinks++
		}
	}
	done.Devices, done.Links, done.IgnoredColumns = len(m.Nodes), len(m.Links), file.IgnoredColumns
	return m, g, done
}

// keep places the nodes that the positions file names, and returns how many.
func (c *drawCommand) keep(m render.Map, g layout.Graph) (kept int, err error) {
	source, err := FileArgument{File: c.Positions}.Read()
	if err != nil {
		return 0, err
	}
	old, err := linkfile.ReadPositions(source.Content, "")
	for i, n := range m.Nodes {
		if g.Nodes[i].At, g.Nodes[i].Placed = old.Of(n.Name); g.Nodes[i].Placed {
			kept++
		}
	}
	return kept, err
}

func (c *drawCommand) write(e *Env, path string, m render.Map, at []layout.Point) (err error) {
	var out bytes.Buffer
	if format := formatOf(path); format == "csv" {
		names := make([]string, len(m.Nodes))
		for i, n := range m.Nodes {
			names[i] = n.Name
		}
		err = linkfile.WritePositions(&out, names, at)
	} else {
		if format == render.PNG && render.Undrawable(m) != "" {
			fmt.Fprintln(os.Stderr, e.T(render.FontAdvice))
		}
		err = render.Write(&out, m, render.Options{Format: format, MaxSide: c.Size})
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o666)
}
