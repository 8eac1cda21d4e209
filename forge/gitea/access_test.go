package gitea_test

import (
	"crypto/rand"
	"slices"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
	"wavestack/internal/demo/localgitea"
)

func expectAccess(t *testing.T, repo forge.Repo, want map[*localgitea.User]forge.Access) {
	t.Helper()
	names := map[forge.Access]string{forge.CanWrite: "can write", forge.CannotWrite: "cannot write", forge.AccessUnknown: "is unknown"}
	for user, access := range want {
		got, err := repo.Access(t.Context(), forge.Login(user.Name))
		check(t, err)
		if got != access {
			t.Errorf("%s %s, want: %s", user.Name, names[got], names[access])
		}
	}
}

func (h host) addCollaborator(user *localgitea.User, mode sdk.AccessMode) {
	_, err := h.api.AddCollaborator(h.repo.Owner, h.repo.Name, user.Name, sdk.AddCollaboratorOption{Permission: &mode})
	check(h.t, err)
}

// newOrganisationRepo makes a repository in a new organisation, which has no team but its owners.
func (s *site) newOrganisationRepo(t *testing.T) host {
	t.Helper()
	api := s.owner.API(t.Context())
	repo := (&localgitea.Repo{Owner: "org-" + rand.Text(), Name: "shop"}).As(s.owner)
	_, _, err := api.CreateOrg(sdk.CreateOrgOption{Name: repo.Owner})
	check(t, err)
	_, _, err = api.CreateOrgRepo(repo.Owner, sdk.CreateRepoOption{Name: repo.Name})
	check(t, err)
	return host{t, repo, api}
}

// addTeam gives its members one kind of access to the code, and another to the issues and pull requests.
func (h host) addTeam(name string, code, issues sdk.AccessMode, members ...*localgitea.User) {
	team, _, err := h.api.CreateTeam(h.repo.Owner, sdk.CreateTeamOption{
		Name: name, Permission: sdk.AccessModeRead, IncludesAllRepositories: true,
		UnitsMap: map[string]string{"repo.code": string(code), "repo.issues": string(issues), "repo.pulls": string(issues)},
	})
	check(h.t, err)
	for _, member := range members {
		_, err := h.api.AddTeamMember(team.ID, member.Name)
		check(h.t, err)
	}
}

func TestAccess(t *testing.T) {
	const read, write = sdk.AccessModeRead, sdk.AccessModeWrite
	s := startSite(t)
	writer, reader, triager := s.user(t, "wendy"), s.user(t, "rita"), s.user(t, "trish")
	seeing := s.user(t, "seeing", slices.Concat(botScopes, []string{"read:organization"})...)

	t.Run("a person's repository is written by its owner and its writers", func(t *testing.T) {
		h := s.newRepo(t)
		h.addCollaborator(writer, write)
		h.addCollaborator(reader, read)
		h.addCollaborator(seeing, sdk.AccessModeAdmin)
		for _, bot := range []*localgitea.User{s.bot, seeing} {
			expectAccess(t, s.adapter(bot).Repo(h.repo.FullName()), map[*localgitea.User]forge.Access{
				s.owner: forge.CanWrite, writer: forge.CanWrite, reader: forge.CannotWrite, s.stranger: forge.CannotWrite,
			})
		}
	})

	t.Run("where every team writes, so does each member", func(t *testing.T) {
		h := s.newOrganisationRepo(t)
		h.addTeam("writers", write, write, writer, s.bot)
		h.addCollaborator(reader, read)
		expectAccess(t, s.adapter(s.bot).Repo(h.repo.FullName()), map[*localgitea.User]forge.Access{
			s.owner: forge.CanWrite, writer: forge.CanWrite, reader: forge.CannotWrite, s.stranger: forge.CannotWrite,
		})
	})

	t.Run("beside teams that read", func(t *testing.T) {
		h := s.newOrganisationRepo(t)
		h.addTeam("writers", write, write, writer, s.bot, seeing)
		h.addTeam("readers", read, read, reader)
		h.addTeam("triagers", read, write, triager)
		t.Run("nobody is proved to write without read:organization", func(t *testing.T) {
			expectAccess(t, s.adapter(s.bot).Repo(h.repo.FullName()), map[*localgitea.User]forge.Access{
				s.owner: forge.AccessUnknown, writer: forge.AccessUnknown, reader: forge.AccessUnknown, triager: forge.AccessUnknown,
				s.stranger: forge.CannotWrite,
			})
		})
		t.Run("with it, the owners and those in the bot's own team are", func(t *testing.T) {
			expectAccess(t, s.adapter(seeing).Repo(h.repo.FullName()), map[*localgitea.User]forge.Access{
				s.owner: forge.CanWrite, writer: forge.CanWrite, reader: forge.AccessUnknown, triager: forge.AccessUnknown,
				s.stranger: forge.CannotWrite,
			})
		})
	})
}
