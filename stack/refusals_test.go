package stack_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"wavestack/forge"
	"wavestack/internal/git"
)

// guard has the forge run a script before it takes each push.
func (w *world) guard(script string) {
	w.t.Helper()
	hooks := filepath.Join(w.bare, "hooks")
	w.check(os.MkdirAll(hooks, 0o755))
	w.check(os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte("#!/bin/sh\n"+script), 0o755))
}

func TestOnlyWhatPassesTheScanIsPushed(t *testing.T) {
	w := stacked(t, false, "a", "b")
	w.push(l2, "theirs", "c")
	w.observe()
	w.fixLayer(1, "fix", "a")
	w.check(w.k.Propose(t.Context()))
	before, found := w.tips(), errors.New("a secret")
	w.k.Scan = func(_ context.Context, commits []git.ID) error {
		w.equal("the bot's new commits: the fix, and the layer above on it", len(commits), 2)
		return found
	}
	if err := w.publish(w.k.Publishable(func(git.ID) bool { return true })); !errors.Is(err, found) {
		t.Errorf("got %v", err)
	}
	w.equal("the branches", w.tips(), before)
}

func TestABranchInAMergeQueueIsTriedAgainLater(t *testing.T) {
	w := stacked(t, false, "a")
	w.guard("echo 'GH006: Branches that are queued for merging cannot be updated.'; exit 1")
	w.fixLayer(1, "fix", "a")
	w.check(w.k.Propose(t.Context()))
	if err := w.publish(w.k.Publishable(func(git.ID) bool { return true })); !errors.Is(err, forge.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestAStackWithTheTrunksOldWorkflowMovesUpToTheTrunk(t *testing.T) {
	w := stacked(t, false, "a")
	tip := w.push(trunk, "workflow", "b")
	w.observe()
	w.guard(`while read old new ref; do
		case $ref in refs/heads/*) git merge-base --is-ancestor ` + string(tip) + ` $new || { echo refusing to create or update workflow; exit 1; } ;; esac
	done`)
	w.fixLayer(1, "fix", "a")
	w.settle()
	w.equal("the layer stands on the trunk's tip", w.contains(w.tip(l1), tip), true)
}
