package web

import (
	"fmt"
	"strings"

	"wavestack/pipeline/run"
)

// tone picks the colour for the state of a run, a task, a step, a layer or a criterion. Each is a class in the style sheet.
func tone(state any) string {
	switch state {
	case run.Shipped, run.Proposed, run.Passed, run.Proved, run.StillPasses, "built", "merged":
		return "good"
	case run.Failed, run.Unavailable, run.Capped, run.NotMet, run.Blocker, "failed", "closed":
		return "bad"
	case run.Parked, run.Refused, run.AwaitingApproval, run.Objected, run.Asked, run.Waived, run.Warning, "blocked":
		return "warn"
	case run.Judging, run.Drafting, run.Building, run.Checking, run.Proposing, run.Closing, running, "running":
		return "busy"
	case run.InReview, run.Judged, "open":
		return "review"
	}
	switch first, _, _ := strings.Cut(fmt.Sprint(state), " "); first {
	case "landed", "merged":
		return "good"
	case "in":
		return "review"
	}
	return "quiet"
}
