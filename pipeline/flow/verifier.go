package flow

import (
	"slices"

	"wavestack/pipeline/plan"
)

// QA is the role that rules on each criterion.
const QA plan.Role = "qa"

// AppointVerifier marks the review that rules on the criteria: the last by QA that a finished stack is sure to meet.
// A flow with none gets one at its end, so that no flow leaves a criterion without evidence.
func (f *Flow) AppointVerifier() {
	for _, lead := range slices.Backward(f.path(f.Entry(FinishedStack))) {
		for _, s := range f.Group(lead.Name) {
			if s.Role == QA && s.Job == Reviewing && s.OverLines == 0 {
				s.Verifies = true
				return
			}
		}
	}
	for _, s := range f.Stages {
		if s.Point == FinishedStack && s.OnSuccess == Done {
			s.OnSuccess = Verdicts
		}
	}
	f.Stages = append(f.Stages, &Stage{
		Name: Verdicts, Role: QA, Point: FinishedStack, Job: Reviewing, Verifies: true, Added: true,
		OnSuccess: Done, OnFailure: Escalate, OnExhausted: Escalate, Charged: Verdicts,
	})
}

// Examines reports whether work must pass its proofs and the project's rules to get past a stage.
// A flow cannot leave them out, because it cannot leave out a wave's checks or the verifier.
func (f *Flow) Examines(name Name) bool {
	return slices.ContainsFunc(f.Group(name), func(s *Stage) bool { return s.Verifies || s.Job == Checks })
}
