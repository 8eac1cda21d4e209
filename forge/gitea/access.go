package gitea

import (
	"context"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
)

// Access pieces its answer together, because Gitea has no one call for it. The
// permission call needs a repository admin and misses access through a team.
// The assignees include every writer, but also the members of teams that can only read.
func (r *repo) Access(ctx context.Context, user forge.Login) (forge.Access, error) {
	result, resp, err := r.api(ctx).CollaboratorPermission(r.owner, r.name, string(user))
	if err != nil && !hidden(resp) {
		return forge.AccessUnknown, explain("read a user's permission", resp, err)
	}
	if result != nil && writes(result.Permission) {
		return forge.CanWrite, nil
	}
	assignees, resp, err := r.api(ctx).GetAssignees(r.owner, r.name)
	if err != nil {
		return forge.AccessUnknown, explain("list the assignees", resp, err)
	}
	if !slices.ContainsFunc(assignees, func(u *sdk.User) bool { return user.Is(userOf(u).Login) }) {
		return forge.CannotWrite, nil
	}
	return r.assigneeAccess(ctx, user)
}

// assigneeAccess tells a writer from one who is an assignee only through a team that reads.
func (r *repo) assigneeAccess(ctx context.Context, user forge.Login) (forge.Access, error) {
	teams, resp, err := r.api(ctx).GetRepoTeams(r.owner, r.name)
	switch {
	case statusOf(resp) == http.StatusMethodNotAllowed: // a person's repository, which has no teams
		return forge.CanWrite, nil
	case hidden(resp):
		return forge.AccessUnknown, nil
	case err != nil:
		return forge.AccessUnknown, explain("list the teams", resp, err)
	case !slices.ContainsFunc(teams, func(team *sdk.Team) bool { return !writesCode(team) }):
		return forge.CanWrite, nil
	}
	for _, team := range teams {
		if !writesCode(team) {
			continue
		}
		_, resp, err := r.api(ctx).GetTeamMember(team.ID, string(user))
		if err == nil {
			return forge.CanWrite, nil
		}
		if !hidden(resp) {
			return forge.AccessUnknown, explain("look up a team's member", resp, err)
		}
	}
	// The bot sees the members of its own teams only, and is seldom among the owners.
	rights, resp, err := r.api(ctx).GetOrgPermissions(r.owner, string(user))
	switch {
	case hidden(resp):
		return forge.AccessUnknown, nil
	case err == nil && rights.IsOwner:
		return forge.CanWrite, nil
	}
	return forge.AccessUnknown, explain("read a user's rights in the organisation", resp, err)
}

func writes(mode sdk.AccessMode) bool {
	return mode == sdk.AccessModeWrite || mode == sdk.AccessModeAdmin || mode == sdk.AccessModeOwner
}

func writesCode(team *sdk.Team) bool {
	return team.Permission == sdk.AccessModeOwner || team.Permission == sdk.AccessModeAdmin ||
		writes(sdk.AccessMode(team.UnitsMap[string(sdk.RepoUnitCode)]))
}
