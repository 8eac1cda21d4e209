package forgetest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"wavestack/forge"
)

var issueBehaviours = []behaviour{
	{"an issue reads back as it was filed, and closes once", filesAndCloses},
	{"Updated picks by time and by author", listsUpdated},
	{"Labelled picks the open issues with a label", listsLabelled},
	{"a deleted comment is gone", deletesComments},
	{"only an edit marks a comment as edited", editsComments},
	{"a label is created once, added once and removed", labels},
	{"long lists come back whole", listsWhole},
}

func number(issue forge.Issue) forge.Number { return issue.Number }

var anyOrder = cmpopts.SortSlices(func(a, b forge.Number) bool { return a < b })

func filesAndCloses(t *testing.T, s subject) {
	const body = "Größe\n\n<!-- a hidden marker -->"
	filed, err := s.repo.CreateIssue(t.Context(), forge.IssueDraft{Title: "Sell pears", Body: body, Label: ticketLabel})
	check(t, err)
	want := forge.Issue{
		Repo: s.Name, Number: filed.Number, Title: "Sell pears", Body: body, Author: s.bot(),
		Labels: []string{ticketLabel.Name}, Open: true, URL: filed.URL,
	}
	anyTime := cmpopts.IgnoreFields(forge.Issue{}, "Updated")
	equal(t, "the new issue", filed, want, byLogin, anyTime)
	equal(t, "the issue read back", s.issue(t, filed.Number), want, byLogin, anyTime)
	opens(t, filed.URL)

	check(t, s.repo.Close(t.Context(), filed.Number, forge.Completed))
	check(t, s.repo.Close(t.Context(), filed.Number, forge.Completed))
	want.Open = false
	equal(t, "the closed issue", s.issue(t, filed.Number), want, byLogin, anyTime)

	check(t, s.repo.Reopen(t.Context(), filed.Number))
	check(t, s.repo.Reopen(t.Context(), filed.Number))
	equal(t, "the reopened issue is open", s.issue(t, filed.Number).Open, true)
}

func listsUpdated(t *testing.T, s subject) {
	updated := func(since time.Time, author forge.Login) []forge.Number {
		issues, err := s.repo.Updated(t.Context(), since, author)
		check(t, err)
		return each(issues, number)
	}
	pull := s.openPull(t, "pears", Trunk).Number
	quiet, busy := s.Host.OpenIssue("Quiet", ""), s.Host.OpenIssue("Busy", "")
	ticket, err := s.repo.CreateIssue(t.Context(), forge.IssueDraft{Title: "Ticket", Label: ticketLabel})
	check(t, err)
	check(t, s.repo.Close(t.Context(), ticket.Number, forge.Completed))
	equal(t, "with no time", updated(time.Time{}, ""), []forge.Number{pull, quiet, busy, ticket.Number}, anyOrder)
	equal(t, "the bot's", updated(time.Time{}, s.Bot), []forge.Number{pull, ticket.Number}, anyOrder)

	last := s.issue(t, ticket.Number).Updated
	eventually(t, "a comment moves the issue's time", func() bool {
		s.Host.Comment(busy, "Any news?")
		return s.issue(t, busy).Updated.After(last)
	})
	// Ahead of UTC, so that the offset has a plus sign to be escaped.
	since := s.issue(t, busy).Updated.In(time.FixedZone("", 2*60*60))
	equal(t, "since the comment", updated(since, ""), []forge.Number{busy})
	equal(t, "the bot's since the comment", updated(since, s.Bot), nil)

	// Without webhooks, this is how the bot learns of a review or a label.
	s.Host.Review(pull, forge.Review{RequestsChanges: true, Body: "No."})
	s.Host.Label(quiet, "ready")
	equal(t, "after a review and a label", updated(since, ""), []forge.Number{pull, quiet, busy}, anyOrder)
}

func listsLabelled(t *testing.T, s subject) {
	open, closed := s.Host.OpenIssue("Open", "", "ready"), s.Host.OpenIssue("Closed", "", "ready")
	s.Host.OpenIssue("Plain", "")
	check(t, s.repo.Close(t.Context(), closed, forge.Completed))
	for label, want := range map[string][]forge.Number{"ready": {open}, "unknown": nil} {
		issues, err := s.repo.Labelled(t.Context(), label)
		check(t, err)
		equal(t, "labelled "+label, each(issues, number), want)
	}
}

func deletesComments(t *testing.T, s subject) {
	n := s.Host.OpenIssue("Talk", "")
	comment, err := s.repo.CreateComment(t.Context(), n, "Twice")
	check(t, err)
	check(t, s.repo.DeleteComment(t.Context(), comment.ID))
	comments, err := s.repo.Comments(t.Context(), n)
	check(t, err)
	equal(t, "the comments", len(comments), 0)
}

