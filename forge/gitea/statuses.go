package gitea

import (
	"context"
	"fmt"
	"net/http"
	"regexp"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
	"wavestack/internal/git"
)

// Actions put the event after a job's name, so one check has two names: on a pull request and on the trunk.
var actionsEvent = regexp.MustCompile(` \((push|pull_request(_target)?)\)$`)

// Statuses pages through the combined status, of which the SDK reads only the first page.
func (r *repo) Statuses(ctx context.Context, commit git.ID) ([]forge.Status, error) {
	statuses, err := untilEmpty("read the statuses of "+commit.Short(), func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
		path := fmt.Sprintf("/commits/%s/status?page=%d&limit=%d", commit, page.Page, page.PageSize)
		combined, resp, err := r.request[sdk.CombinedStatus](ctx, http.MethodGet, path, nil)
		return combined.Statuses, resp, err
	})
	return convert(statuses, func(status *sdk.Status) forge.Status {
		return forge.Status{Name: actionsEvent.ReplaceAllString(status.Context, ""), State: stateOf(status.State), Description: status.Description, URL: status.TargetURL}
	}), err
}

func stateOf(state sdk.StatusState) forge.StatusState {
	switch state {
	case sdk.StatusFailure, sdk.StatusError:
		return forge.StatusFailed
	case sdk.StatusPending:
		return forge.StatusPending
	default: // as Gitea counts a warning or a skip
		return forge.StatusPassed
	}
}

var statusStates = map[forge.StatusState]sdk.StatusState{
	forge.StatusPending: sdk.StatusPending,
	forge.StatusPassed:  sdk.StatusSuccess,
	forge.StatusFailed:  sdk.StatusFailure,
}

func (r *repo) SetStatus(ctx context.Context, commit git.ID, status forge.Status) error {
	_, resp, err := r.api(ctx).CreateStatus(r.owner, r.name, string(commit), sdk.CreateStatusOption{
		State: statusStates[status.State], Context: status.Name, Description: status.Description, TargetURL: status.URL,
	})
	return explain("set a status on "+commit.Short(), resp, err)
}

// Explain has nothing to add to a status's description.
func (r *repo) Explain(context.Context, forge.Status) (string, error) { return "", nil }
