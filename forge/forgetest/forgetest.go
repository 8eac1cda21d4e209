// Package forgetest is the conformance suite that every forge adapter must pass.
//
// The suite acts as the bot through the adapter under test, and as everyone
// else through a Host, which goes round the adapter. So what one side writes,
// the other can check.
package forgetest

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"wavestack/forge"
	"wavestack/internal/git"
)

// Every repository starts with this file on this default branch.
const (
	Trunk       = "main"
	FilePath    = "docs/read me.md"
	FileContent = "first\nsecond\n"
)

// Fixture is a new repository that holds FilePath and nothing else.
type Fixture struct {
	// Forge acts as Bot, which can write and no more.
	Forge forge.Forge
	// Name is owner/name.
	Name string
	// Host acts as Maintainer. Stranger has an account but no rights.
	Host                      Host
	Bot, Maintainer, Stranger forge.Login
	Has                       Features
}

// Features says what to expect where forges differ.
type Features struct {
	// App is set if the bot is an application, and has no user's account.
	App bool
	// Webhooks is set if the forge can reach a loopback address.
	Webhooks  bool
	SubIssues bool
	Replies   bool
	// Blockers is how many blockers an issue can have.
	Blockers int
	// Stacking is how the forge holds a linear chain together.
	Stacking forge.Stacking
}

// Host is what a maintainer does on the forge. A method that cannot do its job fails the test.
type Host interface {
	// OpenIssue files an issue that carries these labels from the start.
	OpenIssue(title, body string, labels ...string) forge.Number
	Comment(n forge.Number, body string) forge.CommentID
	Label(n forge.Number, name string)
	// Labels lists the names of the repository's labels.
	Labels() []string
	// Reactions counts the reactions to a comment.
	Reactions(id forge.CommentID) int

	// Branch makes a branch from another, with a commit that adds the file <name>.txt, which holds FileContent.
	Branch(name, from string) git.ID
	DeleteBranch(name string)
	// Protect forbids pushes to a branch.
	Protect(branch string)
	// Fail reports a failed check on a commit, as a CI service does.
	Fail(commit git.ID, check string)
	// Merge squashes a pull request into its base and keeps its branch.
	Merge(n forge.Number)
	// Review submits the verdict, the body and the comments of a review.
	Review(n forge.Number, review forge.Review)
	// DismissReview withdraws a review's verdict.
	DismissReview(n forge.Number, id int64)
	// RequestedReviewers lists those whose review is awaited.
	RequestedReviewers(n forge.Number) []forge.Login

	// Webhook sends the repository's events to a loopback address, signed as Forge expects.
	Webhook(url string)
}

// Run runs the suite. newFixture is called once for each test, from several at a time.
func Run(t *testing.T, newFixture func(*testing.T) Fixture) {
	t.Helper()
	for _, group := range [][]behaviour{
		repoBehaviours, rightsBehaviours, issueBehaviours, linkBehaviours, pullBehaviours, stackBehaviours, reviewBehaviours, webhookBehaviours,
	} {
		for _, b := range group {
			t.Run(b.name, func(t *testing.T) {
				t.Parallel()
				fixture := newFixture(t)
				b.test(t, subject{fixture, fixture.Forge.Repo(fixture.Name)})
			})
		}
	}
}

type behaviour struct {
	name string
	test func(*testing.T, subject)
}

type subject struct {
	Fixture
	repo forge.Repo
}

// bot is the bot as the author of something.
func (s subject) bot() forge.User { return forge.User{Login: s.Bot, Bot: s.Has.App} }

// pastOnePage is more items than Gitea, or GitHub by default, gives in one reply.
const pastOnePage = 53

var ticketLabel = forge.Label{Name: "filed-by/agent", Color: "ededed", Description: "A ticket"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(forge.History("")))...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// byLogin leaves out email addresses, which each forge hides in its own way.
var byLogin = cmpopts.IgnoreFields(forge.User{}, "Email")

func each[From, To any](items []From, one func(From) To) []To {
	var all []To
	for _, item := range items {
		all = append(all, one(item))
	}
	return all
}

// patience is reached only by a test that fails.
const patience = time.Minute

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(patience)
	for !holds() {
		select {
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// opens checks that a link leads to a page.
func opens(t *testing.T, url string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	check(t, err)
	resp, err := http.DefaultClient.Do(req)
	check(t, err)
	defer resp.Body.Close()
	equal(t, "the status of "+url, resp.StatusCode, http.StatusOK)
}

func (s subject) issue(t *testing.T, n forge.Number) forge.Issue {
	t.Helper()
	issue, err := s.repo.Issue(t.Context(), n)
	check(t, err)
	return issue
}

func (s subject) pull(t *testing.T, n forge.Number) forge.Pull {
	t.Helper()
	pull, err := s.repo.Pull(t.Context(), n)
	check(t, err)
	return pull
}

// openPull makes a branch, and opens its pull request as the bot.
func (s subject) openPull(t *testing.T, head, base string) forge.Pull {
	t.Helper()
	s.Host.Branch(head, base)
	pull, err := s.repo.CreatePull(t.Context(), forge.PullDraft{Head: head, Base: base, Title: "feat: " + head, Body: "About " + head})
	check(t, err)
	return pull
}

// clone returns the forge's branches, and a repository that has their commits.
func (s subject) clone(t *testing.T) (*git.Repo, git.Remote, map[string]git.ID) {
	t.Helper()
	remote, err := s.repo.Remote(t.Context())
	check(t, err)
	mirror := git.NewMirror(t.TempDir() + "/mirror")
	tips, err := mirror.Fetch(t.Context(), remote)
	check(t, err)
	repo, err := mirror.Borrow(t.Context(), t.TempDir()+"/work")
	check(t, err)
	return repo, remote, tips
}
