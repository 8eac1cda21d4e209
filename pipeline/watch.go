package pipeline

import (
	"math/rand/v2"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// restOf says how long the sweep may leave a run that waits for people unread, unless its issue or a pull
// request is listed as changed. The longer nothing has happened, the less likely is a late check or a push.
func restOf(r *run.Run) time.Duration {
	const longest = 2 * time.Hour
	if r == nil || (r.Phase != run.InReview && r.Phase != run.AwaitingApproval) || !r.Stack.Settled() { // only a look ends the stack's graces
		return 0
	}
	quiet := time.Since(r.Shown.StatusAt).Abs()
	if len(r.Trace) > 0 {
		quiet = min(quiet, time.Since(r.Trace[len(r.Trace)-1].Started).Abs())
	}
	rest := min(quiet/10, longest)
	return rest/2 + rand.N(rest/2+1) //nolint:gosec // it only keeps runs from coming due together
}

// watched lists what else should make the run's thread be read.
func watched(r *run.Run) []store.Subject {
	if !r.Live() || (r.Phase == run.Refused && !r.Started()) {
		return nil
	}
	subjects := []store.Subject{store.EverySweep}
	for _, blocker := range r.Blockers {
		if blocker.Repo == "" {
			subjects = append(subjects, store.IssueSubject(blocker.Number))
		}
	}
	if r.Started() {
		subjects = append(subjects, store.BranchSubject(r.Stack.Trunk), store.CommitSubject(r.Stack.TrunkTip))
	}
	for _, l := range r.Stack.Layers {
		subjects = append(subjects, store.BranchSubject(l.Branch), store.CommitSubject(l.Remote))
		if !l.Retired() || l.Pull.State != forge.PullClosed { // one that was closed as empty answers commands by itself
			subjects = append(subjects, store.IssueSubject(l.Pull.Number))
		}
	}
	return subjects
}
