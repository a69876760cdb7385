// Package metrics shows a server's workings to Prometheus. No label holds text that a caller chose.
package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"netx/internal/audit"
)

// Registry is one server's metrics, and the handler that serves them.
type Registry struct {
	http.Handler
	registry       *prometheus.Registry
	tools          map[string]bool
	calls, denials *prometheus.CounterVec
	seconds        *prometheus.HistogramVec
}

// denials are the outcomes of a caller who was kept out, beside the guard's, which start with guardPrefix.
var denials = []string{
	"missing_bearer_token", "invalid_token", "invalid_credentials", "user_disabled", "too_many_attempts", "host_not_allowed", "origin_not_allowed",
	"insufficient_scope", "group_not_selected", "device_not_permitted", "rate_limited", "too_many_calls",
}

const guardPrefix = "command_"

// New returns the metrics of the process, and of calls to these tools.
func New(tools []string, log *slog.Logger) *Registry {
	r := &Registry{
		registry: prometheus.NewRegistry(), tools: map[string]bool{},
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "netx_calls_total",
			Help: "Requests, by tool (none for a listing, a login and the like) and outcome."}, []string{"tool", "outcome"}),
		denials: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "netx_denials_total",
			Help: "Requests refused for their token, scope, rate or command."}, []string{"reason"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "netx_call_seconds",
			Help: "How long requests took.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 9)}, []string{"tool"}),
	}
	for _, name := range tools {
		r.tools[name] = true
	}
	for _, reason := range denials { // so that the first shows as a rise
		r.denials.WithLabelValues(reason)
	}
	r.registry.MustRegister(r.calls, r.denials, r.seconds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// A gauge that can't be read is left out, and counted in promhttp_metric_handler_errors_total; it never shows as zero.
	r.Handler = promhttp.HandlerFor(r.registry, promhttp.HandlerOpts{Registry: r.registry, ErrorHandling: promhttp.ContinueOnError,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), MaxRequestsInFlight: 4, DisableCompression: true})
	return r
}

// Observe counts a request.
func (r *Registry) Observe(e audit.Entry, took time.Duration) {
	if !r.tools[e.Tool] {
		e.Tool = "none"
	}
	r.calls.WithLabelValues(e.Tool, e.Outcome).Inc()
	r.seconds.WithLabelValues(e.Tool).Observe(took.Seconds())
	if e.Outcome != audit.OK && (slices.Contains(denials, e.Outcome) || strings.HasPrefix(e.Outcome, guardPrefix)) {
		r.denials.WithLabelValues(e.Outcome).Inc()
	}
}

// Set gives a gauge's value for some labels.
type Set func(value float64, labels ...string)

// Gauge adds a gauge that is read at each scrape.
func (r *Registry) Gauge(name, help string, read func(context.Context, Set) error, labels ...string) {
	r.registry.MustRegister(gauge{prometheus.NewDesc(name, help, labels, nil), read})
}

type gauge struct {
	desc *prometheus.Desc
	read func(context.Context, Set) error
}

func (g gauge) Describe(out chan<- *prometheus.Desc) { out <- g.desc }

func (g gauge) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var values []prometheus.Metric
	err := g.read(ctx, func(value float64, labels ...string) {
		values = append(values, prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, value, labels...))
	})
	if err != nil {
		values = []prometheus.Metric{prometheus.NewInvalidMetric(g.desc, err)}
	}
	for _, value := range values {
		out <- value
	}
}
