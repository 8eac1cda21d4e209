package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// stored collects the measures that the database holds.
type stored struct {
	database                     *store.Store
	up, queue, wait, runs, spend *prometheus.Desc
}

func newStored(database *store.Store) stored {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return stored{
		database: database,
		up:       describe("wavestack_database_up", "Whether the database answered this scrape."),
		queue:    describe("wavestack_queue_jobs", "The work that is running, waiting, or resting after a failure, on all servers.", "queue", "state"),
		wait:     describe("wavestack_queue_longest_wait_seconds", "The age of the oldest work that waits for a worker.", "queue"),
		runs:     describe("wavestack_runs", "All runs, by phase.", "phase"),
		spend:    describe("wavestack_spend_dollars_total", "What agents have cost, on all servers.", "repository"),
	}
}

func (s stored) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{s.up, s.queue, s.wait, s.runs, s.spend} {
		to <- desc
	}
}

func (s stored) Collect(to chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	backlogs, noBacklogs := s.database.Backlogs(ctx)
	runs, noRuns := s.database.RunsByPhase(ctx)
	spend, noSpend := s.database.SpendByRepository(ctx)
	if errors.Join(noBacklogs, noRuns, noSpend) != nil {
		gauge(s.up, 0)
		return
	}
	gauge(s.up, 1)
	for _, b := range backlogs {
		gauge(s.queue, float64(b.Running), b.Queue, "running")
		gauge(s.queue, float64(b.Waiting), b.Queue, "waiting")
		gauge(s.queue, float64(b.Resting), b.Queue, "resting")
		gauge(s.wait, b.LongestWait.Seconds(), b.Queue)
	}
	runs[run.Parked] += 0 // alerts watch this one, so it is there also at zero
	for phase, count := range runs {
		gauge(s.runs, float64(count), string(phase))
	}
	for repo, usd := range spend {
		to <- prometheus.MustNewConstMetric(s.spend, prometheus.CounterValue, usd, string(repo))
	}
}
