package stack_test

import (
	"fmt"
	"testing"

	"wavestack/internal/git"
)

func TestAFixThatRacesWithTheMergeGetsALayerOfItsOwn(t *testing.T) {
	for _, how := range styles {
		for _, deleted := range []string{"never", "before our push", "after our push"} {
			t.Run(fmt.Sprint(how, ", deleted ", deleted), func(t *testing.T) {
				w := stacked(t, false, "a")
				w.fixLayer(1, "fix", "a")
				w.mustMerge(1, how, deleted == "before our push")
				w.act()
				if deleted == "after our push" {
					w.remove(l1)
				}
				w.expect("L2 into main: [fix]")
			})
		}
	}
}

func TestAFixPushedBeforeTheMergeIsMarkedIsNotLost(t *testing.T) {
	w := stacked(t, false, "a")
	w.fixLayer(1, "fix", "a")
	w.mustMerge(1, bySquash, false)
	w.pulls[0].lag = 1
	w.observe()
	w.act()
	w.remove(l1)
	w.expect("L2 into main: [fix]")
}

func TestARevertThatRacesWithTheMergeIsNotLost(t *testing.T) {
	w := stacked(t, false, "a")
	w.push(l1, "mistake", "b")
	w.mustMerge(1, bySquash, false)
	w.set(l1, w.write(w.bare, w.tip(l1), person, "revert", files{"b": nil}))
	w.settle()
	w.equal("the new layer", w.holds(l2), []string{"c1", "start"})
}

func TestEditsMergedAndDeletedUnseenLeaveNothingToRescue(t *testing.T) {
	w := stacked(t, false, "a")
	w.push(l1, "p", "a")
	w.mustMerge(1, bySquash, true)
	w.expect()
	w.equal("the conflicts", w.conflicts, 0)
}

func TestAnUpdatedLayerThatIsSquashedLeavesNothingToRescue(t *testing.T) {
	w := stacked(t, false, "a")
	w.push(trunk, "t1", "b")
	w.update(w.pulls[0], trunk, byMerge)
	w.push(trunk, "t2", "b")
	w.mustMerge(1, bySquash, false)
	w.expect()
	w.equal("the layers", len(w.k.Layers), 1)
}

func TestPushesToAMergedBranchShareOneNewLayer(t *testing.T) {
	w := stacked(t, false, "a")
	w.mustMerge(1, bySquash, false)
	first := w.push(l1, "p1", "a")
	w.expect("L2 into main: [p1]")
	w.equal("the kept tip", w.refs("refs/wavestack/"), map[string]git.ID{l1 + "/" + string(first): first})
	w.set(l1, first) // the bot has deleted the branch, and the next push brings it back
	w.push(l1, "p2", "a")
	w.expect("L2 into main: [p1 p2]")
	w.equal("the conflicts", w.conflicts, 0)
}

func TestALayerMergedIntoTheOneBelowBecomesPartOfIt(t *testing.T) {
	w := stacked(t, false, "a", "a", "a")
	w.mustMerge(2, bySquash, true)
	w.expect("L1 into main: [c1 c2]", "L3 into L1: [c3]")
	w.equal("the lower layer's waves", w.k.Layer(1).Waves, []int{1, 2})
	w.equal("the conflicts", w.conflicts, 0)
}

func TestALayerMergedIntoADeadBranchHasNotLanded(t *testing.T) {
	for _, how := range styles {
		t.Run(string(how), func(t *testing.T) {
			w := stacked(t, false, "a", "a")
			w.mustMerge(1, bySquash, false)
			w.mustMerge(2, how, true)
			w.expect("L3 into main: [c2]")
			w.equal("the layer with its wave", w.k.Holding(2).Branch, l3)
			w.equal("the conflicts", w.conflicts, 0)
		})
	}
}

func TestALayerMergedIntoABranchThatIsGoneGetsANewPullRequest(t *testing.T) {
	w := stacked(t, false, "a", "a")
	w.mustMerge(1, bySquash, false)
	w.mustMerge(2, bySquash, true)
	w.remove(l1)
	w.expect("L2 into main: [c2]")
}

func TestAnUpperLayerMergedIntoTheTrunkTakesTheLowerOnesAlong(t *testing.T) {
	w := stacked(t, false, "a", "a", "a")
	w.mustMerge(2, byMerge, true) // which sends the third to the trunk
	w.mustMerge(3, bySquash, true)
	w.expect()
	w.equal("where the first landed", w.k.Layer(1).Landed, w.tip(trunk))
	w.equal("the conflicts", w.conflicts, 0)
}

func TestABranchThatTheForgeWillNotDeleteIsAskedForOnce(t *testing.T) {
	w := stacked(t, false, "a")
	w.git("config", "receive.denyDeletes", "true")
	w.mustMerge(1, bySquash, false)
	w.expect()
	if !w.k.Layer(1).Kept || w.tip(l1) == git.ID("") {
		t.Errorf("the branch is at %q, and the layer is %+v", w.tip(l1), w.k.Layer(1))
	}
}

func TestABranchIsDeletedOnceTheForgeIsBack(t *testing.T) {
	w := stacked(t, false, "a")
	w.mustMerge(1, bySquash, false)
	w.observe()
	w.check(w.k.Propose(t.Context()))
	w.k.Remote.URL = t.TempDir()
	if err := w.k.Prune(t.Context()); err == nil {
		t.Fatal("pruning with no forge gave no error")
	}
	w.k.Remote.URL = w.bare
	w.expect()
	w.equal("the merged branch", w.tip(l1), git.ID(""))
}

func TestALayerMergedOutOfTurnOnItsOwnLeavesTheLowerOne(t *testing.T) {
	w := stacked(t, false, "a", "b")
	w.git("rebase", "--quiet", "--onto", trunk, l1, l2+"^0")
	w.set(l2, git.ID(w.git("rev-parse", "HEAD")))
	w.pulls[1].Base = trunk
	w.mustMerge(2, bySquash, true)
	w.expect("L1 into main: [c1]")
}

func TestWhatALayerMergedFromBelowIsNotReplayedAfterASquash(t *testing.T) {
	inBothStyles(t, func(t *testing.T, mergeOnly bool) {
		w := stacked(t, mergeOnly, "a", "b")
		w.push(l1, "p1", "a")
		w.update(w.pulls[1], l1, byMerge)
		w.push(l1, "p2", "a")
		w.mustMerge(1, bySquash, false)
		w.expect("L2 into main: [c2]")
		w.equal("the conflicts", w.conflicts, 0)
	})
}
