package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wavestack/internal/markdown"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

const runsPollInterval = 250 * time.Millisecond

// runEvent is a step that has finished, or else a new state. Its tags are the format of --json.
type runEvent struct {
	Time   time.Time `json:"time"`
	Step   *run.Span `json:"step,omitempty"`
	State  string    `json:"state,omitempty"`
	Status string    `json:"status,omitempty"`
}

func (e runEvent) String() string {
	text := e.State + ": " + e.Status
	if s := e.Step; s != nil {
		text = fmt.Sprintf("%s %s %s in %.1fs, $%.2f %s", s.Stage, s.Subject, s.Verdict, s.Seconds, s.CostUSD, terse(s.Failure))
	}
	return e.Time.Local().Format(time.TimeOnly) + "  " + markdown.Flatten(text)
}

func newRunsFollowCommand(o *runsOptions) *cobra.Command {
	return o.command("follow", "Print a run's steps and states as they come, until it ends", func(cmd *cobra.Command, found *storedRun) error {
		err := found.follow(cmd.Context(), func(event runEvent) error {
			if o.asJSON {
				return printJSONLine(cmd.OutOrStdout(), event)
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), event)
			return err
		})
		if cmd.Context().Err() != nil { // an interrupt is the usual way to stop following
			return nil
		}
		return err
	})
}

func (s *storedRun) follow(ctx context.Context, emit func(runEvent) error) error {
	var last runEvent
	for steps, tick := 0, time.Tick(runsPollInterval); ; {
		for ; steps < len(s.Run.Trace); steps++ {
			span := &s.Run.Trace[steps]
			if err := emit(runEvent{Time: span.Started.Add(time.Duration(span.Seconds * float64(time.Second))), Step: span}); err != nil {
				return err
			}
		}
		now := runEvent{Time: cmp.Or(s.Run.Ended, time.Now()).UTC(), State: runState(s.Run), Status: strings.TrimSpace(report.Headline(s.Run))}
		if now.State != last.State || now.Status != last.Status {
			if err := emit(now); err != nil {
				return err
			}
		}
		if last = now; !s.Run.Live() {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick:
		}
		if err := s.read(ctx, s.Run.Ordinal); err != nil {
			return err
		}
	}
}
