package standin

import (
	"fmt"
	"net/http"
	"testing"
)

// newStack has the pull requests 1 to 3, from the branches a to c, in stack 4.
func newStack(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, Options{Stacks: true})
	w.openPull("a", "main", "")
	w.openPull("b", "a", "")
	w.openPull("c", "b", "")
	w.do("POST @/stacks", `{"pull_requests":[1,3]}`, http.StatusUnprocessableEntity)
	w.do("POST @/stacks", `{"pull_requests":[1,2]}`, http.StatusCreated)
	w.do("POST @/stacks/4/add", `{"pull_requests":[3]}`, http.StatusOK)
	w.heard("push pull_request.opened push pull_request.opened push pull_request.opened pull_request.stacked pull_request.stacked pull_request.stacked")
	return w
}

func (w *world) mergeLayer(number int, method, want string) {
	w.t.Helper()
	path := fmt.Sprintf("@/pulls/%d/merge-async", number)
	uuid := w.do("PUT "+path, `{"merge_method":"`+method+`"}`, http.StatusAccepted).at("details.uuid")
	w.Settle()
	w.shows(path+"/"+uuid, "status", want)
}

func TestAnUpperLayerLandsThoseBelowAndTheRestIsRebased(t *testing.T) {
	t.Parallel()
	for method, want := range map[string]string{
		"merge":  "Merge pull request #1 from ann/a, Merge pull request #2 from ann/b",
		"squash": "a (#1), b (#2)", "rebase": "a1, a2, b1, b2",
	} {
		t.Run(method, func(t *testing.T) {
			w := newStack(t)
			w.mergeLayer(2, method, "merged")
			equal(t, "the trunk", w.history("main"), want)
			equal(t, "the top layer", w.history("c"), want+", c1, c2")
			w.shows("@/pulls/1", "merged", "true")
			w.shows("@/pulls/3", "base.ref", "main")
			w.shows("@/pulls/3", "stack.position", "3")

			w.openPull("d", "c", "")
			w.mergeLayer(3, method, "merged")
			w.do("PUT @/pulls/3/merge-async", "", http.StatusOK)
			w.shows("@/stacks?pull_request=3", "0.open", "false")
			w.do("POST @/stacks/4/add", `{"pull_requests":[5]}`, http.StatusUnprocessableEntity)
		})
	}
}

func TestAStackedPullRequestKeepsItsBaseUntilItIsUnstacked(t *testing.T) {
	w := newStack(t)
	w.do("PATCH @/pulls/2", `{"base":"a"}`, http.StatusUnprocessableEntity)
	w.do("PUT @/pulls/1/merge", "", http.StatusForbidden)
	w.do("POST @/stacks", `{"pull_requests":[1,2]}`, http.StatusUnprocessableEntity)
	w.shows("@/stacks/4", "pull_requests.2.head.ref", "c")
	w.do("POST @/stacks/4/unstack", "", http.StatusNoContent)
	w.do("PATCH @/pulls/2", `{"base":"main"}`, http.StatusOK)
}

func TestAStackBehindItsTrunkMergesOnceRebased(t *testing.T) {
	w := newStack(t)
	w.git("switch", "main")
	w.commit("other", "1\n", "moved")
	w.git("push")
	w.mergeLayer(1, "squash", "failed")
	check(t, w.repo.RebaseStack(1))
	w.mergeLayer(1, "squash", "merged")
	equal(t, "the top layer", w.history("c"), "moved, a (#1), b1, b2, c1, c2")
}

func TestAConflictLeavesTheLayersAboveAsTheyWere(t *testing.T) {
	w := newStack(t)
	w.git("switch", "a")
	w.commit("c", "other\n", "clash")
	w.git("push", "origin", "a")
	w.mergeLayer(1, "squash", "merged")
	w.shows("@/pulls/2", "base.ref", "main")
	equal(t, "the middle layer", w.history("b"), "a1, a2, b1, b2")
	w.heard("push pull_request.synchronize pull_request.closed push pull_request.edited")
}
