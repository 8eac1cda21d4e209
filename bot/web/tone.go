package web

import (
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// tone picks the colour for the state of a run, a task, a step, a layer or a criterion. Each is a class in the style sheet.
func tone(state any) string {
	switch state {
	case run.Shipped, run.Proposed, run.Passed, run.Proved, run.StillPasses:
		return "good"
	case run.Failed, run.Unavailable, run.Capped, run.NotMet, run.Blocker:
		return "bad"
	case run.Parked, run.Refused, run.AwaitingApproval, run.Objected, run.Asked, run.Waived, run.Warning:
		return "warn"
	case run.Judging, run.Drafting, run.Building, run.Checking, run.Proposing, run.Closing, running:
		return "busy"
	case run.InReview, run.Judged:
		return "review"
	}
	switch s, _ := state.(report.State); {
	case s.Is(report.TaskBuilt), s.Is(report.TaskLanded), s.Is(report.LayerMerged):
		return "good"
	case s.Is(report.TaskFailed), s.Is(report.LayerClosed):
		return "bad"
	case s.Is(report.TaskBlocked):
		return "warn"
	case s.Is(report.TaskRunning):
		return "busy"
	case s.Is(report.TaskInPull), s.Is(report.LayerOpen):
		return "review"
	}
	return "quiet"
}
