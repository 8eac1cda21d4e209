package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"wavestack/internal/git"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// assignment is what differs between the steps in which an agent changes files.
type assignment struct {
	title string
	files []string
	// previous is an earlier try's commit, and diff the change under review.
	previous git.ID
	diff     []byte
}

func (w *worker) buildTask(ctx context.Context) error {
	t := w.run.Task(plan.ID(w.step.Subject))
	return w.change(ctx, assignment{title: t.Title, files: t.Files, previous: t.Previous})
}

// fix may change any file that is not protected: the reviewer sees its commit.
func (w *worker) fix(ctx context.Context) error {
	f := w.run.Fix(w.step.Subject)
	revision := w.run.Stack.Home(f.Layer).Proposed
	var diff []byte
	if revision.Head != "" {
		var err error
		if diff, err = w.source.Git.Patch(ctx, revision.Base, revision.Head); err != nil {
			return err
		}
	}
	return w.change(ctx, assignment{title: fixTitle(w.run, f), files: []string{"**"}, previous: f.Previous, diff: diff})
}

// git labels each side of a conflict with its commit, which tells its markers from a file that only looks like them.
var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) [0-9a-f]{40}`)

func (w *worker) resolve(ctx context.Context) error {
	files := w.run.Stack.Conflict.Files
	if err := w.change(ctx, assignment{title: "Resolve a conflict", files: files}); err != nil || w.outcome.Work.Blocked != "" {
		return err
	}
	for _, file := range files {
		content, _ := w.source.Git.ReadFile(ctx, cmp.Or(w.outcome.Work.Commit, w.step.Base), file, 64<<20) // a file that is gone has none
		if conflictMarker.Match(content) {
			return &agent.Failure{Cause: fmt.Errorf("%s still holds conflict markers", file)}
		}
	}
	return ctx.Err()
}

// change has an agent work in a checkout, and keeps what it did as one commit.
func (w *worker) change(ctx context.Context, a assignment) error {
	repo, base := w.source.Git, w.step.Base
	clone, err := w.source.Open(ctx, base)
	if err != nil {
		return err
	}
	defer clone.Remove()
	brief := agent.Brief{Diff: a.diff}
	if a.previous != "" {
		if brief.Previous, err = repo.Patch(ctx, a.previous+"^", a.previous); err != nil {
			return err
		}
	}
	if brief.Setup, err = clone.Prepare(ctx, w.run.Settings.Setup); err != nil {
		return err
	}
	said, failure := call[agent.Report](ctx, w, clone, brief)
	if _, failed := errors.AsType[*agent.Failure](failure); failure != nil && !failed {
		return failure
	}
	// The work of an agent that ran out of time or money is kept too, for the next try.
	tree, err := clone.Capture(ctx)
	if err != nil {
		return cmp.Or[error](ctx.Err(), failure, &agent.Failure{Cause: err})
	}
	work := &run.Work{Summary: said.Summary, Assumptions: said.Assumptions, Answers: said.Answers}
	if work.Commit, err = w.record(ctx, tree, report.CommitMessage(a.title, said.Summary)); err != nil {
		return err
	}
	w.outcome.Work = work
	if said.Status == agent.Blocked {
		work.Blocked = cmp.Or(said.Summary, "The agent gave no reason.")
	}
	if failure != nil || work.Blocked != "" || work.Commit == "" {
		return failure
	}
	scope := gate.Scope{Files: a.files, Reasons: said.ExtraFiles, Unprotected: w.Settings.AllowedPaths}
	work.Granted, err = scope.Check(ctx, repo, base, work.Commit)
	if refusal, refused := errors.AsType[*gate.Refusal](err); refused {
		return &agent.Failure{Cause: refusal}
	}
	return err
}

// record commits a tree on the step's base and stores it. It returns no commit if the tree is the base's own.
func (w *worker) record(ctx context.Context, tree git.ID, message string) (git.ID, error) {
	if before, err := w.source.Git.Tree(ctx, w.step.Base); err != nil || before == tree {
		return "", err
	}
	commit, err := w.commit(ctx, w.source.Git, tree, w.step.Base, message)
	if err != nil {
		return "", err
	}
	return commit, w.keep(ctx, w.run, commit)
}
