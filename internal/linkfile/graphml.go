package linkfile

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"netx/internal/fault"
	"netx/internal/tabular"
)

// maxDepth bounds the nesting of elements. yEd's nested groups take about 15.
const maxDepth = 200

// element is a node or an edge of a GraphML file.
type element struct {
	values map[string]string // its attributes, and its data by the key's name in lower case
	line   int
	group  bool // it holds a graph of its own
}

func (e *element) get(names ...string) string {
	for _, name := range names {
		if v := strings.Join(strings.Fields(e.values[name]), " "); v != "" {
			return v
		}
	}
	return ""
}

func withoutBOM(data []byte) io.Reader {
	return transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop))
}

func isXML(data []byte) bool {
	head, _ := io.ReadAll(withoutBOM(data[:min(len(data), 512)]))
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("<"))
}

func badGraphML(cause any) error {
	return fault.Invalid("invalid_graphml", "The file can't be read as GraphML: %s", cause).Hint("Export it again as GraphML, or as CSV with the columns a_device, a_port, b_device and b_port.")
}

func (f *File) readGraphML(data []byte) error {
	if len(data) > tabular.MaxBytes {
		return fault.Invalid("file_too_large", "The file is larger than %d MB.", tabular.MaxBytes>>20).Hint("Split it.")
	}
	nodes, edges, err := parseGraphML(data)
	if err != nil {
		return badGraphML(err)
	}
	linked, labels := map[string]bool{}, map[string]int{}
	for _, e := range edges {
		linked[e.get("@source")], linked[e.get("@target")] = true, true
	}
	label := func(n *element) string { return n.get("name", "label", "hostname", "NodeLabel", "@id") }
	for _, n := range nodes {
		if !n.group || linked[n.get("@id")] {
			labels[Key(label(n))]++
		}
	}
	names := map[string]string{}
	for _, n := range nodes {
		id, name := n.get("@id"), label(n)
		if id == "" || names[id] != "" {
			return fault.Invalid("invalid_graphml", "Line %d: the node's id is missing, or another node has it.", n.line).Hint("Give each node an id of its own.")
		}
		if n.group && !linked[id] {
			continue
		}
		if labels[Key(name)] > 1 { // two nodes with one label are still two devices
			name += "#" + id
		}
		names[id] = f.device(name, n.get("role"))
	}
	for _, e := range edges {
		for _, end := range []string{e.get("@source"), e.get("@target")} {
			if names[end] == "" {
				return fault.Invalid("invalid_graphml", "Line %d: the edge ends at %q, which is no node of the file.", e.line, end).Hint("Add the node, or remove the edge.")
			}
		}
		missing, known := isMissing(e.get("status"))
		if !known {
			return fault.Invalid("invalid_graphml", "Line %d: the status %q doesn't say whether the link works.", e.line, e.get("status")).Hint("Write up or down, or leave it empty.")
		}
		f.Links = append(f.Links, Link{
			ADevice: names[e.get("@source")], APort: e.get("a_port", "source_port", "@sourceport"),
			BDevice: names[e.get("@target")], BPort: e.get("b_port", "target_port", "@targetport"),
			Missing: missing, Line: e.line,
		})
	}
	return nil
}

func parseGraphML(data []byte) (nodes, edges []*element, err error) {
	dec := xml.NewDecoder(withoutBOM(data))
	dec.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		enc, err := htmlindex.Get(label)
		if err != nil || strings.HasPrefix(strings.ToLower(label), "utf-16") { // its byte-order mark has been followed
			return r, err
		}
		return enc.NewDecoder().Reader(r), nil
	}
	type frame struct {
		owner *element
		field string // where its text goes
	}
	keys := map[string]string{}
	stack := []frame{{}}
	for {
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return nodes, edges, nil
		} else if err != nil {
			return nil, nil, err
		}
		top := stack[len(stack)-1]
		switch t := token.(type) {
		case xml.StartElement:
			line, _ := dec.InputPos()
			name, attrs := t.Name.Local, map[string]string{}
			for _, a := range t.Attr {
				attrs["@"+a.Name.Local] = a.Value
			}
			next := frame{owner: top.owner}
			switch {
			case len(stack) == 1 && name != "graphml", len(stack) > maxDepth, name == "hyperedge":
				return nil, nil, fmt.Errorf("line %d: unexpected <%s>", line, name)
			case name == "key":
				keys[attrs["@id"]] = strings.ToLower(cmp.Or(attrs["@attr.name"], attrs["@id"]))
			case name == "node":
				next.owner = &element{values: attrs, line: line}
				nodes = append(nodes, next.owner)
			case name == "edge":
				next.owner = &element{values: attrs, line: line}
				edges = append(edges, next.owner)
			case top.owner == nil:
			case name == "graph":
				top.owner.group, next.owner = true, nil
			case name == "data":
				next.field = cmp.Or(keys[attrs["@key"]], attrs["@key"])
			case name == "NodeLabel": // yEd's caption
				next.field = name
			}
			stack = append(stack, next)
		case xml.EndElement:
			stack = stack[:len(stack)-1]
		case xml.CharData:
			if top.field != "" && top.owner.get(top.field) == "" {
				top.owner.values[top.field] = string(t)
			}
		}
	}
}
