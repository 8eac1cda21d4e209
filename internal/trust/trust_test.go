package trust_test

import (
	"context"
	"errors"
	"testing"

	"wavestack/forge"
	"wavestack/internal/trust"
)

// answer is a forge that says the same of everyone.
type answer struct {
	access forge.Access
	err    error
}

func (a *answer) Access(context.Context, forge.Login) (forge.Access, error) { return a.access, a.err }

func TestStanding(t *testing.T) {
	listed := []forge.Login{"Lisa", "release-bot", "builder", "actions"}
	for _, test := range []struct {
		name   string
		user   forge.User
		access forge.Access
		want   trust.Standing
	}{
		{"a writer is trusted", forge.User{Login: "ada"}, forge.CanWrite, trust.Trusted},
		{"a reader is a stranger", forge.User{Login: "ada"}, forge.CannotWrite, trust.Stranger},
		{"one whose access cannot be seen is unproven", forge.User{Login: "ada"}, forge.AccessUnknown, trust.Unproven},
		{"a listed user is trusted in any letter case", forge.User{Login: "LISA"}, forge.CannotWrite, trust.Trusted},
		{"the bot does not trust itself, even if listed", forge.User{Login: "Builder"}, forge.CanWrite, trust.Bot},
		{"nor what the forge calls a bot", forge.User{Login: "actions", Bot: true}, forge.CanWrite, trust.Bot},
		{"a writer with a bot's name is a bot", forge.User{Login: "Deploy-Bot"}, forge.CanWrite, trust.Bot},
		{"so is an app", forge.User{Login: "helper[bot]"}, forge.CanWrite, trust.Bot},
		{"so is a well-known one", forge.User{Login: "renovate"}, forge.CanWrite, trust.Bot},
		{"listing overrules the name", forge.User{Login: "release-bot"}, forge.CannotWrite, trust.Trusted},
		{"a name that merely ends in bot is a person's", forge.User{Login: "talbot"}, forge.CanWrite, trust.Trusted},
	} {
		t.Run(test.name, func(t *testing.T) {
			judge := trust.NewJudge(&answer{access: test.access}, forge.User{Login: "builder"}, listed)
			if got, err := judge.Standing(t.Context(), test.user); err != nil || got != test.want {
				t.Errorf("Standing = %v, %v; want %v", got, err, test.want)
			}
			if got, err := judge.Trusts(t.Context(), test.user); err != nil || got != (test.want == trust.Trusted) {
				t.Errorf("Trusts = %t, %v", got, err)
			}
		})
	}
}

func TestAnAnswerIsRememberedButAFaultIsNot(t *testing.T) {
	repo := &answer{forge.CanWrite, forge.ErrUnavailable}
	judge, ada := trust.NewJudge(repo, forge.User{Login: "builder"}, nil), forge.User{Login: "ada"}
	if trusted, err := judge.Trusts(t.Context(), ada); trusted || !errors.Is(err, forge.ErrUnavailable) {
		t.Errorf("during the fault: %t, %v", trusted, err)
	}
	for _, repo.err = range []error{nil, forge.ErrUnavailable} {
		if trusted, err := judge.Trusts(t.Context(), ada); !trusted || err != nil {
			t.Errorf("with the forge giving %v: %t, %v", repo.err, trusted, err)
		}
	}
}

func TestAPersonWhoSharesTheBotsAccountIsJudgedLikeAnyOther(t *testing.T) {
	ada := forge.User{Login: "ada", Shared: true}
	standing, err := trust.NewJudge(&answer{access: forge.CanWrite}, ada, nil).Standing(t.Context(), forge.User{Login: "Ada"})
	if err != nil || standing != trust.Trusted {
		t.Errorf("got %v, %v, want Trusted", standing, err)
	}
}
