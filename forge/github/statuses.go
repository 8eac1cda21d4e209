package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/internal/git"
)

const maxStatusDescription = 140

// Statuses merges GitHub's two kinds of check: check runs, which Apps post, and the older statuses.
// Checks from several sources can share a name, and then the worst stands for all.
func (r *repo) Statuses(ctx context.Context, commit git.ID) ([]forge.Status, error) {
	runs, err := r.checkRuns(ctx, commit, nil)
	// A fine-grained token cannot be given the right to read check runs.
	if err != nil && (r.app != nil || statusOf(err) != http.StatusForbidden) {
		return nil, err
	}
	statuses, err := r.listIn(ctx, r.path("/commits/%s/status", commit), nil, func(page sdk.CombinedStatus) []*sdk.RepoStatus { return page.Statuses })
	if err != nil {
		return nil, explain("read the statuses of "+commit.Short(), err)
	}
	if runs, err = r.standing(ctx, commit, runs); err != nil {
		return nil, err
	}
	all := slices.Concat(convert(runs, statusOfRun), convert(statuses, func(s *sdk.RepoStatus) forge.Status {
		return forge.Status{Name: s.GetContext(), State: stateOf(s.GetState()), Description: s.GetDescription(), URL: s.GetTargetURL()}
	}))
	worstFirst := []forge.StatusState{forge.StatusFailed, forge.StatusPending, forge.StatusPassed}
	slices.SortStableFunc(all, func(a, b forge.Status) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), slices.Index(worstFirst, a.State)-slices.Index(worstFirst, b.State))
	})
	return slices.CompactFunc(all, func(a, b forge.Status) bool { return a.Name == b.Name }), nil
}

// workflowRun says what started a suite of Actions jobs.
type workflowRun struct {
	workflow int64
	event    string
}

// standing drops the check runs that a later one has replaced. Each run of a workflow
// is a new suite, so jobs of one name may be repeats, or belong to different workflows.
func (r *repo) standing(ctx context.Context, commit git.ID, runs []*sdk.CheckRun) ([]*sdk.CheckRun, error) {
	var bySuite map[int64]workflowRun
	if jobsShareAName(runs) {
		var err error
		if bySuite, err = r.workflowRuns(ctx, commit); err != nil {
			return nil, err
		}
	}
	type source struct {
		name string
		app  int64
		workflowRun
	}
	var kept []*sdk.CheckRun
	seen := map[source]bool{}
	for _, run := range slices.Backward(runs) {
		if from := (source{run.GetName(), run.App.GetID(), bySuite[run.CheckSuite.GetID()]}); !seen[from] {
			kept, seen[from] = append(kept, run), true
		}
	}
	return kept, nil
}

func isJob(run *sdk.CheckRun) bool { return run.App.GetSlug() == "github-actions" }

func jobsShareAName(runs []*sdk.CheckRun) bool {
	seen := map[string]bool{}
	for _, run := range runs {
		if isJob(run) {
			if seen[run.GetName()] {
				return true
			}
			seen[run.GetName()] = true
		}
	}
	return false
}

// workflowRuns maps a commit's suites to their workflows. It knows none if the login may not read Actions.
func (r *repo) workflowRuns(ctx context.Context, commit git.ID) (map[int64]workflowRun, error) {
	filter := url.Values{"head_sha": {string(commit)}}
	runs, err := r.listIn(ctx, r.path("/actions/runs"), filter, func(page sdk.WorkflowRuns) []*sdk.WorkflowRun { return page.WorkflowRuns })
	if err != nil && statusOf(err) != http.StatusForbidden {
		return nil, explain("read the workflow runs of "+commit.Short(), err)
	}
	bySuite := map[int64]workflowRun{}
	for _, run := range runs {
		bySuite[run.GetCheckSuiteID()] = workflowRun{run.GetWorkflowID(), run.GetEvent()}
	}
	return bySuite, nil
}

// checkRuns lists a commit's check runs, oldest first.
func (r *repo) checkRuns(ctx context.Context, commit git.ID, filter url.Values) ([]*sdk.CheckRun, error) {
	runs, err := r.listIn(ctx, r.path("/commits/%s/check-runs", commit), filter, func(page sdk.ListCheckRunsResults) []*sdk.CheckRun { return page.CheckRuns })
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
