package gate

import (
	"cmp"
	"context"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/rules"
)

// Obey runs one of the project's rules in a clean checkout of its own.
func (p *Prover) Obey(ctx context.Context, commit git.ID, rule rules.Command) (rules.Result, error) {
	ran, err := p.trials.execute(ctx, commit, rule.Script())
	var failure string
	if ran.Failure != nil {
		failure = ran.Failure.Error()
	}
	result := rule.Judge(failure, ran.Output)
	if result.Status == rules.Block {
		result.Reason = strings.TrimSpace(result.Reason + "\n" + ran.Ending(maxKept))
	}
	return result, err
}

// Wired says whether the change from base to commit links to a new screen.
func Wired(ctx context.Context, repo *git.Repo, base, commit git.ID, wire rules.Wire) (rules.Result, error) {
	before, unread := ReadText(ctx, repo, base, wire.Parent)
	after, err := ReadText(ctx, repo, commit, wire.Parent)
	return wire.Judge(before, after), cmp.Or(unread, err)
}
