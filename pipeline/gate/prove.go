package gate

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/proof"
)

// parallelProofs is how many sandboxes one Prover has at work.
const parallelProofs = 2

// Prover tries claims. One that does not hold is evidence too, and no error.
type Prover struct {
	git    *git.Repo
	trials *trials
}

// NewProver returns a Prover that runs no command twice on one commit, unless it failed where it should pass.
func NewProver(source checkout.Source, commands config.Commands) *Prover {
	return &Prover{source.Git, &trials{source: source, commands: commands, started: map[trial]func() (proof.Outcome, error){}}}
}

// Recall spares the run without the change for as long as a proof's tests stay as they were.
func (p *Prover) Recall(e proof.Evidence) {
	if e.Verdict.Holds() && !e.Kept {
		p.trials.started[trial{commit: e.Without.Commit, command: e.Command}] = func() (proof.Outcome, error) { return e.Without, nil }
	}
}

// Prove tries each claim on its Commit, and then on its Base with only its tests added. It trusts no result that it is given.
func (p *Prover) Prove(ctx context.Context, claims []proof.Evidence) ([]proof.Evidence, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelProofs)
	evidence := make([]proof.Evidence, len(claims))
	for i, e := range claims {
		evidence[i] = proof.Evidence{Claim: e.Claim, Kept: e.Kept, Base: e.Base, Commit: e.Commit}
		group.Go(func() error { return p.try(ctx, &evidence[i]) })
	}
	return evidence, group.Wait()
}

func (p *Prover) try(ctx context.Context, e *proof.Evidence) error {
	head, err := p.git.Snapshot(ctx, e.Commit)
	if err != nil {
		return err
	}
	cited, err := p.cite(ctx, *e, head)
	if err == nil && e.Fault(cited) == "" {
		e.With, err = p.trials.outcome(ctx, trial{commit: e.Commit, command: e.Command})
	}
	if err == nil && e.With.Result == proof.Failed { // as a red gate is, in case the test is flaky
		e.With, err = p.trials.outcome(ctx, trial{commit: e.Commit, command: e.Command, again: true})
	}
	if err == nil && e.With.Result == proof.Passed && !e.Kept {
		var tests git.ID
		if tests, err = p.testsAlone(ctx, e.Base, head, cited); err == nil {
			e.Without, err = p.trials.outcome(ctx, trial{commit: tests, command: e.Command})
		}
	}
	if e.Verdict, e.Reason = e.Judge(cited, p.trials.commands.Test); e.Verdict.Holds() {
		e.Without.Output = ""
	}
	return err
}

// testsAlone makes the commit that has a claim's tests, and not the change.
func (p *Prover) testsAlone(ctx context.Context, base git.ID, head *git.Snapshot, cited proof.Cited) (git.ID, error) {
	changes, err := p.git.Changes(ctx, base, head.Commit)
	if err != nil {
		return "", err
	}
	return p.git.Graft(ctx, base, head, cited.Carried(changes))
}

func (p *Prover) cite(ctx context.Context, e proof.Evidence, head *git.Snapshot) (proof.Cited, error) {
	cited := e.Cite(head.Paths())
	for _, file := range cited.Sources {
		content, err := ReadText(ctx, p.git, e.Commit, file)
		if err != nil {
			return cited, err
		}
		if e.HoldsTests(file, content) {
			cited.Inline = append(cited.Inline, file)
		}
	}
	var err error
	cited.Stubs, err = Stubs(ctx, p.git, e.Base, e.Commit, slices.Concat(cited.Tests, cited.Sources))
	return cited, err
}

// Stubs lists the stub markers that were added to the files between base and commit.
func Stubs(ctx context.Context, repo *git.Repo, base, commit git.ID, files []string) ([]proof.Stub, error) {
	var stubs []proof.Stub
	for _, file := range files {
		before, err := ReadText(ctx, repo, base, file)
		if err != nil {
			return nil, err
		}
		after, err := ReadText(ctx, repo, commit, file)
		if err != nil {
			return nil, err
		}
		if before == nil && len(proof.StubMarkers(file, nil, after)) > 0 { // its text may have moved here
			if before, err = formerText(ctx, repo, base, commit); err != nil {
				return nil, err
			}
		}
		stubs = append(stubs, proof.StubMarkers(file, before, after)...)
	}
	return stubs, nil
}

// formerText joins the files that a change edits or deletes, as they were before it.
func formerText(ctx context.Context, repo *git.Repo, base, commit git.ID) (joined []byte, err error) {
	changes, err := repo.Changes(ctx, base, commit)
	for _, change := range changes {
		if err == nil && !change.Added {
			var text []byte
			text, err = ReadText(ctx, repo, base, change.Path)
			joined = append(append(joined, text...), '\n')
		}
	}
	return joined, err
}

// ReadText gives nothing for a file that is missing, or too large to be written by hand.
func ReadText(ctx context.Context, repo *git.Repo, commit git.ID, file string) ([]byte, error) {
	if !fs.ValidPath(file) || file == "." || strings.ContainsAny(file, "\x00\n") { // a model may have named it
		return nil, nil
	}
	content, err := repo.ReadFile(ctx, commit, file, 4<<20)
	if _, large := errors.AsType[*git.TooLargeError](err); large || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}
