package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/bot"
	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/trust"
)

// repository is one that the settings name.
type repository struct {
	*doctor
	forge.Repo
	name, forgeName string
	host            forge.Forge
	entry           config.Forge
}

func (r *repository) check(name string) check { return r.doctor.check(name, r.forgeName+"/"+r.name) }

func (d *doctor) checkForge(ctx context.Context, forgeName string, hasGit bool) {
	entry := d.settings.Forges[forgeName]
	host, err := d.Connect(entry)
	if err != nil {
		d.check("login", forgeName).fail(err, "Correct the login under forges."+forgeName+".")
		return
	}
	for _, name := range entry.Repositories {
		r := &repository{d, host.Repo(name), name, forgeName, host, entry}
		if !r.checkRights(ctx) {
			continue
		}
		r.checkTrust(ctx)
		if !hasGit {
			continue
		}
		if fetched := r.fetch(ctx); fetched != nil {
			r.checkWebhook(ctx, fetched)
			r.checkGate(ctx, fetched)
		}
	}
}

func (r *repository) checkRights(ctx context.Context) bool {
	err := bot.Prepare(ctx, r.settings, r.name, r.Repo)
	if err == nil {
		err = r.CheckRights(ctx)
	}
	switch c := r.check("rights"); {
	case errors.Is(err, forge.ErrUnavailable):
		c.fail(err, "Check that "+r.entry.URL+" is the forge's address, and can be reached from here.")
	case errors.Is(err, forge.ErrNoForge):
		c.fail(err, "Correct forges."+r.forgeName+".url.")
	case errors.Is(err, forge.ErrLogin), errors.Is(err, forge.ErrScope):
		c.fail(err, "To mend the login, "+r.entry.LoginAdvice()+".")
	case err != nil:
		c.fail(err, fmt.Sprintf("Give the login under forges.%s the rights that docs/%s.md lists.", r.forgeName, r.entry.Type))
	default:
		c.pass("the bot can push, and write issues and pull requests")
		r.check("labels").pass("are all there")
	}
	return err == nil
}

func (r *repository) checkTrust(ctx context.Context) {
	const fix = "List them in trusted_users, if they should be able to."
	c := r.check("trust")
	self, standings, err := r.standings(ctx)
	trusted, unproven := strings.Join(standings[trust.Trusted], ", "), strings.Join(standings[trust.Unproven], ", ")
	owner, _, _ := strings.Cut(r.name, "/")
	switch {
	case err != nil:
		c.fail(err, "Let the bot's login read the repository's members.")
	case trusted == "" && unproven == "":
		c.fail(fmt.Errorf("nobody can steer: the bot signs in as %s, and takes no commands from bots", self.Login),
			"Give the bot an account of its own, and give people write access or list them in trusted_users.")
	case trusted == "":
		c.fail(fmt.Errorf("nobody can steer: the bot cannot see whether %s can write", unproven), fix)
	case self.Login.Is(forge.Login(owner)) && !self.Shared:
		c.warn(fmt.Sprintf("%s can steer, but not the repository's owner: the bot signs in as %s, and ignores that account's labels and commands", trusted, self.Login),
			"Give the bot an account of its own, and put that one's token in "+r.entry.Token.Source()+".")
	case unproven != "":
		c.warn(fmt.Sprintf("%s can steer, but not %s: the bot cannot see whether they can write", trusted, unproven), fix)
	default:
		c.pass(fmt.Sprintf("%s can steer the bot, which signs in as %s", trusted, self.Login))
	}
}

// standings sorts the repository's members and the listed users as the bot would.
func (r *repository) standings(ctx context.Context) (self forge.User, names map[trust.Standing][]string, err error) {
	if self, err = r.Self(ctx); err != nil {
		return self, nil, err
	}
	users, err := r.Members(ctx)
	if err != nil {
		return self, nil, err
	}
	members := len(users)
	var listed []forge.Login
	for _, name := range slices.Concat(r.settings.TrustedUsers, r.entry.TrustedUsers) {
		login := forge.Login(name)
		if listed = append(listed, login); !slices.ContainsFunc(users, func(u forge.User) bool { return u.Login.Is(login) }) {
			users = append(users, forge.User{Login: login})
		}
	}
	judge, names := trust.NewJudge(r.Repo, self, listed), map[trust.Standing][]string{}
	for i, user := range users {
		standing, err := judge.Standing(ctx, user)
		if err != nil {
			return self, nil, err
		}
		name := string(user.Login)
		if i >= members { // only the settings know of them
			name += " (if there is such an account)"
		}
		names[standing] = append(names[standing], name)
	}
	return self, names, nil
}
