package cutover

import (
	"regexp"
	"slices"
	"strings"

	"netx/i18n"
	"netx/internal/fault"
	"netx/internal/parse"
	"netx/internal/tabular"
)

// Move is a row of a port map. Several with one target are a merge, and several with one source a split.
type Move struct {
	OldDevice string `json:"before_device"`
	OldPort   string `json:"before_if"`
	NewDevice string `json:"after_device"`
	NewPort   string `json:"after_if"`
}

const maxMoves = 20_000

var portMapColumns = []tabular.Column{
	{Name: "before_device", Aliases: []string{"old_device", "from_device", "source_device", "a_device", "old_router", "旧设备", "原设备"}},
	{Name: "before_if", Required: true, Aliases: []string{"before", "before_port", "before_interface", "old", "old_port", "old_if", "old_interface",
		"from", "from_port", "source_port", "a_port", "旧端口", "原端口"}},
	{Name: "after_device", Aliases: []string{"new_device", "to_device", "target_device", "b_device", "new_router", "新设备"}},
	{Name: "after_if", Required: true, Aliases: []string{"after", "after_port", "after_interface", "new", "new_port", "new_if", "new_interface",
		"to", "to_port", "target_port", "b_port", "新端口"}},
}

var (
	portName = regexp.MustCompile(`^([\w-]{0,40}[A-Za-z] \d|\w)[\w./:-]{0,127}$`) // a space may stand before the number only
	// A spreadsheet takes a port such as 1/1/3 for a date.
	dateLike = regexp.MustCompile(`^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?-[A-Za-z]{3}(-\d+)?|\d{5})\b`)
)

// readPortMap reads CSV or XLSX. A side's device may be left out if only one can be meant.
func (p *Plan) readPortMap(file []byte, encoding string) ([]Move, error) {
	table, err := tabular.Read(file, portMapColumns, encoding)
	if err != nil {
		return nil, err
	}
	var moves []Move
	seen := map[Move]bool{}
	for _, r := range table.Rows {
		from, oldPorts, err := p.readEnd(r, "before", true)
		if err != nil {
			return nil, err
		}
		to, newPorts, err := p.readEnd(r, "after", false)
		if err != nil {
			return nil, err
		}
		for _, old := range oldPorts {
			for _, target := range newPorts {
				if key := (Move{from, parse.PortKey(old), to, parse.PortKey(target)}); !seen[key] {
					seen[key], moves = true, append(moves, Move{from, old, to, target})
				}
				if len(moves) > maxMoves {
					return nil, tooMany("port map", maxMoves)
				}
			}
		}
	}
	if len(moves) == 0 {
		return nil, fault.Invalid("port_map_empty", "The port map has no rows.").Hint("Give a row for each port that moves, under before_if and after_if.")
	}
	return moves, nil
}

func (p *Plan) readEnd(r tabular.Row, side string, old bool) (device string, ports []string, err error) {
	name, candidates := r.Get(side+"_device"), p.Side(old)
	if only := p.only(old); name == "" && len(only) == 1 {
		candidates = only
	}
	i := slices.IndexFunc(candidates, func(m Member) bool { return m.is(name) || name == "" && len(candidates) == 1 })
	if i < 0 {
		return "", nil, r.Fault(side+"_device", i18n.M("%q is not a device of that side of the cutover.", name), i18n.M("Choose from: %s.", Names(candidates)))
	}
	for port := range strings.FieldsFuncSeq(r.Get(side+"_if"), func(c rune) bool { return strings.ContainsRune(",;|\n，；、", c) }) {
		switch port = strings.Join(strings.Fields(port), " "); {
		case port == "":
			continue
		case dateLike.MatchString(port):
			return "", nil, r.Fault(side+"_if", i18n.M("%q is a date, not a port.", port), i18n.M("Format the column as text, and type the port again."))
		case !portName.MatchString(port):
			return "", nil, r.Fault(side+"_if", i18n.M("%q is not a port's name.", port), i18n.M("Name each port as the router does, with commas between several."))
		}
		ports = append(ports, port)
	}
	if len(ports) == 0 {
		return "", nil, r.Fault(side+"_if", i18n.M("The port is missing."), i18n.M("Name the port, or take the row out if nothing moves."))
	}
	return candidates[i].Name, ports, nil
}

// PortMapCSV is the port map as a file that can be read again.
func (p *Plan) PortMapCSV() []byte {
	rows := [][]string{{"before_device", "before_if", "after_device", "after_if"}}
	for _, m := range p.Moves {
		rows = append(rows, []string{m.OldDevice, m.OldPort, m.NewDevice, m.NewPort})
	}
	return tabular.CSV(rows)
}