func editsComments(t *testing.T, s subject) {
	ctx := t.Context()
	n := s.Host.OpenIssue("Talk", "")
	comments := func() []forge.Comment {
		comments, err := s.repo.Comments(ctx, n)
		check(t, err)
		return comments
	}
	command := s.Host.Comment(n, "/build")
	status, err := s.repo.CreateComment(ctx, n, "Planning")
	check(t, err)
	if status.Edited || status.Created.IsZero() {
		t.Errorf("a new comment = %+v", status)
	}
	opens(t, status.URL)
	// Forges keep times in seconds. Once an edit shows, a reaction would too.
	edits := 0
	eventually(t, "an edit shows", func() bool {
		edits++
		check(t, s.repo.EditComment(ctx, status.ID, fmt.Sprint("Wave ", edits)))
		return comments()[1].Edited
	})
	check(t, s.repo.Acknowledge(ctx, command))
	check(t, s.repo.Acknowledge(ctx, command))
	equal(t, "the reactions", s.Host.Reactions(command), 1)
	equal(t, "the comments", comments(), []forge.Comment{
		{ID: command, Author: forge.User{Login: s.Maintainer}, Body: "/build"},
		{ID: status.ID, Author: s.bot(), Body: fmt.Sprint("Wave ", edits), Edited: true},
	}, byLogin, cmpopts.IgnoreFields(forge.Comment{}, "URL", "Created"))
}

func labels(t *testing.T, s subject) {
	ctx := t.Context()
	n := s.Host.OpenIssue("Labelled", "", "Ready")
	waiting := forge.Label{Name: "waiting", Color: "fbca04"}
	for range 2 {
		check(t, s.repo.EnsureLabels(ctx, waiting, waiting, forge.Label{Name: "ready", Color: "0e8a16"}))
		check(t, s.repo.AddLabel(ctx, n, ticketLabel))
	}
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	equal(t, "the repository's labels", sorted(s.Host.Labels()), []string{"Ready", ticketLabel.Name, "waiting"})
	equal(t, "the issue's labels", sorted(s.issue(t, n).Labels), []string{"Ready", ticketLabel.Name})

	for _, name := range []string{"ready", "ready", "never-created"} {
		check(t, s.repo.RemoveLabel(ctx, n, name))
	}
	equal(t, "the labels that are left", s.issue(t, n).Labels, []string{ticketLabel.Name})

	s.Host.Label(n, "Ready")
	added, err := s.repo.Labellings(ctx, n)
	check(t, err)
	maintainer := forge.User{Login: s.Maintainer}
	equal(t, "the labellings", added, []forge.Labelling{
		{Label: "Ready", By: maintainer}, {Label: ticketLabel.Name, By: s.bot()}, {Label: "Ready", By: maintainer},
	}, byLogin, cmpopts.IgnoreFields(forge.Labelling{}, "ID", "At"))
	if len(added) == 3 && (added[0].ID == added[2].ID || added[2].At.IsZero()) {
		t.Errorf("two addings of one label cannot be told apart: %+v", added)
	}
}

func listsWhole(t *testing.T, s subject) {
	ctx := t.Context()
	parent := s.Host.OpenIssue("Parent", "")
	var (
		children []forge.Number
		comments []forge.CommentID
		names    []string
	)
	for i := range pastOnePage {
		name := fmt.Sprintf("area-%02d", i)
		child := s.Host.OpenIssue(name, "")
		check(t, s.repo.AddBlocker(ctx, parent, child))
		check(t, s.repo.AddLabel(ctx, parent, forge.Label{Name: name, Color: "ededed"}))
		children, comments, names = append(children, child), append(comments, s.Host.Comment(parent, name)), append(names, name)
	}
	issues, err := s.repo.Updated(ctx, time.Time{}, "")
	check(t, err)
	equal(t, "the issues", each(issues, number), append([]forge.Number{parent}, children...), anyOrder)
	blockers, err := s.repo.Blockers(ctx, parent)
	check(t, err)
	equal(t, "the blockers", each(blockers, number), children[:min(len(children), s.Has.Blockers)], anyOrder)
	listed, err := s.repo.Comments(ctx, parent)
	check(t, err)
	equal(t, "the comments", each(listed, func(c forge.Comment) forge.CommentID { return c.ID }), comments)
	added, err := s.repo.Labellings(ctx, parent)
	check(t, err)
	equal(t, "the labellings", each(added, func(l forge.Labelling) string { return l.Label }), names)

	last := forge.Label{Name: names[pastOnePage-1], Color: "ededed"}
	check(t, s.repo.EnsureLabels(ctx, last))
	equal(t, "the number of labels", len(s.Host.Labels()), pastOnePage)
	check(t, s.repo.RemoveLabel(ctx, parent, last.Name))
	equal(t, "the number of labels on the issue", len(s.issue(t, parent).Labels), pastOnePage-1)
}
