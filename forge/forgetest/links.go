package forgetest

import (
	"errors"
	"slices"
	"testing"

	"wavestack/forge"
)

var linkBehaviours = []behaviour{
	{"a blocker is linked once", linksBlockers},
	{"a blocked issue closes once it is unblocked", unblocks},
	{"a child has one parent, where the forge has such links", linksChildren},
}

func (s subject) blockers(t *testing.T, n forge.Number) []forge.Issue {
	t.Helper()
	blockers, err := s.repo.Blockers(t.Context(), n)
	check(t, err)
	return blockers
}

func linksBlockers(t *testing.T, s subject) {
	ctx := t.Context()
	first, second := s.Host.OpenIssue("First", ""), s.Host.OpenIssue("Second", "")
	check(t, s.repo.AddBlocker(ctx, second, first))
	check(t, s.repo.AddBlocker(ctx, second, first))
	equal(t, "the blockers of the first", s.blockers(t, first), nil)
	if s.Has.Blockers == 0 {
		equal(t, "the blockers where there are no links", s.blockers(t, second), nil)
		return
	}
	for _, open := range []bool{true, false} {
		blockers := s.blockers(t, second)
		if len(blockers) != 1 || blockers[0].Number != first || blockers[0].Repo != s.Name || blockers[0].Open != open {
			t.Errorf("blockers = %+v, want %s with Open %t", blockers, first, open)
		}
		check(t, s.repo.Close(ctx, first, forge.Completed))
	}
}

// A forge that closes a blocked issue anyway may keep the open link.
func unblocks(t *testing.T, s subject) {
	ctx := t.Context()
	n, done := s.Host.OpenIssue("Blocked", ""), s.Host.OpenIssue("Done", "")
	check(t, s.repo.AddBlocker(ctx, n, done))
	check(t, s.repo.AddBlocker(ctx, n, s.Host.OpenIssue("Never done", "")))
	check(t, s.repo.Close(ctx, done, forge.Completed))
	check(t, s.repo.Unblock(ctx, n))
	equal(t, "whether the closed blocker is kept", slices.Contains(each(s.blockers(t, n), number), done), s.Has.Blockers > 0)
	check(t, s.repo.Close(ctx, n, forge.Completed))
	equal(t, "whether it is open", s.issue(t, n).Open, false)
}

func linksChildren(t *testing.T, s subject) {
	ctx := t.Context()
	epic, other, child := s.Host.OpenIssue("Epic", ""), s.Host.OpenIssue("Other", ""), s.Host.OpenIssue("Child", "")
	for _, parent := range []forge.Number{epic, epic, other} {
		check(t, s.repo.AddChild(ctx, parent, child))
	}
	parent, err := s.repo.Parent(ctx, epic)
	check(t, err)
	equal(t, "the epic's parent", parent, forge.Issue{})

	parent, err = s.repo.Parent(ctx, child)
	check(t, err)
	if !s.Has.SubIssues {
		equal(t, "the parent where there are no links", parent, forge.Issue{})
		return
	}
	if parent.Number != epic || parent.Title != "Epic" || parent.Repo != s.Name || parent.URL == "" {
		t.Errorf("the parent = %+v, want %s", parent, epic)
	}
	born, err := s.repo.CreateIssue(ctx, forge.IssueDraft{Title: "Ticket", Label: ticketLabel, Parent: other})
	check(t, err)
	parent, err = s.repo.Parent(ctx, born.Number)
	check(t, err)
	equal(t, "the parent of an issue that was filed with one", parent.Number, other)
	_, noChild := s.repo.Parent(ctx, 99)
	for _, err := range []error{noChild, s.repo.AddChild(ctx, epic, 99), s.repo.AddChild(ctx, 99, other)} {
		if !errors.Is(err, forge.ErrNotFound) {
			t.Errorf("a link to what does not exist gave %v, want ErrNotFound", err)
		}
	}
}
