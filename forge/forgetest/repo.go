package forgetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"wavestack/forge"
	"wavestack/internal/git"
)

var repoBehaviours = []behaviour{
	{"the bot knows itself, its repository and who may write", describes},
	{"files come from the default branch", readsFiles},
	{"errors say what kind they are", sortsErrors},
	{"the remote takes pushes within the forge's rules", pushes},
	{"each check shows its newest status, however many there are", listsStatuses},
	{"a failed check can be explained, as far as the forge kept its output", explainsChecks},
}

func describes(t *testing.T, s subject) {
	self, err := s.repo.Self(t.Context())
	check(t, err)
	if self.Login != s.Bot || self.Bot != s.Has.App || self.Email == "" {
		t.Errorf("Self = %+v, want %s with an address for its commits", self, s.Bot)
	}
	info, err := s.repo.Describe(t.Context())
	check(t, err)
	equal(t, "the default branch", info.DefaultBranch, Trunk)
	opens(t, info.URL)
	rights := map[forge.Login]forge.Access{
		s.Maintainer: forge.CanWrite, s.Stranger: forge.CannotWrite, "no-such-user": forge.CannotWrite,
		forge.Login(strings.ToUpper(string(s.Maintainer))): forge.CanWrite,
	}
	if !s.Has.App { // which is no collaborator
		rights[s.Bot] = forge.CanWrite
	}
	for login, want := range rights {
		access, err := s.repo.Access(t.Context(), login)
		check(t, err)
		equal(t, "the access of "+string(login), access, want)
	}
}

func readsFiles(t *testing.T, s subject) {
	// A branch that is named like the file's folder must not be taken for part of the path.
	commit := s.Host.Branch("docs", Trunk)
	content, err := s.repo.File(t.Context(), FilePath)
	check(t, err)
	equal(t, "the content", string(content), FileContent)
	for _, path := range []string{"docs.txt", "docs/docs.txt", "docs", ".wavestack.yaml"} {
		if _, err := s.repo.File(t.Context(), path); !errors.Is(err, forge.ErrNotFound) {
			t.Errorf("File(%q) gave %v, want ErrNotFound", path, err)
		}
	}
	info, err := s.repo.Describe(t.Context())
	check(t, err)
	opens(t, s.repo.FileURL(info, commit, FilePath))
}

func sortsErrors(t *testing.T, s subject) {
	ctx := t.Context()
	_, noRepo := s.Forge.Repo(s.Name + "-missing").Describe(ctx)
	_, noIssue := s.repo.Issue(ctx, 99)
	_, noPull := s.repo.Pull(ctx, 99)
	_, noTimeline := s.repo.Labellings(ctx, 99)
	_, noComments := s.repo.Comments(ctx, 99)
	_, noBlockers := s.repo.Blockers(ctx, 99)
	for what, err := range map[string]error{
		"Describe": noRepo, "Issue": noIssue, "Pull": noPull, "Labellings": noTimeline, "Comments": noComments, "Blockers": noBlockers,
		"Close": s.repo.Close(ctx, 99, forge.Completed), "EditComment": s.repo.EditComment(ctx, 1<<30, "text"),
		"AddBlocker": s.repo.AddBlocker(ctx, s.Host.OpenIssue("Blocked", ""), 99),
	} {
		if !errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrUnavailable) {
			t.Errorf("%s of what does not exist gave %v, want ErrNotFound", what, err)
		}
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := s.repo.Issue(cancelled, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

func pushes(t *testing.T, s subject) {
	ctx := t.Context()
	s.Host.Protect(Trunk)
	repo, remote, tips := s.clone(t)
	content, err := repo.Read(ctx, tips[Trunk])
	check(t, err)
	content.Parents, content.Message = []git.ID{tips[Trunk]}, "More"
	commit, err := repo.Write(ctx, content)
	check(t, err)

	layer := git.Update{Ref: "refs/heads/shop-1-L1", New: commit}
	err = repo.Push(ctx, remote, []git.Update{layer, {Ref: "refs/heads/" + Trunk, Old: tips[Trunk], New: commit}})
	if _, refused := errors.AsType[*git.Error](err); !refused || !strings.Contains(strings.ToLower(err.Error()), "protected") {
		t.Errorf("a push to a protected branch gave %v, want the forge's reason", err)
	}
	checkpoint := git.Update{Ref: "refs/wavestack/shop-1/checkpoint-1", New: commit}
	_, _, after := s.clone(t)
	equal(t, "the branches after the refusal", after, tips)
	check(t, repo.Push(ctx, remote, []git.Update{layer, checkpoint}))
	_, _, after = s.clone(t)
	equal(t, "the branches", after, map[string]git.ID{Trunk: tips[Trunk], "shop-1-L1": commit})

	checkpoint.New = tips[Trunk]
	if err := repo.Push(ctx, remote, []git.Update{checkpoint}); !errors.Is(err, git.ErrStale) {
		t.Errorf("creating the checkpoint again gave %v, want ErrStale", err)
	}
}

func listsStatuses(t *testing.T, s subject) {
	ctx := t.Context()
	_, _, tips := s.clone(t)
	statuses, err := s.repo.Statuses(ctx, tips[Trunk])
	check(t, err)
	equal(t, "the statuses of a new commit", statuses, nil)

	check(t, s.repo.SetStatus(ctx, tips[Trunk], forge.Status{Name: "check-1", State: forge.StatusPending}))
	states := []forge.StatusState{forge.StatusPending, forge.StatusPassed, forge.StatusFailed}
	var want []forge.Status
	for i := range pastOnePage {
		status := forge.Status{Name: fmt.Sprint("check-", i), State: states[i%3], Description: "Ran", URL: "https://ci.example.invalid/1"}
		check(t, s.repo.SetStatus(ctx, tips[Trunk], status))
		want = append(want, status)
	}
	statuses, err = s.repo.Statuses(ctx, tips[Trunk])
	check(t, err)
	equal(t, "the statuses", statuses, want, cmpopts.IgnoreFields(forge.Status{}, "ID"),
		cmpopts.SortSlices(func(a, b forge.Status) bool { return a.Name < b.Name }))
}

func explainsChecks(t *testing.T, s subject) {
	ctx := t.Context()
	commit := s.Host.Branch("pears", Trunk)
	s.Host.Fail(commit, "ci")
	gate := forge.Status{
		Name: "gate", State: forge.StatusFailed, Description: "1 test fails", Summary: "`TestPears` fails.",
		Findings: []forge.Finding{{Path: "pears.txt", Title: "Order", Message: "The second comes last."}},
	}
	for range 2 {
		check(t, s.repo.SetStatus(ctx, commit, gate))
	}
	statuses, err := s.repo.Statuses(ctx, commit)
	check(t, err)
	equal(t, "the states", each(statuses, func(c forge.Status) forge.StatusState { return c.State }), []forge.StatusState{forge.StatusFailed, forge.StatusFailed})
	for _, status := range statuses {
		text, err := s.repo.Explain(ctx, status)
		check(t, err)
		equal(t, "whether "+status.Name+" is explained by the summary", strings.Contains(text, gate.Summary), s.Has.App && status.Name == gate.Name)
	}
}
