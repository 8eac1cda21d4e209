// Package metrics tells Prometheus what the bot does.
//
// The queue, the runs and the spend are read from the database at each scrape, so
// every server gives the same. Steps and forge calls are counted by the server
// that makes them. No label takes a value that people on a forge can multiply.
package metrics

import (
	"net/http"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// maxStages bounds the stage label, since a repository's own flows can name any.
const maxStages = 64

// Metrics holds one server's measures.
type Metrics struct {
	registry                      *prometheus.Registry
	steps, requests               *prometheus.CounterVec
	stepSeconds, requestSeconds   *prometheus.HistogramVec
	limitRemaining, limitResetsAt *prometheus.GaugeVec

	mu     sync.Mutex
	stages []flow.Name
}

// New returns measures that include those of the database.
func New(database *store.Store) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(newStored(database))
	with := promauto.With(registry)
	return &Metrics{
		registry: registry,
		steps: with.NewCounterVec(prometheus.CounterOpts{
			Name: "wavestack_steps_total", Help: "Agent calls and gates that this server has finished.",
		}, []string{"stage", "verdict"}),
		stepSeconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "wavestack_step_duration_seconds", Help: "The time of an agent call or gate.",
			Buckets: []float64{1, 5, 15, 30, 60, 120, 300, 600, 1200, 3600},
		}, []string{"stage"}),
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "wavestack_forge_requests_total", Help: "Requests to a forge's API. The code is none if there was no answer.",
		}, []string{"forge", "method", "code"}),
		requestSeconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "wavestack_forge_request_duration_seconds", Help: "The time until a forge's API answers.",
		}, []string{"forge"}),
		limitRemaining: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "wavestack_forge_rate_limit_remaining", Help: "The requests that are left, by the forge's last answer.",
		}, []string{"forge", "resource"}),
		limitResetsAt: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "wavestack_forge_rate_limit_reset_timestamp_seconds", Help: "When the rate limit is renewed, by the forge's last answer.",
		}, []string{"forge", "resource"}),
	}
}

// Handler serves the measures, with the library's own on the process. While the database is down, it serves the rest.
func (m *Metrics) Handler() http.Handler {
	all := prometheus.Gatherers{m.registry, prometheus.DefaultGatherer}
	// The answer is small, and a compressor would keep a megabyte.
	return promhttp.HandlerFor(all, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, DisableCompression: true})
}

// CountStep records a finished step.
func (m *Metrics) CountStep(span run.Span) {
	stage := m.label(span.Stage)
	m.steps.WithLabelValues(stage, string(span.Verdict)).Inc()
	m.stepSeconds.WithLabelValues(stage).Observe(span.Seconds)
}

func (m *Metrics) label(stage flow.Name) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.stages, stage) {
		if len(m.stages) == maxStages {
			return "other"
		}
		m.stages = append(m.stages, stage)
	}
	return string(stage)
}
