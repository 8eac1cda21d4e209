package pipeline

import (
	"context"
	"fmt"
	"slices"

	"wavestack/forge"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

var fixDescriptions = map[run.FixKind]string{
	run.ForFeedback: "address the review",
	run.ForChecks:   "make the checks pass",
	run.ForGate:     "adapt to the changes below",
	run.ForFindings: "mend what verification found",
}

func fixTitle(r *run.Run, f *run.Fix) string { return r.Title(run.FixType, fixDescriptions[f.Kind]) }

// startFixes turns each layer's waiting feedback into one fix, and gives every fix the head to start from.
func (s *Session) startFixes(context.Context) error {
	r := s.Run
	for _, l := range r.Stack.Open() {
		if !feedbackDue(r, l) {
			continue
		}
		review := r.Review(l.Number)
		if failed := openFix(r, l); failed != nil {
			review.Asked = slices.Concat(failed.Points, review.Asked)
			failed.Drop()
		}
		r.AddFix(run.ForFeedback, l, review.Asked)
		review.Asked = nil
	}
	for _, f := range r.Fixes {
		if f.Work == nil && f.Base == "" {
			f.Base = r.Stack.Home(f.Layer).Proposed.Head
		}
	}
	return nil
}

func (s *Session) fixChecks(context.Context) error {
	l := failingLayer(s.Run)
	s.Run.AddFix(run.ForChecks, l, s.Run.Failing(l))
	return nil
}

func (s *Session) repairLayer(context.Context) error {
	l := redLayer(s.Run)
	s.Run.AddFix(run.ForGate, l, s.Run.GateFailure(l.Tree))
	return nil
}

// rejectFix takes back a fix that fails the gate, before anyone has seen it.
func (s *Session) rejectFix(context.Context) error {
	r, l := s.Run, redLayer(s.Run)
	f, gate := pendingFix(r, l), r.LayerGate(l)
	r.Stack.Withdraw(f.Key())
	if open := r.Stack.Open(); f.Kind == run.ForFindings && l != open[len(open)-1] {
		raiseFix(r, f)
		return nil
	}
	f.Fail("The gate failed with the fix.\n\n" + gate.Failed().String())
	f.Previous, f.Work, f.Base = stack.Revision{Base: f.Base, Head: f.Work.Commit}, nil, ""
	return nil
}

func (s *Session) dropFixes(context.Context) error {
	for _, f := range s.Run.Fixes {
		if moot(s.Run, f) {
			f.Drop()
		}
	}
	return nil
}

func (s *Session) answerFixes(ctx context.Context) error {
	for _, f := range s.Run.Fixes {
		if !answerDue(s.Run, f) {
			continue
		}
		if pull, _ := s.Run.PullOf(f); pull != 0 {
			if err := s.answerFix(ctx, f, pull); err != nil {
				return err
			}
		}
		f.Answered = true
	}
	return nil
}

// answerFix tells the reviewers what became of each point, and asks them to look again.
func (s *Session) answerFix(ctx context.Context, f *run.Fix, pull forge.Number) error {
	err := s.tell(ctx, run.Notice{On: pull, Key: fmt.Sprintf("%s:%s", s.Run.ID, f.Key()), Body: report.Answers(s.Run, f)})
	if err == nil && pull == f.Pull {
		err = s.Display(ctx, func() error { return s.answerThreads(ctx, f) })
	}
	var asked []forge.Login
	for _, point := range f.Points {
		if err == nil && point.Author != "" && !slices.Contains(asked, point.Author) {
			asked = append(asked, point.Author)
			err = s.Display(ctx, func() error { return s.RequestReview(ctx, pull, point.Author) })
		}
	}
	return err
}

// answerThreads repeats each answer to an inline comment in that comment's thread.
func (s *Session) answerThreads(ctx context.Context, f *run.Fix) error {
	if !slices.ContainsFunc(f.Points, func(p run.Point) bool { return p.Inline != 0 }) {
		return nil
	}
	self, err := s.Self(ctx)
	if err != nil {
		return err
	}
	reviews, err := s.Reviews(ctx, f.Pull)
	posted := map[report.Key]bool{}
	for _, review := range reviews {
		for _, comment := range review.Comments {
			if comment.Author.Login.Is(self.Login) {
				posted[report.KeyOf(comment.Body)] = true
			}
		}
	}
	for i, point := range f.Points {
		key := report.Key(fmt.Sprintf("%s:%s:%d", s.Run.ID, f.Key(), point.Inline))
		if err == nil && point.Inline != 0 && !posted[key] {
			err = s.unlessDeleted(ctx, s.Repo.Reply(ctx, f.Pull, point.Inline, key.Mark(report.Answer(s.Run, f, i))))
		}
	}
	return err
}
