package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// A step that has no conclusion yet is in one of these states.
const (
	queued  run.Conclusion = "queued"
	running run.Conclusion = "running"
	stopped run.Conclusion = "stopped"
)

// bar is a step as it is drawn.
type bar struct {
	run.Span
	URL     string
	Item    int
	Outcome *run.Outcome
	Took    time.Duration
	// Left and Width place the bar on the run's axis, in percent.
	Left, Width float64
}

func barOf(r *run.Run, step store.StepRecord, now time.Time) *bar {
	b := &bar{URL: fmt.Sprintf("/runs/%s/steps/%d", r.ID, step.ID), Item: step.Item, Outcome: step.Outcome}
	b.Span = cmp.Or(step.Outcome, &run.Outcome{}).Span(step.Step)
	switch {
	case step.Outcome != nil:
		// The trace has the last word, since the run may have refused the outcome or moved on.
		if i := slices.IndexFunc(r.Trace, func(s run.Span) bool { return s.Started.Equal(b.Started) && s.Stage == b.Stage }); i >= 0 {
			b.Span = r.Trace[i]
		} else if step.Dropped {
			b.Verdict = run.Discarded
		}
		b.Took = step.Outcome.Duration
	case step.Dropped:
		b.Verdict = stopped
	case step.Held:
		b.Verdict, b.Started = running, cmp.Or(step.Started, now)
		if b.Took = now.Sub(b.Started).Truncate(time.Second); slices.Contains(r.Running, step.Step) {
			b.Casting = r.Cast(step.Step)
		}
	default:
		b.Verdict = queued
	}
	return b
}

// barsOf puts the steps on one axis. It leaves out the times in which none ran, since a run may wait days for a person.
func barsOf(r *run.Run, steps []store.StepRecord, now time.Time) []*bar {
	var bars, timed []*bar
	for _, step := range steps {
		b := barOf(r, step, now)
		if bars = append(bars, b); !b.Started.IsZero() {
			timed = append(timed, b)
		}
	}
	slices.SortFunc(timed, func(a, b *bar) int { return a.Started.Compare(b.Started) })
	var length time.Duration // of the axis, as far as end
	var end time.Time
	for _, b := range timed {
		if b.Started.After(end) {
			end = b.Started
		}
		b.Left = (length - end.Sub(b.Started)).Seconds()
		if own := b.Started.Add(b.Took); own.After(end) {
			length, end = length+own.Sub(end), own
		}
	}
	const thinnest = 0.8
	scale := (100 - thinnest) / max(length.Seconds(), 0.001)
	for _, b := range timed {
		b.Left, b.Width = b.Left*scale, max(b.Took.Seconds()*scale, thinnest)
	}
	return bars
}
