package state

import (
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"netx/internal/parse"
)

// setRoutes is setRows for a table that may have millions of rows. They are written out and compressed beside the
// parsing, and never all held at once.
func (a *attempt) setRoutes(output func(string) (string, error), outputs []Output) error {
	size, lines := 0, 0
	for _, o := range outputs {
		size, lines = size+len(o.Text), lines+strings.Count(o.Text, "\n")+1
	}
	w := routeWriter{text: append(make([]byte, 0, size+256), headers()[parse.Routes]...), lines: make([]routeLine, 0, lines)}
	batches := make(chan []*parse.Route, 8)
	var beside sync.WaitGroup
	beside.Go(func() { a.outputs = packOutputs(outputs) })
	beside.Go(func() {
		for batch := range batches {
			for _, r := range batch {
				w.write(r)
			}
		}
	})
	err := func() error {
		defer beside.Wait()
		defer close(batches)
		var batch []*parse.Route
		defer func() { batches <- batch }()
		return a.Device.Platform().Parsers.Routes(output, func(r *parse.Route) {
			if batch = append(batch, r); len(batch) >= 1024 {
				batches <- batch
				batch = make([]*parse.Route, 0, 1024)
			}
		})
	}()
	if err != nil {
		return err
	}
	w.dropRepeats()
	beside.Go(func() { a.digest = sheet(asText(w.text)).digest() })
	a.Count, a.content = len(w.lines), pack(w.text)
	beside.Wait()
	return nil
}

// A routeWriter writes what encode would, without reflection.
type routeWriter struct {
	text  []byte
	lines []routeLine
}

type routeLine struct {
	start, keyEnd int
	hash          uint64 // of its key
}

func (w *routeWriter) write(r *parse.Route) {
	b, start := w.text, len(w.text)
	for _, cell := range [...]string{r.VRF, r.Prefix, r.NextHop, r.Interface, r.Protocol} {
		b = append(append(b, plain(cell)...), cellEnd)
	}
	w.lines = append(w.lines, routeLine{start, len(b), xxhash.Sum64(b[start:])})
	b = append(append(append(b, keyEnd), plain(r.NextHopVRF)...), cellEnd)
	for _, n := range [...]parse.Int{r.Distance, r.Metric} {
		if n.Known {
			b = strconv.AppendInt(b, n.N, 10)
		}
		b = append(b, cellEnd)
	}
	b = append(b, stableEnd, '\n')
	w.text = b
}

// dropRepeats keeps the first line of each key. Some platforms' commands overlap.
func (w *routeWriter) dropRepeats() {
	if len(w.lines) == 0 {
		return
	}
	size := uint64(4)
	for size < 2*uint64(len(w.lines)) {
		size *= 2
	}
	slots, kept, to := make([]int32, size), w.lines[:0], w.lines[0].start
	for i, l := range w.lines {
		at := l.hash & (size - 1)
		for ; slots[at] != 0; at = (at + 1) & (size - 1) {
			if o := kept[slots[at]-1]; o.hash == l.hash && string(w.text[o.start:o.keyEnd]) == string(w.text[l.start:l.keyEnd]) {
				break
			}
		}
		if slots[at] != 0 {
			continue
		}
		end := len(w.text)
		if i+1 < len(w.lines) {
			end = w.lines[i+1].start
		}
		if to != l.start {
			copy(w.text[to:], w.text[l.start:end])
		}
		kept = append(kept, routeLine{to, to + l.keyEnd - l.start, l.hash})
		slots[at], to = int32(len(kept)), to+end-l.start //nolint:gosec // an output is at most 512 MB
	}
	w.text, w.lines = w.text[:to], kept
}
