package localgitea_test

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/internal/demo/localgitea"
	"wavestack/internal/testtool"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPeopleWorkOnARepositoryUntilTheServerStops(t *testing.T) {
	ctx := t.Context()
	// With the stock queues, a merge straight after a push is told to try again.
	options := localgitea.Options{Program: testtool.Path(t, "gitea"), Dir: filepath.Join(t.TempDir(), "with space"), StockQueues: true}
	server, err := localgitea.Start(ctx, options)
	check(t, err)
	defer server.Stop()
	repo, err := server.Admin.NewRepo(ctx, "shop", fstest.MapFS{"README.md": {Data: []byte("one\n")}, "src/empty": {}})
	check(t, err)
	ada, err := server.NewUser(ctx, "ada")
	check(t, err)
	check(t, repo.AddWriter(ctx, ada))

	t.Run("an issue is labelled, discussed and closed", func(t *testing.T) {
		n, err := repo.As(ada).OpenIssue(ctx, "Sell pears", "Please.")
		check(t, err)
		check(t, repo.Label(ctx, n, "kept"))
		check(t, repo.Label(ctx, n, "dropped"))
		check(t, repo.Unlabel(ctx, n, "dropped"))
		id, err := repo.Comment(ctx, n, "Done.")
		check(t, err)
		check(t, repo.CloseIssue(ctx, n))

		issue, err := repo.Issue(ctx, n)
		check(t, err)
		if issue.Poster.UserName != "ada" || issue.State != sdk.StateClosed || len(issue.Labels) != 1 || issue.Labels[0].Name != "kept" {
			t.Errorf("issue = %+v", issue)
		}
		comments, err := repo.Comments(ctx, n)
		check(t, err)
		if len(comments) != 1 || comments[0].ID != id || comments[0].Poster.UserName != "maintainer" {
			t.Errorf("comments = %+v", comments)
		}
	})

	t.Run("a pull request is merged straight after a push, and only once", func(t *testing.T) {
		_, _, err := ada.API(ctx).CreateBranch(repo.Owner, repo.Name, sdk.CreateBranchOption{BranchName: "pears"})
		check(t, err)
		_, err = repo.As(ada).PutFile(ctx, "pears", "pears.txt", "pears\n")
		check(t, err)
		pull, _, err := ada.API(ctx).CreatePullRequest(repo.Owner, repo.Name, sdk.CreatePullRequestOption{Head: "pears", Base: "main", Title: "Pears"})
		check(t, err)
		commit, err := repo.As(ada).PutFile(ctx, "pears", "README.md", "two\n")
		check(t, err)
		check(t, repo.Merge(ctx, pull.Index, sdk.MergeStyleMerge, true))
		if err := repo.Merge(ctx, pull.Index, sdk.MergeStyleMerge, true); err == nil || !strings.Contains(err.Error(), "405") {
			t.Errorf("a second merge gave %v, want Gitea's refusal", err)
		}

		pulls, err := repo.Pulls(ctx)
		check(t, err)
		if len(pulls) != 1 || !pulls[0].HasMerged {
			t.Errorf("pulls = %+v", pulls)
		}
		issues, err := repo.Issues(ctx)
		check(t, err)
		for _, issue := range issues {
			if issue.Index == pull.Index {
				t.Error("the pull request is listed among the issues")
			}
		}
		refs, err := exec.CommandContext(ctx, "git", "-c", "credential.helper=", "ls-remote", repo.CloneURL()).Output()
		check(t, err)
		if !strings.Contains(string(refs), commit) || strings.Contains(string(refs), "refs/heads/pears") {
			t.Errorf("want the commit %s without its branch, got:\n%s", commit, refs)
		}
	})

	server.Stop()
	if resp, err := http.Get(server.URL); err == nil {
		resp.Body.Close()
		t.Error("the server still answers")
	}
	if _, err := localgitea.Start(ctx, options); err == nil || !strings.Contains(err.Error(), "earlier server") {
		t.Errorf("a second start in one folder gave %v", err)
	}
}

func TestAProgramThatExitsIsReported(t *testing.T) {
	_, err := localgitea.Start(t.Context(), localgitea.Options{Program: "false", Dir: t.TempDir()})
	if err == nil || !strings.Contains(err.Error(), "exit status 1") {
		t.Errorf("got %v", err)
	}
}
