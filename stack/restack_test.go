package stack_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/stack"
)

const (
	l1 = "work-1-L1"
	l2 = "work-1-L2"
	l3 = "work-1-L3"
)

// stacked publishes a layer for each file, with the changes c1, c2 and so on.
func stacked(t *testing.T, mergeOnly bool, names ...string) *world {
	t.Helper()
	w := newWorld(t, mergeOnly)
	w.settle()
	for i, file := range names {
		name, base := fmt.Sprint("c", i+1), w.k.Tip()
		l := w.k.Push(name)
		l.Waves = []int{i + 1}
		w.add(l, base, name, file)
		w.settle()
	}
	w.pushes = 0
	return w
}

func inBothStyles(t *testing.T, test func(t *testing.T, mergeOnly bool)) {
	t.Run("rebase", func(t *testing.T) { test(t, false) })
	t.Run("merge only", func(t *testing.T) { test(t, true) })
}

func (w *world) mustMerge(n int, how style, deleteBranch bool) {
	w.t.Helper()
	if !w.merge(w.pulls[n-1], how, deleteBranch) {
		w.t.Fatalf("pull request %d cannot be merged by %s", n, how)
	}
}

// fixLayer hands in an agent's fix, made on the head that the bot last saw.
func (w *world) fixLayer(number int, name, file string) {
	l := w.k.Layer(number)
	w.add(l, l.Published.Head, name, file)
}

// expect lets the bot settle, and compares the open pull requests, each as "head into base: changes".
func (w *world) expect(want ...string) {
	w.t.Helper()
	w.settle()
	var got []string
	for _, p := range w.open() {
		added, removed := w.shown(p)
		w.equal("what "+p.head+" removes", removed, []string{})
		got = append(got, strings.ReplaceAll(fmt.Sprintf("%s into %s: %v", p.head, p.Base, added), "work-1-", ""))
	}
	slices.Sort(got)
	w.equal("the open pull requests", got, want)
}

func TestATrueMergeCostsNoPush(t *testing.T) {
	for _, how := range []style{byMerge, byFastForward} {
		w := stacked(t, false, "a", "a", "b")
		w.mustMerge(1, how, false)
		w.expect("L2 into main: [c2]", "L3 into L2: [c3]")
		w.equal("the pushes", w.pushes, 0)
		w.equal("the merged branch", w.tip(l1), git.ID(""))
	}
}

func TestATrueMergeThatIsMarkedLateCostsNoPush(t *testing.T) {
	w := stacked(t, false, "a", "a")
	w.mustMerge(1, byMerge, false)
	w.pulls[0].lag = 1
	w.observe()
	w.act()
	w.expect("L2 into main: [c2]")
	w.equal("the pushes", w.pushes, 0)
}

func TestATrunkThatMovesWithoutConflictCostsNoPush(t *testing.T) {
	w := stacked(t, false, "a", "a")
	w.push(trunk, "t", "b")
	w.expect("L1 into main: [c1]", "L2 into L1: [c2]")
	w.equal("the pushes", w.pushes, 0)
}

func TestARestackKeepsTheOldTips(t *testing.T) {
	w := stacked(t, false, "a", "a", "a")
	old := w.tips()
	w.mustMerge(1, bySquash, true)
	w.expect("L2 into main: [c2]", "L3 into L2: [c3]")
	w.equal("the kept tips", w.refs("refs/wavestack/"), map[string]git.ID{
		l2 + "/" + string(old[l2]): old[l2],
		l3 + "/" + string(old[l3]): old[l3],
	})
	w.equal("the conflicts", w.conflicts, 0)
}

func TestAPushThatRacesWithOursStopsAllOfOurs(t *testing.T) {
	w := stacked(t, false, "a", "b")
	w.fixLayer(1, "fix", "a")
	w.check(w.k.Propose(t.Context()))
	w.push(l2, "p", "b")
	before := w.tips()
	if err := w.k.Publish(t.Context(), w.k.Open()); !errors.Is(err, git.ErrStale) {
		t.Fatalf("publishing gave %v, want ErrStale", err)
	}
	w.equal("the branches", w.tips(), before)
	w.expect("L1 into main: [c1 fix]", "L2 into L1: [c2 p]")
}

func TestPublishedLayersWaitForEachOthersGates(t *testing.T) {
	w := stacked(t, false, "a", "b")
	w.fixLayer(1, "fix", "a")
	w.check(w.k.Propose(t.Context()))
	lowerOnly := func(tree git.ID) bool { return tree == w.k.Layer(1).Tree }
	w.equal("the layers to push", w.k.Publishable(lowerOnly), []*stack.Layer{})
}

func TestALayerPushedStraightToTheTrunkHasLanded(t *testing.T) {
	inBothStyles(t, func(t *testing.T, mergeOnly bool) {
		w := stacked(t, mergeOnly, "a", "a")
		w.set(trunk, w.tip(l1))
		w.expect("L2 into main: [c2]")
		w.equal("where it landed", w.k.Layer(1).Landed, w.tip(trunk))
		w.equal("its pull request", w.pulls[0].State, forge.PullClosed)
		w.equal("the pushes", w.pushes, 0)
	})
}

