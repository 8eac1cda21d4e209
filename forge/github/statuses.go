package github

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/internal/git"
)

const maxStatusDescription = 140

// Statuses merges GitHub's two kinds of check: check runs, which Apps post, and the older statuses.
func (r *repo) Statuses(ctx context.Context, commit git.ID) ([]forge.Status, error) {
	runs, err := r.checkRuns(ctx, commit, nil)
	// A fine-grained token cannot be given the right to read check runs.
	if err != nil && (r.app != nil || statusOf(err) != http.StatusForbidden) {
		return nil, err
	}
	statuses, err := listIn(ctx, r, r.path("/commits/%s/status", commit), nil, func(page sdk.CombinedStatus) []*sdk.RepoStatus { return page.Statuses })
	if err != nil {
		return nil, explain("read the statuses of "+commit.Short(), err)
	}
	newest, started := map[string]forge.Status{}, map[string]time.Time{}
	for _, run := range runs {
		newest[run.GetName()], started[run.GetName()] = statusOfRun(run), run.GetStartedAt().Time
	}
	for _, status := range statuses {
		if name := status.GetContext(); !status.GetUpdatedAt().Before(started[name]) {
			newest[name] = forge.Status{Name: name, State: stateOf(status.GetState()), Description: status.GetDescription(), URL: status.GetTargetURL()}
		}
	}
	return slices.SortedFunc(maps.Values(newest), func(a, b forge.Status) int { return cmp.Compare(a.Name, b.Name) }), nil
}

// checkRuns lists a commit's check runs, oldest first.
func (r *repo) checkRuns(ctx context.Context, commit git.ID, filter url.Values) ([]*sdk.CheckRun, error) {
	runs, err := listIn(ctx, r, r.path("/commits/%s/check-runs", commit), filter, func(page sdk.ListCheckRunsResults) []*sdk.CheckRun { return page.CheckRuns })
	slices.SortFunc(runs, func(a, b *sdk.CheckRun) int { return cmp.Compare(a.GetID(), b.GetID()) })
	return runs, explain("read the check runs of "+commit.Short(), err)
}

func statusOfRun(run *sdk.CheckRun) forge.Status {
	return forge.Status{
		ID: run.GetID(), Name: run.GetName(), State: stateOf(run.GetConclusion()),
		Description: run.Output.GetTitle(), URL: cmp.Or(run.GetDetailsURL(), run.GetHTMLURL()),
	}
}

// stateOf reads a status's state or a check run's conclusion. A run that was cancelled, went
// stale or awaits a person has said nothing about the code, so no agent should be sent to fix it.
func stateOf(result string) forge.StatusState {
	switch result {
	case "success", "neutral", "skipped":
		return forge.StatusPassed
	case "failure", "error", "timed_out", "startup_failure":
		return forge.StatusFailed
	}
	return forge.StatusPending
}

var results = map[forge.StatusState]string{forge.StatusPending: "pending", forge.StatusPassed: "success", forge.StatusFailed: "failure"}

// SetStatus posts a check run if it can, which only an App may.
func (r *repo) SetStatus(ctx context.Context, commit git.ID, status forge.Status) error {
	if r.app != nil {
		return r.postCheckRun(ctx, commit, status)
	}
	// GitHub refuses a description with a character that takes four bytes.
	description := strings.Map(func(c rune) rune { return min(c, '\uFFFD') }, status.Description)
	_, _, err := r.api.Repositories.CreateStatus(ctx, r.owner, r.name, string(commit), &sdk.RepoStatus{
		State: new(results[status.State]), Context: &status.Name, TargetURL: optional(status.URL),
		Description: new(clip(description, maxStatusDescription)),
	})
	return explain("set a status on "+commit.Short(), err)
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
