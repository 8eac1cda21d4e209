package gitea

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"wavestack/forge"
)

func (r *repo) Members(ctx context.Context) ([]forge.User, error) {
	assignees, resp, err := r.api(ctx).GetAssignees(r.owner, r.name)
	return convert(assignees, userOf), explain("list the assignees", resp, err)
}

func (r *repo) CheckRights(ctx context.Context) error {
	repository, err := r.repository(ctx)
	switch {
	case err != nil:
		return err
	case repository.Archived || repository.Mirror:
		return errors.New("the repository is archived or a mirror, and takes no push")
	case repository.Permissions == nil || !repository.Permissions.Push:
		return errors.New("the bot's account cannot push: give it write access, under Settings, Collaborators")
	case !repository.HasIssues || repository.ExternalTracker != nil || !repository.HasPullRequests:
		return errors.New("the bot needs Gitea's own issues and pull requests: turn both on, under Settings, Advanced Settings")
	}
	// A token cannot read its own scopes. But Gitea checks them before it finds that a request is empty.
	for _, need := range []struct{ path, scope string }{{"/labels", "write:issue"}, {"/pulls", "write:repository"}} {
		_, resp, err := r.request[json.RawMessage](ctx, http.MethodPost, need.path, []byte("{}"))
		switch statusOf(resp) {
		case http.StatusUnprocessableEntity, http.StatusNotFound: // a repository with no commit has no pull requests
		case http.StatusForbidden:
			return fmt.Errorf("the token may not write to %s: it needs the scope %s, and its account write access to issues and pull requests",
				need.path, need.scope)
		default:
			return explain("try the token's scopes", resp, err)
		}
	}
	return nil
}
