package layout

import (
	"cmp"
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// run is one call of Arrange. Its drawings are in pixels divided by Spacing.
type run struct {
	Options
	ctx  context.Context
	size int
	cut  atomic.Bool

	mu         sync.Mutex
	done, told float64
}

func newRun(ctx context.Context, o Options, size int) *run {
	within := func(v, lo, hi float64) float64 {
		if math.IsNaN(v) {
			return 1
		}
		return min(max(cmp.Or(v, 1), lo), hi)
	}
	o.Spacing, o.Effort = within(o.Spacing, MinSpacing, MaxSpacing), within(o.Effort, MinEffort, MaxEffort)
	return &run{Options: o, ctx: ctx, size: size}
}

func (r *run) start(g Graph, net *network) *drawing {
	box := Point{NodeWidth, NodeHeight}.times(1 / r.Spacing)
	if r.Goal == Fresh && r.Spacing > 1 {
		box = Point{NodeWidth, NodeHeight}
	}
	d, sites := newDrawing(net, box), map[string]int32{"": 0}
	d.tier, d.name = make([]Tier, len(g.Nodes)), make([]string, len(g.Nodes))
	for v, n := range g.Nodes {
		d.placed[v] = n.Fixed || n.Placed && r.Goal != Fresh && r.Goal != Eye
		d.fixed[v] = n.Fixed || n.Placed && r.Goal == Extend
		if d.placed[v] {
			d.at[v] = n.At.times(1 / r.Spacing)
		}
		if _, known := sites[n.Site]; !known {
			sites[n.Site] = int32(len(sites))
		}
		d.site[v], d.tier[v], d.name[v] = sites[n.Site], n.Tier, n.Name
	}
	return d
}

// Within is ctx with only a share of the time that is left to it.
func Within(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithTimeout(ctx, time.Duration(share*float64(time.Until(deadline))))
	}
	return context.WithCancel(ctx)
}

// afford is how much of some work a hasty run may do.
func (r *run) afford(work int) int { return int(float64(work) * min(1, 2*r.Effort)) }

func (r *run) stopped() bool {
	if r.ctx.Err() != nil {
		r.cut.Store(true)
		return true
	}
	return false
}

// advance notes that the work for so many nodes is done.
func (r *run) advance(nodes float64) {
	if r.Progress == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done += nodes / float64(r.size); r.done >= r.told+0.01 && r.done < 1 {
		r.told = r.done
		r.Progress(r.done)
	}
}

func (r *run) finish() {
	if r.Progress != nil {
		r.Progress(1)
	}
}

// parallel calls do for each of n items, on so many workers. A panic comes out of the caller, where it can be recovered.
func parallel(n, workers int, do func(worker, i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	var failure atomic.Pointer[any]
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(worker, i)
		}
	}
	for w := 1; w < min(workers, n); w++ {
		wg.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			work(w)
		})
	}
	work(0)
	wg.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
