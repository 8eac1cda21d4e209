package pipeline

import (
	"cmp"
	"context"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// startVerifying puts the finished stack's course on the stack's tip.
func (s *Session) startVerifying(context.Context) error {
	r, v := s.Run, &s.Run.Verifying
	v.At, v.Base, v.Floor, v.Work = cmp.Or(v.At, r.Flow.Entry(flow.FinishedStack)), r.Stack.Tip(), r.Stack.Floor, run.Work{}
	if open := r.Stack.Open(); len(open) > 0 {
		v.Work.Tree = open[len(open)-1].Tree
	} else {
		v.Floor = r.Start
	}
	return nil
}

// placeFix hands what was mended in the finished stack to the highest open layer that touches its files, or else to a new one.
func (s *Session) placeFix(ctx context.Context) error {
	r, v := s.Run, &s.Run.Verifying
	repo, err := s.commits(ctx, r.ID)
	if err != nil {
		return err
	}
	title := r.Title(run.FixType, fixDescriptions[run.ForFindings])
	layer, err := touching(ctx, repo, r, stack.Revision{Base: v.Base, Head: v.Head()})
	if err != nil {
		return err
	}
	work := v.Work
	if work.Commit, err = s.commit(ctx, repo, work.Tree, v.Base, report.CommitMessage(title, "")); err != nil {
		return err
	}
	if layer == nil {
		layer = r.Stack.Push(title)
	}
	var points []run.Point
	for i, reply := range v.Replies[v.Placed:] {
		reply.Answer.Point = i + 1
		points, work.Answers = append(points, reply.Point), append(work.Answers, reply.Answer)
	}
	f := r.AddFix(run.ForFindings, layer, points)
	f.Base, f.Work = v.Base, &work
	r.Stack.Add(layer, title, stack.Change{Key: f.Key(), Commit: work.Commit})
	v.Base, v.Work, v.Placed = "", run.Work{}, len(v.Replies)
	return nil
}

// touching returns the highest open layer that changes any of the files that a fix does, or nil.
func touching(ctx context.Context, repo *git.Repo, r *run.Run, fix stack.Revision) (*stack.Layer, error) {
	changes, err := repo.Changes(ctx, fix.Base, fix.Head)
	for _, l := range slices.Backward(r.Stack.Open()) {
		if err != nil || r.OnePull() || l.Proposed.Head == "" {
			return l, err
		}
		var own []git.Change
		own, err = repo.Changes(ctx, l.Proposed.Base, l.Proposed.Head)
		if slices.ContainsFunc(own, func(a git.Change) bool {
			return slices.ContainsFunc(changes, func(b git.Change) bool { return a.Path == b.Path })
		}) {
			return l, err
		}
	}
	return nil, err
}

// raiseFix moves a fix that passed on the whole stack, and fails in a lower layer, to a new layer on top.
func raiseFix(r *run.Run, f *run.Fix) {
	layer := r.Stack.Push(fixTitle(r, f))
	f.Layer, f.Pull = layer.Number, 0
	r.Stack.Add(layer, layer.Title, stack.Change{Key: f.Key(), Commit: f.Work.Commit})
}
