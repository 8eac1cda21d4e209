package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// everywhere is the scope of a change whose whole commit a reviewer sees: any file that is not protected.
var everywhere = []string{"**"}

// write does a flow's writing stage.
func (w *worker) write(ctx context.Context) error {
	r := w.run
	var tasks []*run.Task
	switch r.Flow.Stage(w.step.Stage).Point {
	case flow.EachTask:
		tasks = append(tasks, r.Task(plan.ID(w.step.Subject)))
	case flow.EachWave:
		tasks = r.TasksOf(r.CurrentWave().Number)
	default:
		return w.change(ctx, string(w.step.Stage), everywhere)
	}
	// What a stage before was granted, and the tests that it added, need no second reason.
	course := r.CourseOf(w.step)
	changes, err := w.source.Git.Changes(ctx, course.Base, course.Head())
	if err != nil {
		return err
	}
	var scope []string
	for _, change := range changes {
		scope = append(scope, change.Path)
	}
	for _, t := range tasks {
		scope = append(scope, t.Files...)
	}
	return w.change(ctx, string(w.step.Stage), scope)
}

func (w *worker) fix(ctx context.Context) error {
	return w.change(ctx, fixTitle(w.run, w.run.Fix(w.step.Subject)), everywhere)
}

// git labels each side of a conflict with its commit, which tells its markers from a file that only looks like them.
var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) [0-9a-f]{40}`)

func (w *worker) resolve(ctx context.Context) error {
	files := w.run.Stack.Conflict.Files
	if err := w.change(ctx, "Resolve a conflict", files); err != nil || w.outcome.Work.Blocked != "" {
		return err
	}
	for _, item := range w.outcome.Work.Tampering {
		if !slices.Contains(files, item.Path) {
			return &agent.Failure{Cause: fmt.Errorf("%s is not in conflict, and must stay as it is: %s", item.Path, item.Message)}
		}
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
func (w *worker) change(ctx context.Context, title string, files []string) error {
	clone, err := w.source.Open(ctx, w.step.Base)
	if err != nil {
		return err
	}
	defer clone.Remove()
	brief, err := w.brief(ctx)
	if err != nil {
		return err
	}
	if brief.Setup, err = clone.Prepare(ctx, w.run.Settings.Setup); err != nil {
		return err
	}
	said, failure := w.call[agent.Report](ctx, clone, brief)
	if _, failed := errors.AsType[*agent.Failure](failure); failure != nil && !failed {
		return failure
	}
	// The work of an agent that ran out of time or money is kept too, for the next try.
	tree, err := clone.Capture(ctx)
	if err != nil {
		return cmp.Or[error](ctx.Err(), failure, &agent.Failure{Cause: err})
	}
	work := &run.Work{Summary: said.Summary, Assumptions: said.Assumptions, Answers: said.Answers, Refused: clone.Refused()}
	if err := w.record(ctx, work, tree, report.CommitMessage(title, w.Leaks.Redact(said.Summary))); err != nil {
		return err
	}
	w.outcome.Work = work
	if said.Status == agent.Blocked {
		work.Blocked = cmp.Or(said.Summary, "The agent gave no reason.")
	}
	if failure != nil || work.Blocked != "" {
		return failure
	}
	if err := cmp.Or(w.takeClaims(work, said), w.inspect(ctx, work)); err != nil || work.Commit == "" {
		return err
	}
	scope := gate.Scope{Files: files, Reasons: said.ExtraFiles, Unprotected: w.Settings.AllowedPaths}
	if work.Granted, err = scope.Check(ctx, w.source.Git, w.step.Base, work.Commit); err == nil {
		err = w.scan(ctx, w.source.Git, work.Commit)
	}
	if errors.As(err, new(*gate.Refusal)) || errors.As(err, new(fault)) { // the agent can mend these
		return &agent.Failure{Cause: err}
	}
	return err
}

// record commits a tree on the step's base and stores it, unless the tree is the base's own.
func (w *worker) record(ctx context.Context, work *run.Work, tree git.ID, message string) error {
	repo, base := w.source.Git, w.step.Base
	before, err := repo.Tree(ctx, base)
	if err != nil || before == tree {
		return err
	}
	if work.Commit, err = w.commit(ctx, repo, tree, base, message); err != nil {
		return err
	}
	work.Tree = tree
	work.Lines, err = repo.ChangedLines(ctx, w.origin(), work.Commit)
	return cmp.Or(err, w.keep(ctx, repo, w.run, work.Commit))
}
