package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

func (s *Session) startWave(ctx context.Context) error {
	r := s.Run
	if r.CurrentWave() == nil {
		r.Waves = append(r.Waves, &run.Wave{Number: len(r.Waves) + 1})
	}
	r.CurrentWave().Base = r.Stack.Tip()
	return s.recallDrifted(ctx, r.CurrentWave())
}

// baseTasks gives each task that can start its base: the wave's, with the work of its footing.
func (s *Session) baseTasks(ctx context.Context) error {
	r, wave := s.Run, s.Run.CurrentWave()
	for _, t := range r.Tasks {
		if r.Built(t) || !canStart(r, t) {
			continue
		}
		footing := r.Footing(t)
		merges, clash, err := s.merge(ctx, wave.Base, footing)
		switch {
		case err != nil:
			return err
		case clash != nil && r.Early(t): // the waves below will sort it out
			t.Waits = true
			continue
		case clash != nil:
			clash.sendBack(r)
			return nil
		case r.Early(t):
			startEarly(t, wave.Base, footing)
		}
		if t.Base = wave.Base; len(merges) > 0 {
			t.Base = merges[len(merges)-1].Commit
		}
	}
	return nil
}

func (s *Session) mergeWave(ctx context.Context) error {
	r, wave := s.Run, s.Run.CurrentWave()
	merges, clash, err := s.merge(ctx, wave.Base, r.InMergeOrder(run.IDs(r.TasksOf(wave.Number))...))
	switch {
	case err != nil:
		return err
	case clash != nil:
		clash.sendBack(r)
		return nil
	case len(merges) == 0:
		wave.Built = true
		return nil
	}
	repo, err := s.commits(ctx, r.ID)
	if err != nil {
		return err
	}
	wave.Merges, wave.At = merges, r.Flow.Entry(flow.EachWave)
	wave.Work = run.Work{Commit: wave.Whole().Commit, Tree: wave.Whole().Tree}
	if wave.Work.Lines, err = repo.ChangedLines(ctx, wave.Base, wave.Head()); err == nil {
		wave.Work.Tampering, err = tampering(ctx, repo, r, wave.Base, wave.Head())
	}
	return err
}

// clash is a task whose work conflicts with that of those merged before it.
type clash struct {
	task   *run.Task
	before []*run.Task
	files  []string
}

func (c *clash) sendBack(r *run.Run) {
	r.Redo(c.task, run.IDs(c.before)...)
	c.task.Failure = "Its changes conflicted with work that is now in the checkout, in " + strings.Join(c.files, ", ")
}

// merge puts the tasks' work on base, one after another, unless one clashes.
func (s *Session) merge(ctx context.Context, base git.ID, tasks []*run.Task) (merges []run.Merge, _ *clash, err error) {
	repo, err := s.commits(ctx, s.Run.ID)
	if err != nil {
		return nil, nil, err
	}
	for i, t := range tasks {
		if t.Work.Commit == "" {
			continue
		}
		applied, err := repo.Apply(ctx, t.Base, t.Work.Commit, base)
		switch {
		case err != nil:
			return nil, nil, err
		case len(applied.Conflicts) > 0:
			return nil, &clash{t, tasks[:i], applied.Conflicts}, nil
		case applied.Nothing:
			continue
		}
		if base, err = s.commit(ctx, repo, applied.Tree, base, report.CommitMessage(t.Title, "")); err != nil {
			return nil, nil, err
		}
		merges = append(merges, run.Merge{Task: t.ID, Commit: base, Tree: applied.Tree})
	}
	return merges, nil, nil
}

// stackWave squashes a green wave, and hands it to the stack.
func (s *Session) stackWave(ctx context.Context) error {
	r, wave := s.Run, s.Run.CurrentWave()
	repo, err := s.commits(ctx, r.ID)
	if err != nil {
		return err
	}
	title := waveTitle(r, wave.Number)
	commit, err := s.commit(ctx, repo, wave.Work.Tree, wave.Base, report.WaveMessage(r, title, wave))
	if err != nil {
		return err
	}
	var layer *stack.Layer
	switch open, single := r.Stack.Open(), r.OnePull(); {
	case single && len(open) > 0:
		layer = open[len(open)-1]
	case single:
		layer = r.Stack.Push(r.Title(r.Planning.Draft.Type, r.Planning.Draft.Title))
	default:
		layer = r.Stack.Push(title)
	}
	layer.Waves, wave.Built = append(layer.Waves, wave.Number), true
	r.Stack.Add(layer, title, stack.Change{Key: wave.Key(), Commit: commit})
	return nil
}

// waveTitle names a wave by its tasks if that is short enough, and else as a part of the feature.
func waveTitle(r *run.Run, wave int) string {
	const longest = 72
	draft := r.Planning.Draft
	var titles []string
	for _, merge := range r.Waves[wave-1].Merges {
		titles = append(titles, r.Task(merge.Task).Title)
	}
	description := strings.Join(slices.Compact(titles), "; ")
	if r.LastWave() == 1 {
		description = draft.Title
	} else if len(description) > longest && len(titles) > 1 {
		description = fmt.Sprintf("%s (%d of %d)", draft.Title, wave, r.LastWave())
	}
	return r.Title(draft.Type, description)
}
