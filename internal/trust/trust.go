// Package trust decides who may steer the bot, and so whose text agents may read.
//
// A user is trusted if the settings list them, or if the forge shows that they
// can write code. Where the forge cannot tell, the answer is no.
//
// Trust in a user is not yet trust in a text. Evidence says whether someone else has
// edited theirs, and whether a stranger's issue still reads as it did at a trigger.
package trust

import (
	"context"
	"regexp"
	"slices"

	"wavestack/forge"
)

// Standing is where a user stands with the bot.
type Standing int

// The standings. Only Trusted may steer.
const (
	Stranger Standing = iota
	// Unproven users may have write access that the bot's account cannot see.
	Unproven
	Bot
	Trusted
)

// AccessReader is the part of a forge that a Judge needs.
type AccessReader interface {
	Access(ctx context.Context, user forge.Login) (forge.Access, error)
}

// Judge remembers its answers, so it should last for one look at an issue and no longer.
type Judge struct {
	repo   AccessReader
	self   forge.User
	listed []forge.Login
	known  map[forge.Login]Standing
}

// NewJudge returns a judge for one repository. self is the bot's own account.
func NewJudge(repo AccessReader, self forge.User, listed []forge.Login) *Judge {
	return &Judge{repo, self, listed, map[forge.Login]Standing{}}
}

// Gitea has no flag for a bot's ordinary account, so its name has to do.
var botName = regexp.MustCompile(`(?i)(^bot$|[-_.]bot$|\[bot\]$|^(renovate|dependabot)$)`)

// Standing says where the user stands.
func (j *Judge) Standing(ctx context.Context, user forge.User) (Standing, error) {
	switch {
	case user.Bot, user.Login.Is(j.self.Login) && !j.self.Shared:
		return Bot, nil
	case slices.ContainsFunc(j.listed, user.Login.Is):
		return Trusted, nil
	case botName.MatchString(string(user.Login)):
		return Bot, nil
	}
	if standing, asked := j.known[user.Login]; asked {
		return standing, nil
	}
	access, err := j.repo.Access(ctx, user.Login)
	if err != nil {
		return Stranger, err
	}
	j.known[user.Login] = map[forge.Access]Standing{
		forge.CannotWrite: Stranger, forge.AccessUnknown: Unproven, forge.CanWrite: Trusted,
	}[access]
	return j.known[user.Login], nil
}

// Trusts reports whether the user may steer.
func (j *Judge) Trusts(ctx context.Context, user forge.User) (bool, error) {
	standing, err := j.Standing(ctx, user)
	return standing == Trusted, err
}
