package forgetest

import (
	"slices"
	"testing"

	"wavestack/forge"
)

var rightsBehaviours = []behaviour{
	{"the bot finds that it has its rights, and who may write beside it", findsRights},
}

func findsRights(t *testing.T, s subject) {
	labels := s.Host.Labels()
	check(t, s.repo.CheckRights(t.Context()))
	equal(t, "the labels", s.Host.Labels(), labels)

	members, err := s.repo.Members(t.Context())
	check(t, err)
	for login, want := range map[forge.Login]bool{s.Maintainer: true, s.Stranger: false} {
		equal(t, string(login)+" is a member", slices.ContainsFunc(members, func(u forge.User) bool { return u.Login == login }), want)
	}
}
