package localgitea

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"
)

// Pulls lists the pull requests in every state, by number.
func (r *Repo) Pulls(ctx context.Context) ([]*sdk.PullRequest, error) {
	pulls, err := everyPage(func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return r.actor.API(ctx).ListRepoPullRequests(r.Owner, r.Name, sdk.ListPullRequestsOptions{ListOptions: page, State: sdk.StateAll})
	})
	slices.SortFunc(pulls, func(a, b *sdk.PullRequest) int { return cmp.Compare(a.Index, b.Index) })
	return pulls, during("list the pull requests", err)
}

// mergePatience bounds the retries, because Gitea answers a conflict just as it does a check that is still running.
const mergePatience = 30 * time.Second

// Merge merges a pull request, waiting while Gitea works out whether it can.
func (r *Repo) Merge(ctx context.Context, n int64, style sdk.MergeStyle, deleteBranch bool) error {
	activity := fmt.Sprintf("merge #%d", n)
	option := sdk.MergePullRequestOption{Style: style, DeleteBranchAfterMerge: &deleteBranch}
	patience := time.After(mergePatience)
	for {
		err := r.tryMerge(ctx, n, option)
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), "try again later") {
			return during(activity, err)
		}
		// Gitea can drop a check that is asked for while another runs. A look at the pull request starts it again.
		if _, _, err := r.actor.API(ctx).GetPullRequest(r.Owner, r.Name, n); err != nil {
			return during(activity, err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s: %w: %w", activity, context.Cause(ctx), err)
		case <-patience:
			return fmt.Errorf("%s: it probably has conflicts: %w", activity, err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// tryMerge makes the request itself, because the SDK drops the reason for a refusal.
func (r *Repo) tryMerge(ctx context.Context, n int64, option sdk.MergePullRequestOption) error {
	body, err := json.Marshal(option)
	if err != nil {
		return err
	}
	url := fmt.Sprintf("%s/api/v1/repos/%s/pulls/%d/merge", r.actor.server.URL, r.FullName(), n)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "token "+r.actor.Token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK {
		return nil
	}
	reason, _ := io.ReadAll(resp.Body) // without it, the status still says something
	return fmt.Errorf("%s: %s", resp.Status, bytes.TrimSpace(reason))
}
