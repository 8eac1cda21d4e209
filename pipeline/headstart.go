package pipeline

import (
	"context"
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

// recallReworked takes back the head starts that are built on files which the wave's own stages went on to change.
func recallReworked(ctx context.Context, repo *git.Repo, r *run.Run, wave *run.Wave) error {
	if wave.Head() == wave.Whole().Commit {
		return nil
	}
	reworked, err := repo.Changes(ctx, wave.Whole().Commit, wave.Head())
	if err != nil {
		return err
	}
	for _, t := range r.Tasks {
		if !r.Early(t) || t.HeadStart == nil {
			continue
		}
		below, err := repo.Changes(ctx, t.HeadStart.Floor, t.Base)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(reworked, func(change git.Change) bool {
			return plan.Covers(t.Files, change.Path) || slices.ContainsFunc(below, func(c git.Change) bool { return c.Path == change.Path })
		}) {
			r.StartOver(t, builtOnOldWork)
		}
	}
	return nil
}
