package linkfile

import (
	"io"
	"math"
	"strconv"
	"strings"

	"netx/i18n"
	"netx/internal/layout"
	"netx/internal/tabular"
)

// Positions is where devices stand on a map.
type Positions map[string]layout.Point

// A name that would start a formula is written with an apostrophe in front.
func positionKey(name string) string { return Key(strings.TrimPrefix(name, "'")) }

// Of looks a device up, in any case.
func (p Positions) Of(name string) (layout.Point, bool) {
	at, found := p[positionKey(name)]
	return at, found
}

// ReadPositions reads a table with the columns device, x and y.
func ReadPositions(data []byte, encoding string) (Positions, error) {
	table, err := tabular.Read(data, []tabular.Column{
		{Name: "device", Required: true, Aliases: []string{"name"}}, {Name: "x", Required: true}, {Name: "y", Required: true},
	}, encoding)
	if err != nil {
		return nil, err
	}
	all := Positions{}
	for _, row := range table.Rows {
		var xy [2]float64
		for i, column := range []string{"x", "y"} {
			if xy[i], err = strconv.ParseFloat(row.Get(column), 64); err != nil || !(math.Abs(xy[i]) <= layout.MaxCoordinate) {
				return nil, row.Fault(column, i18n.M("%q is not a position.", row.Get(column)), i18n.M("Write pixels as a plain number, such as 1250.5."))
			}
		}
		at := layout.Point{X: xy[0], Y: xy[1]}
		if before, known := all.Of(row.Get("device")); known && before != at {
			return nil, row.Fault("device", i18n.M("%s has another position above.", row.Get("device")), i18n.M("Give each device one position."))
		}
		all[positionKey(row.Get("device"))] = at
	}
	return all, nil
}

// WritePositions writes what ReadPositions reads.
func WritePositions(w io.Writer, names []string, at []layout.Point) error {
	rows := [][]string{{"device", "x", "y"}}
	for i, p := range at {
		rows = append(rows, []string{names[i], strconv.FormatFloat(p.X, 'f', -1, 64), strconv.FormatFloat(p.Y, 'f', -1, 64)})
	}
	_, err := w.Write(tabular.CSV(rows))
	return err
}