func TestALayerCopiedToTheTrunkKeepsOnlyItsPendingFix(t *testing.T) {
	inBothStyles(t, func(t *testing.T, mergeOnly bool) {
		w := stacked(t, mergeOnly, "a")
		w.set(trunk, w.join(trunk, l1, bySquash))
		w.push(trunk, "t", "b")
		w.fixLayer(1, "fix", "a")
		w.expect("L1 into main: [fix]")
	})
}

func TestALayerThatAResolutionEmptiesHasLanded(t *testing.T) {
	inBothStyles(t, func(t *testing.T, mergeOnly bool) {
		w := stacked(t, mergeOnly, "a")
		w.set(trunk, w.join(trunk, l1, bySquash))
		w.push(trunk, "t", "a")
		w.expect()
		w.equal("where it landed", w.k.Layer(1).Landed, w.tip(trunk))
	})
}

func TestALayerThatPeopleEmptyHasNotLanded(t *testing.T) {
	for name, empty := range map[string]func(w *world) git.ID{
		"by a revert": func(w *world) git.ID { return w.write(w.bare, w.tip(l1), person, "revert", files{"a": nil}) },
		"by a reset":  func(w *world) git.ID { return w.tip(trunk) },
		"by a reset to a newer trunk": func(w *world) git.ID {
			return w.push(trunk, "t", "b")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := stacked(t, false, "a")
			w.set(l1, empty(w))
			w.expect("L1 into main: []")
			w.push(trunk, "later", "c")
			w.expect("L1 into main: []")
			w.equal("the pushes", w.pushes, 0)
		})
	}
}

func TestAConflictInALayerThatLookedEmptyIsResolved(t *testing.T) {
	w := stacked(t, false, "a")
	w.set(trunk, w.join(trunk, l1, bySquash))
	w.observe()
	w.act()
	w.push(trunk, "t", "a")
	w.push(l1, "p", "a")
	w.expect("L1 into main: [p]")
}

func TestWhatIsCutFromALowerLayerLeavesTheUpperOnes(t *testing.T) {
	inBothStyles(t, func(t *testing.T, mergeOnly bool) {
		w := stacked(t, mergeOnly, "a", "b")
		before := w.tip(l1)
		w.push(l1, "mistake", "c")
		w.settle()
		w.set(l1, before)
		w.expect("L1 into main: [c1]", "L2 into L1: [c2]")
		w.equal("the upper layer", w.holds(l2), []string{"c1", "c2", "start"})
	})
}

func TestALayerForcedBackToAnOldTipIsRestackedAgain(t *testing.T) {
	w := stacked(t, false, "a", "b")
	old := w.tip(l2)
	w.mustMerge(1, bySquash, true)
	w.settle()
	w.set(l2, old)
	w.expect("L2 into main: [c2]")
}

func TestARewrittenTrunkDoesNotGetItsOldCommitsBack(t *testing.T) {
	inBothStyles(t, func(t *testing.T, mergeOnly bool) {
		w := stacked(t, mergeOnly, "a", "a", "b")
		start := w.tip(trunk)
		w.push(trunk, "mistake", "c")
		w.mustMerge(1, bySquash, true)
		w.settle()
		w.set(trunk, start)
		w.push(trunk, "c1", "a")
		w.expect("L2 into main: [c2]", "L3 into L2: [c3]")
	})
}

func TestTheTrunkMergedIntoAnUpperLayerIsNotShownThere(t *testing.T) {
	w := stacked(t, false, "a", "b")
	w.push(trunk, "t", "c")
	w.update(w.pulls[1], trunk, byMerge)
	w.expect("L1 into main: [c1]", "L2 into L1: [c2]")
}

func TestUpdatingTheBottomLayerAddsNothingToItsSize(t *testing.T) {
	w := stacked(t, false, "a")
	w.push(trunk, "t", "b")
	w.update(w.pulls[0], trunk, byMerge)
	w.push(trunk, "later", "b")
	w.expect("L1 into main: [c1]")
	w.equal("the lines", w.k.Layer(1).Lines, 1)
	w.equal("the pushes", w.pushes, 0)
}

func TestAForeignBranchOfTheSameNameIsLeftAlone(t *testing.T) {
	w := stacked(t, false)
	w.add(w.k.Push("c1"), w.tip(trunk), "c1", "a")
	w.check(w.k.Propose(t.Context()))
	w.set(l1, w.tip(trunk))
	theirs := w.push(l1, "theirs", "b")
	if err := w.k.Publish(t.Context(), w.k.Open()); !errors.Is(err, git.ErrStale) {
		t.Fatalf("publishing gave %v, want ErrStale", err)
	}
	if err := w.k.Observe(t.Context()); err == nil || !strings.Contains(err.Error(), l1+" exists already") {
		t.Fatalf("observing gave %v, want an error that names the branch", err)
	}
	w.equal("their branch", w.tip(l1), theirs)
	w.remove(l1)
	w.expect("L1 into main: [c1]")
}

func TestAPushWhoseRecordIsLostIsNotRepeated(t *testing.T) {
	w := stacked(t, false, "a", "b")
	w.fixLayer(1, "fix", "a")
	w.crash = true
	w.expect("L1 into main: [c1 fix]", "L2 into L1: [c2]")
	w.equal("the pushes", w.pushes, 2)
	w.equal("the fix's commit", w.k.Shipped["fix"], w.tip(l1))
}
