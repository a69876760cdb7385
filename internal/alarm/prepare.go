package alarm

import (
	"iter"
	"sync"

	"netx/internal/fault"
)

// Reports are worked on in chunks, which bounds the memory of a large batch. The first are small, so that writing
// starts soon, and they grow so slowly that the writer need not wait for the next.
const firstChunk, chunk = 128, 2048

// prepared is reports in normal form, which are made a few chunks ahead of the one writer that a database has.
type prepared struct {
	ready   chan []entry
	err     error // to be read once ready is closed
	stopped chan struct{}
	maker   sync.WaitGroup
}

func each(reports []Report) iter.Seq2[Report, error] {
	return func(yield func(Report, error) bool) {
		for _, r := range reports {
			if !yield(r, nil) {
				return
			}
		}
	}
}

func prepare(reports iter.Seq2[Report, error]) *prepared {
	p := &prepared{ready: make(chan []entry, 8), stopped: make(chan struct{})}
	p.maker.Go(func() {
		defer close(p.ready)
		defer fault.Recover(&p.err)
		p.err = p.fill(reports)
	})
	return p
}

func (p *prepared) fill(reports iter.Seq2[Report, error]) error {
	var entries []entry
	size, sent := firstChunk, 0
	for r, err := range reports {
		if err != nil {
			return err
		}
		if entries = append(entries, r.normal()); len(entries) < size {
			continue
		}
		if !p.send(entries) {
			return nil
		}
		if sent += size; sent >= 8*size {
			size = min(2*size, chunk)
		}
		entries = make([]entry, 0, size)
	}
	if len(entries) > 0 {
		p.send(entries)
	}
	return nil
}

func (p *prepared) send(entries []entry) bool {
	select {
	case p.ready <- entries:
		return true
	case <-p.stopped:
		return false
	}
}

// stop returns once no report is being read any more.
func (p *prepared) stop() {
	close(p.stopped)
	p.maker.Wait()
}
