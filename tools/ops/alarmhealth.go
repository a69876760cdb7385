package ops

import (
	"context"
	"strings"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/tools"
)

// Health is how far an answer about alarms can be relied on. Every such answer embeds it.
type Health struct {
	Warning string       `json:"warning,omitempty"`
	Feeds   []FeedHealth `json:"feeds"`
}

// FeedHealth is one source's state on the wire.
type FeedHealth struct {
	Name       string          `json:"name"`
	State      alarm.FeedState `json:"state"`
	LastHeard  db.Time         `json:"last_heard_at"`
	AgeSeconds *int64          `json:"age_seconds"` // null if it was never heard
	Detail     string          `json:"detail,omitempty"`
	Received   int64           `json:"received"`
	Dropped    int64           `json:"dropped,omitempty"`
	Ignored    int64           `json:"ignored,omitempty"`
	Unknown    int64           `json:"from_unknown_senders,omitempty"`
}

// Health describes the feeds in the caller's language.
func (g *Alarms) Health(ctx context.Context, call *tools.Call) (Health, error) {
	feeds, err := g.Store.Feeds(ctx)
	h := Health{Warning: call.T(feeds.Warning()), Feeds: make([]FeedHealth, len(feeds))}
	for i, f := range feeds {
		h.Feeds[i] = FeedHealth{Name: f.Name, State: f.State, LastHeard: f.HeardAt, Detail: call.T(f.Why),
			Received: f.Received, Dropped: f.Dropped, Ignored: f.Ignored, Unknown: f.Unknown}
		if f.HeardAt != 0 {
			h.Feeds[i].AgeSeconds = new(max(int64(db.Now().Sub(f.HeardAt).Seconds()), 0))
		}
	}
	return h, err
}

// healthOf also warns if a filter found nothing because its device is unknown.
func (g *Alarms) healthOf(ctx context.Context, call *tools.Call, f alarm.Filter, found int) (Health, error) {
	h, err := g.Health(ctx, call)
	if err != nil || found > 0 {
		return h, err
	}
	miss, err := g.Store.Miss(ctx, f)
	h.Warning = strings.TrimSpace(call.T(miss) + " " + h.Warning)
	return h, err
}
