package forgetest

import (
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"wavestack/forge"
)

var pullBehaviours = []behaviour{
	{"editing, retargeting and closing a pull request change nothing else", editsPulls},
	{"a stack can be read while it is merged and its branches go", mergesStacks},
}

func editsPulls(t *testing.T, s subject) {
	ctx := t.Context()
	s.Host.Branch("feature/base", Trunk)
	pull := s.openPull(t, "pears", "feature/base")
	n := pull.Number
	want := forge.Pull{Number: n, URL: pull.URL, State: forge.PullOpen, Head: "pears", Base: "feature/base", Author: s.bot().Login}
	equal(t, "the new pull request", pull, want)
	opens(t, pull.URL)
	if _, err := s.repo.CreatePull(ctx, forge.PullDraft{Head: "pears", Base: "feature/base", Title: "Again"}); err == nil {
		t.Error("a second pull request was opened for one branch")
	}
	s.Host.Label(n, "kept")

	for _, step := range []struct {
		name  string
		do    func() error
		base  string
		state forge.PullState
	}{
		{"SetPullBody", func() error { return s.repo.SetPullBody(ctx, n, "A new body") }, "feature/base", forge.PullOpen},
		{"Retarget", func() error { return s.repo.Retarget(ctx, n, Trunk) }, Trunk, forge.PullOpen},
		{"Close", func() error { return s.repo.Close(ctx, n, forge.Completed) }, Trunk, forge.PullClosed},
	} {
		check(t, step.do())
		check(t, step.do())
		want.Base, want.State = step.base, step.state
		equal(t, "after "+step.name, s.pull(t, n), want)
		if issue := s.issue(t, n); issue.Title != "feat: pears" || issue.Body != "A new body" || !issue.HasLabel("kept") || !issue.IsPull {
			t.Errorf("after %s: %+v", step.name, issue)
		}
	}

	s.Host.DeleteBranch("pears")
	equal(t, "without its branch", s.pull(t, n), want)
}

func mergesStacks(t *testing.T, s subject) {
	ctx := t.Context()
	lower := s.openPull(t, "shop-1-L1", Trunk)
	middle := s.openPull(t, "shop-1-L2", "shop-1-L1")
	upper := s.openPull(t, "shop-1-L3", "shop-1-L2")
	for range 2 {
		_, err := s.repo.Stack(ctx, forge.Chain{Trunk: Trunk, Pulls: []forge.Number{lower.Number, middle.Number}, Linear: true})
		check(t, err)
	}
	// A native stack may or may not keep what has merged.
	stackedOrNot := cmpopts.IgnoreFields(forge.Pull{}, "Stacked")
	merge := func(pull *forge.Pull) {
		s.Host.Merge(pull.Number)
		_, _, tips := s.clone(t)
		pull.State, pull.MergeCommit = forge.PullMerged, tips[pull.Base]
		if pull.MergedBy = s.pull(t, pull.Number).MergedBy; pull.MergedBy == "" || pull.MergedBy == pull.Author {
			t.Errorf("a person's merge is put down to %q", pull.MergedBy)
		}
		equal(t, "the merged pull request", s.pull(t, pull.Number), *pull, stackedOrNot)
	}
	merge(&upper) // out of order, into a base that is then deleted
	merge(&lower)

	s.Host.DeleteBranch("shop-1-L1")
	equal(t, "the state of one whose base has just gone", s.pull(t, middle.Number).State, forge.PullOpen)
	check(t, s.repo.Retarget(ctx, middle.Number, Trunk))
	equal(t, "its base", s.pull(t, middle.Number).Base, Trunk)

	check(t, s.repo.Close(ctx, middle.Number, forge.Completed))
	s.Host.DeleteBranch("shop-1-L2")
	for _, pull := range []forge.Pull{lower, upper} {
		check(t, s.repo.Close(ctx, pull.Number, forge.Completed))
		check(t, s.repo.SetPullBody(ctx, pull.Number, "Merged"))
		equal(t, "a merged pull request that lost a branch", s.pull(t, pull.Number), pull, stackedOrNot)
		equal(t, "its body", s.issue(t, pull.Number).Body, "Merged")
	}
}
