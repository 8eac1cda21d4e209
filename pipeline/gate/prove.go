package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sync/errgroup"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/spec"
)

// Prover tries claims. Its methods return evidence in the order of their
// input. A claim that does not hold is evidence too, and no error.
type Prover struct {
	Source   checkout.Source
	Commands config.Commands
	// Parallel is how many sandboxes work at once. The default is 2.
	Parallel int
}

// Prove tries each claim on commit, and then on base with only its tests added.
// The criteria in kept need only pass on commit.
func (p Prover) Prove(ctx context.Context, base, commit git.ID, claims []proof.Claim, kept []spec.CriterionID) ([]proof.Evidence, error) {
	evidence := make([]proof.Evidence, len(claims))
	for i, claim := range claims {
		evidence[i] = proof.Evidence{Claim: claim, Kept: slices.Contains(kept, claim.Criterion), Base: base}
	}
	return p.Renew(ctx, evidence, commit)
}

// Renew tries earlier evidence on a newer commit. The run without the change is
// repeated only if the tests have changed, since they may no longer be able to fail.
func (p Prover) Renew(ctx context.Context, evidence []proof.Evidence, commit git.ID) ([]proof.Evidence, error) {
	evidence = slices.Clone(evidence)
	for i := range evidence {
		evidence[i].Commit = commit
	}
	return p.tryAll(ctx, evidence)
}

// Repeat runs both sides again, on the commits that the evidence names, and trusts none of its results.
func (p Prover) Repeat(ctx context.Context, evidence []proof.Evidence) ([]proof.Evidence, error) {
	evidence = slices.Clone(evidence)
	for i := range evidence {
		evidence[i].Without = proof.Outcome{}
	}
	return p.tryAll(ctx, evidence)
}

func (p Prover) tryAll(ctx context.Context, evidence []proof.Evidence) ([]proof.Evidence, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(p.Parallel, 2))
	runs := &trials{source: p.Source, setup: p.Commands.Setup}
	for i := range evidence {
		group.Go(func() error { return p.try(ctx, runs, &evidence[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return evidence, nil
}

func (p Prover) try(ctx context.Context, runs *trials, e *proof.Evidence) error {
	head, err := p.Source.Git.Snapshot(ctx, e.Commit)
	if err != nil {
		return err
	}
	cited, err := p.cite(ctx, *e, head)
	if err != nil {
		return err
	}
	earlier := e.Without
	e.With, e.Without = proof.Outcome{}, proof.Outcome{}
	if e.Fault(cited) == "" {
		if e.With, err = runs.outcome(ctx, e.Commit, e.Command); err != nil {
			return err
		}
	}
	if e.With.Result == proof.Passed && !e.Kept {
		tests, err := p.testsAlone(ctx, e.Base, head, cited)
		if err != nil {
			return err
		}
		if e.Without = earlier; earlier.Commit != tests {
			if e.Without, err = runs.outcome(ctx, tests, e.Command); err != nil {
				return err
			}
		}
	}
	e.Verdict, e.Reason = e.Judge(cited, p.Commands.Test)
	return nil
}

// testsAlone makes the commit that has a claim's tests, and not the change.
func (p Prover) testsAlone(ctx context.Context, base git.ID, head *git.Snapshot, cited proof.Cited) (git.ID, error) {
	changes, err := p.Source.Git.Changes(ctx, base, head.Commit)
	if err != nil {
		return "", err
	}
	return p.Source.Git.Graft(ctx, base, head, cited.Carried(changes))
}

func (p Prover) cite(ctx context.Context, e proof.Evidence, head *git.Snapshot) (proof.Cited, error) {
	cited := e.Cite(head.Paths())
	for _, file := range cited.Sources {
		content, err := readIfText(ctx, p.Source.Git, e.Commit, file)
		if err != nil {
			return cited, err
		}
		if e.HoldsTests(file, content) {
			cited.Inline = append(cited.Inline, file)
		}
	}
	var err error
	cited.Stubs, err = Stubs(ctx, p.Source.Git, e.Base, e.Commit, slices.Concat(cited.Tests, cited.Sources))
	return cited, err
}

// Stubs lists the stub markers that were added to the files between base and commit.
func Stubs(ctx context.Context, repo *git.Repo, base, commit git.ID, files []string) ([]proof.Stub, error) {
	var stubs []proof.Stub
	for _, file := range files {
		before, err := readIfText(ctx, repo, base, file)
		if err != nil {
			return nil, err
		}
		after, err := readIfText(ctx, repo, commit, file)
		if err != nil {
			return nil, err
		}
		stubs = append(stubs, proof.StubMarkers(file, before, after)...)
	}
	return stubs, nil
}

// readIfText gives nothing for a file that is missing, or too large to be written by hand.
func readIfText(ctx context.Context, repo *git.Repo, commit git.ID, file string) ([]byte, error) {
	content, err := repo.ReadFile(ctx, commit, file, 4<<20)
	if _, large := errors.AsType[*git.TooLargeError](err); large || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}
