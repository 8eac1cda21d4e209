// Package gate holds the checks that the bot runs itself: the repository's
// commands on a commit, and the scope of an agent's change.
package gate

import (
	"context"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/run"
)

// Run runs the commands on a commit. A red gate is run once more, from the
// start, and passes as flaky if all of it is green then.
func Run(ctx context.Context, source checkout.Source, commands config.Commands, commit git.ID) (*run.Gate, error) {
	first, err := Once(ctx, source, commit, commands.Setup, commands.Test, commands.Lint)
	if err != nil || first.Passed() {
		return first, err
	}
	second, err := Once(ctx, source, commit, commands.Setup, commands.Test, commands.Lint)
	if err == nil && second.Passed() {
		second.Flaky = first.Failed()
	}
	return second, err
}

// Once runs commands in a clean checkout, as far as the first that fails.
func Once(ctx context.Context, source checkout.Source, commit git.ID, setup string, commands ...string) (*run.Gate, error) {
	clone, err := source.Open(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer clone.Remove()
	gate := &run.Gate{Commit: commit}
	for i, command := range append([]string{setup}, commands...) {
		if command == "" || !gate.Passed() {
			continue
		}
		do := clone.Check
		if i == 0 {
			do = clone.SetUp
		}
		check, err := do(ctx, command)
		if err != nil {
			return nil, err
		}
		gate.Checks = append(gate.Checks, check)
	}
	return gate, nil
}

// Blame finds a merge that turns the gate red, by halving. The last is known to be red.
func Blame(ctx context.Context, source checkout.Source, commands config.Commands, merges []run.Merge, red *run.Gate) (run.Merge, *run.Gate, error) {
	low, high := 0, len(merges)-1
	for low < high {
		middle := (low + high) / 2
		gate, err := Run(ctx, source, commands, merges[middle].Commit)
		switch {
		case err != nil:
			return run.Merge{}, nil, err
		case gate.Passed():
			low = middle + 1
		default:
			high, red = middle, gate
		}
	}
	return merges[high], red, nil
}
