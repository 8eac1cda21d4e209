package stack_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/stack"
)

// native publishes two layers as a native stack.
func native(t *testing.T) *world {
	t.Helper()
	w := stacked(t, false, "a", "b")
	for _, p := range w.pulls {
		p.Stacked = true
	}
	w.settle()
	return w
}

// mergeLowest merges as GitHub does, which then retargets the next layer and, later, rebases it.
func (w *world) mergeLowest() {
	w.mustMerge(1, bySquash, false)
	w.pulls[1].Base = trunk
}

func (w *world) rebaseNext() git.ID {
	w.git("rebase", "--quiet", "--onto", trunk, l1, l2+"^0")
	w.set(l2, git.ID(w.git("rev-parse", "HEAD")))
	return w.tip(l2)
}

func TestARetargetThatShowsBeforeItsMergeIsNotUndone(t *testing.T) {
	w := native(t)
	w.mergeLowest()
	rebased := w.rebaseNext()
	w.pulls[0].lag = 1
	w.observe()
	w.act()
	w.equal("the base", w.pulls[1].Base, trunk)
	w.expect("L2 into main: [c2]")
	w.equal("the head", w.tip(l2), rebased)
}

// afterRead runs a function once, right after the first read of a pull request.
type afterRead struct {
	stack.Pulls
	do func()
	mu sync.Mutex
}

func (a *afterRead) Pull(ctx context.Context, n forge.Number) (forge.Pull, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	pull, err := a.Pulls.Pull(ctx, n)
	a.do()
	a.do = func() {}
	return pull, err
}

func TestAMergeBetweenTwoReadsDoesNotUndoItsRetarget(t *testing.T) {
	w := native(t)
	w.fixLayer(1, "fix", "a")
	w.k.Pulls = &afterRead{Pulls: w.host, do: w.mergeLowest}
	w.observe()
	w.act()
	w.equal("the base", w.pulls[1].Base, trunk)
}

func TestANativeStackIsRestackedOnlyOnceTheForgeHasHadItsTime(t *testing.T) {
	w := native(t)
	w.mergeLowest()
	w.observe()
	w.act()
	w.equal("the pushes at first", w.pushes, 0)
	w.k.Bot.When = w.k.Bot.When.Add(time.Minute)
	w.expect("L2 into main: [c2]")
	w.equal("the pushes later", w.pushes, 1)
}
