package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/internal/markdown"
	"wavestack/internal/textfile"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/tamper"
)

// maxCommand bounds a proof's command, which is stored for each tree and shown in full.
const maxCommand = 2000

// takeClaims keeps the proofs and narrowings that an agent reports for the criteria that it may speak of.
func (w *worker) takeClaims(work *run.Work, said agent.Report) error {
	criteria := w.run.Claimable(w.step)
	for _, claim := range said.Proofs {
		if claim.Command = strings.TrimSpace(claim.Command); len(claim.Command) > maxCommand || strings.Contains(claim.Command, "\x00") {
			return &agent.Failure{Cause: fmt.Errorf("a proof's command must be text of at most %d bytes: put a longer one in a test file", maxCommand)}
		}
		if c, found := run.Find(criteria, claim.Criterion); found && claim.Command != "" {
			work.Claims = append(work.Claims, run.Claim{Claim: claim, Of: run.Identity(c), Serial: len(w.run.Trace) + 1})
		}
	}
	for _, cut := range said.Narrowed {
		if c, found := run.Find(criteria, cut.Criterion); found {
			work.Narrowed = append(work.Narrowed, run.Narrowing{Criterion: c, How: "The agent says: " + cut.How})
		}
	}
	return nil
}

// inspect looks at what a commit does to the tests and to the spec's own file.
func (w *worker) inspect(ctx context.Context, work *run.Work) (err error) {
	if work.Commit != "" {
		if work.Tampering, err = w.tamperingIn(ctx, work.Commit); err != nil {
			return err
		}
		lost, err := w.lostFromSpec(ctx, work.Commit)
		if work.Narrowed = append(work.Narrowed, lost...); err != nil {
			return err
		}
	}
	if w.run.CourseOf(w.step) == nil && len(work.Narrowed) > 0 {
		return &agent.Failure{Cause: fmt.Errorf("a fix cannot narrow the spec, which takes a new spec from a maintainer: %v", work.Narrowed)}
	}
	return nil
}

// tamperingIn takes as existing the tests that were there before the course or the layer, and not those that it added.
func (w *worker) tamperingIn(ctx context.Context, commit git.ID) ([]tamper.Item, error) {
	items, err := tampering(ctx, w.source.Git, w.run, w.origin(), commit)
	if err != nil || w.run.CourseOf(w.step) != nil {
		return items, err
	}
	own, err := w.source.Git.Changes(ctx, w.step.Base, commit) // a fix does not answer for the rest of its layer
	return slices.DeleteFunc(items, func(item tamper.Item) bool {
		return !slices.ContainsFunc(own, func(change git.Change) bool { return change.Path == item.Path })
	}), err
}

// lostFromSpec lists the criteria that a commit takes out of the spec's file, or rewords there.
func (w *worker) lostFromSpec(ctx context.Context, commit git.ID) ([]run.Narrowing, error) {
	file := w.run.Spec.Path
	if file == "" {
		return nil, nil
	}
	var lost [2][]run.Narrowing
	for i, version := range []git.ID{w.step.Base, commit} {
		content, err := gate.ReadText(ctx, w.source.Git, version, file)
		if err != nil {
			return nil, err
		}
		text, _ := textfile.Decode(file, content) // what is no text has lost all its criteria
		lost[i] = run.Lost(w.run.Spec.Document.Criteria, spec.Read(markdown.Visible(text)), "The agent removed or reworded it in "+file+".")
	}
	return slices.DeleteFunc(lost[1], func(n run.Narrowing) bool { return slices.Contains(lost[0], n) }), nil
}
