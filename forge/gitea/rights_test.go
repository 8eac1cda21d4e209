package gitea_test

import (
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
)

func TestRightsThatComeThroughATeamAreSeenAsFarAsTheyGo(t *testing.T) {
	const read, write = sdk.AccessModeRead, sdk.AccessModeWrite
	s := startSite(t)
	for _, c := range []struct {
		code, issues sdk.AccessMode
		want         string
	}{{write, write, ""}, {read, write, "cannot push"}, {write, read, "write access to issues"}} {
		h := s.newOrganisationRepo(t)
		h.addTeam("bots", c.code, c.issues, s.bot)
		err := s.adapter(s.bot).Repo(h.repo.FullName()).CheckRights(t.Context())
		if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("with %s on code and %s on issues, got %v, want %q", c.code, c.issues, err, c.want)
		}
	}
}
