package feed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net"
	"sync/atomic"
	"time"

	"netx/internal/alarm"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/redact"
)

// MaxWebhook is the size of the largest notification, in bytes.
const MaxWebhook = 64 << 20

const webhookFeed = "alertmanager"

// Webhook takes Alertmanager's notifications.
type Webhook struct {
	*Hub
	listed atomic.Bool
}

type alert struct {
	Status      string            `json:"status"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	StartsAt    time.Time         `json:"startsAt"`
	EndsAt      time.Time         `json:"endsAt"`
}

// Take stores the alerts of one notification, all or none.
func (w *Webhook) Take(ctx context.Context, body []byte) (alarm.Outcome, error) {
	var in struct {
		Truncated int64             `json:"truncatedAlerts"`
		Alerts    []json.RawMessage `json:"alerts"`
	}
	invalid := func(draft fault.Draft) error {
		return draft.Hint("Send what Alertmanager's webhook_configs sends: an object whose alerts each have a status and labels.")
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return alarm.Outcome{}, invalid(fault.Invalid("invalid_argument", "The body is not a notification: %s.", err))
	} else if in.Alerts == nil {
		return alarm.Outcome{}, invalid(fault.Invalid("invalid_argument", "The body has no list of alerts."))
	}
	senders := w.Senders.current(ctx)
	outcome, err := w.Alarms.TakeEach(ctx, webhookFeed, func(yield func(alarm.Report, error) bool) {
		for i, text := range in.Alerts {
			var a alert
			if err := json.Unmarshal(text, &a); err != nil {
				yield(alarm.Report{}, invalid(fault.Invalid("invalid_argument", "The body is not a notification: %s.", err)))
				return
			} else if a.Status != "firing" && a.Status != "resolved" || len(a.Labels) == 0 {
				yield(alarm.Report{}, invalid(fault.Invalid("invalid_argument", "Alert %d has no labels, or is neither firing nor resolved.", i+1)))
				return
			}
			// These two always fire, to show that the path works.
			if name := a.Labels["alertname"]; name != "Watchdog" && name != "DeadMansSwitch" && !yield(a.report(senders), nil) {
				return
			}
		}
	})
	if err == nil && !w.listed.Load() {
		err = w.Alarms.SetSilence(ctx, webhookFeed, w.SilentAfter)
		w.listed.Store(err == nil)
	}
	if err == nil && in.Truncated > 0 {
		err = w.Alarms.Lost(ctx, webhookFeed, in.Truncated)
	}
	return outcome, err
}

func first(values map[string]string, names ...string) string {
	for _, name := range names {
		if value := values[name]; value != "" {
			return value
		}
	}
	return ""
}

var hostLabels = []string{"hostname", "host", "sysName", "node", "target", "source", "instance"}

func (a alert) report(senders *book) alarm.Report {
	labels, _ := json.Marshal(a.Labels) // maps of strings always encode, with their keys in order
	// The keys of one host's alerts start alike, so that a storm on a host is written to one part of an index.
	where, sum := sha256.Sum256([]byte(first(a.Labels, hostLabels...))), sha256.Sum256(labels)
	name := a.Labels["alertname"]
	r := alarm.Report{Action: alarm.Raise, Key: "am:" + hex.EncodeToString(append(where[:3], sum[:9]...)), EventType: name, Raw: `{"labels":` + string(labels) + `}`,
		Cause: redact.Mask(nil, cmp.Or(first(a.Annotations, "summary", "description", "message"), name)),
		Port:  first(a.Labels, "ifName", "interface", "interface_name", "ifDescr"),
		Peer:  first(a.Labels, "peer", "neighbor", "bgpPeerRemoteAddr", "neighbor_address")}
	r.Severity, _ = alarm.ParseSeverity(a.Labels["severity"])
	if !a.StartsAt.IsZero() {
		r.Since = db.At(a.StartsAt)
	}
	if a.Status == "resolved" {
		if r.Action = alarm.Clear; !a.EndsAt.IsZero() {
			r.At = db.At(a.EndsAt)
		}
	}
	// The first label that names a device wins, since to node_exporter a device is a disk or a port.
	for _, label := range append([]string{"device"}, hostLabels...) {
		value := a.Labels[label]
		if host, _, err := net.SplitHostPort(value); err == nil {
			value = host
		}
		if who := senders.named(value); who.known() {
			who.sign(&r)
			return r
		} else if label != "device" {
			r.Host = cmp.Or(r.Host, value)
		}
	}
	r.Host = redact.Mask(nil, cmp.Or(r.Host, first(a.Labels, "device", "job"), webhookFeed)) // a probe's instance is a URL
	return r
}
