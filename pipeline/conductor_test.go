package pipeline

import (
	"slices"
	"testing"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

func TestARunThatStandsStillLetsItsAgentsFinish(t *testing.T) {
	running := []run.Step{{Stage: flow.Fix, Subject: "1", Round: 1}}
	for name, r := range map[string]*run.Run{
		"after a resume":        {Unreached: "500"},
		"after the trunk moved": {Fault: "500", Blockers: []run.Ref{{Number: 2}}, Stack: stack.Stack{Stale: true}},
	} {
		r.Running = running
		if next := conduct(r); next.phase != run.Parked || len(next.chores) > 0 || !slices.Equal(next.steps, running) {
			t.Errorf("%s: got %+v", name, next)
		}
	}
}
