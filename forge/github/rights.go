package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

// appPermissions are those that an App needs. The right to change workflows is left to its owner.
var appPermissions = map[string]string{
	"contents": "write", "issues": "write", "pull_requests": "write", "checks": "write",
	"metadata": "read", "statuses": "read", "actions": "read",
}

func (r *repo) Members(ctx context.Context) ([]forge.User, error) {
	assignees, err := r.list[*sdk.User](ctx, r.path("/assignees"), nil)
	return convert(assignees, userOf), explain("list the assignees", err)
}

// CheckRights sees, of a token, only its account's role. GitHub does not show what a fine-grained one may do.
func (r *repo) CheckRights(ctx context.Context) error {
	repository, _, err := r.api.Repositories.Get(ctx, r.owner, r.name)
	switch {
	case err != nil:
		return explain("read the repository "+r.fullName(), err)
	case repository.GetArchived():
		return errors.New("the repository is archived, and takes no push")
	case !repository.GetHasIssues():
		return errors.New("the repository has no issues: turn them on, under Settings, Features")
	case r.app != nil:
		return r.checkInstallation(ctx)
	case !repository.GetPermissions()["push"]:
		return errors.New("the bot's account cannot push: give it write access, under Settings, Collaborators")
	}
	return nil
}

func (r *repo) checkInstallation(ctx context.Context) error {
	var installation struct{ Permissions map[string]string }
	req, err := r.app.NewRequest(http.MethodGet, r.path("/installation"), nil)
	if err == nil {
		_, err = r.app.Do(ctx, req, &installation)
	}
	if err != nil {
		return explain("look up the App's installation", err)
	}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(appPermissions)) {
		if has, needs := installation.Permissions[name], appPermissions[name]; has != needs && has != "write" {
			missing = append(missing, needs+" on "+name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the App lacks %s: grant that in its settings, and accept the change on its installation", strings.Join(missing, ", "))
	}
	return nil
}
