package pipeline

import (
	"context"
	"errors"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

const builtOnOldWork = "It was built on work that has changed since. The checkout has that work as it is now."

// startEarly records what a task that begins before its wave is built on.
func startEarly(t *run.Task, floor git.ID, footing []*run.Task) {
	t.HeadStart = &run.HeadStart{Floor: floor, On: map[plan.ID]git.ID{}}
	for _, below := range footing {
		t.HeadStart.On[below.ID] = below.Work.Commit
	}
}

// recallTasks takes back the head starts that came to nothing. A task that failed
// may have lacked work that its plan did not name, so it is tried again in its own wave.
func (s *Session) recallTasks(context.Context) error {
	r := s.Run
	for _, t := range r.Tasks {
		if r.Undermined(t) {
			r.StartOver(t, builtOnOldWork)
		} else if t.FailedEarly() {
			r.StartOver(t, t.Failure)
			t.Waits = true
		}
	}
	return nil
}

// recallDrifted takes back a wave's head starts if a file that they changed, or had from the tasks below, is now otherwise
// in the stack. A review, a fix or a person may have changed it, and so may a task whose plan did not name it.
func (s *Session) recallDrifted(ctx context.Context, wave *run.Wave) error {
	for _, t := range s.Run.TasksOf(wave.Number) {
		if t.HeadStart == nil {
			continue
		}
		repo, err := s.commits(ctx, s.Run.ID)
		if err != nil {
			return err
		}
		touched, first := repo.Changes(ctx, t.HeadStart.Floor, t.Head())
		drift, second := repo.Changes(ctx, t.Base, wave.Base)
		if err := errors.Join(first, second); err != nil {
			return err
		}
		if slices.ContainsFunc(drift, func(change git.Change) bool {
			return plan.Covers(t.Files, change.Path) || slices.ContainsFunc(touched, func(c git.Change) bool { return c.Path == change.Path })
		}) {
			s.Run.StartOver(t, builtOnOldWork)
		}
	}
	return nil
}
