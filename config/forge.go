package config

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// ForgeKind names a forge's product.
type ForgeKind string

// The kinds of forge.
const (
	Gitea  ForgeKind = "gitea"
	GitHub ForgeKind = "github"
)

// GiteaScopes are those that the bot's token needs.
const GiteaScopes = "read:user, read:organization, write:issue and write:repository"

// Forge is one server and the repositories that the bot serves on it.
type Forge struct {
	// Type is by default the forge's name.
	Type ForgeKind `yaml:"type"`
	// URL is the web address. For GitHub the default is https://github.com.
	URL string `yaml:"url"`
	// Token is that of the bot's account. GitHub takes App or UseGH in its place.
	Token Secret `yaml:"token"`
	App   *App   `yaml:"app"`
	// UseGH borrows the login of the user's gh.
	UseGH bool `yaml:"use_gh"`
	// WriteInterval spaces writes to GitHub. The default, 1s, is what github.com asks for; less risks a ban.
	WriteInterval time.Duration `yaml:"write_interval"`
	// WebhookSecret signs the forge's deliveries. Without it all are refused, and the bot only polls.
	WebhookSecret Secret `yaml:"webhook_secret"`
	// Repositories are those to serve, each as owner/name.
	Repositories []string `yaml:"repositories"`
	// Renamed gives the present name for each that a repository had when the bot first met it. Without it, its runs are left behind.
	Renamed map[string]string `yaml:"renamed"`
	// TrustedUsers may steer runs in this forge's repositories.
	TrustedUsers []string `yaml:"trusted_users"`
}

// FirstName returns the name under which a repository's runs are kept.
func (f Forge) FirstName(repository string) string {
	for first, present := range f.Renamed {
		if strings.EqualFold(present, repository) {
			return first
		}
	}
	return repository
}

// Polls reports whether the bot takes no webhooks from this forge.
func (f Forge) Polls() bool { return !f.WebhookSecret.named() }

// LoginAdvice says how to mend a login that the forge refuses.
func (f Forge) LoginAdvice() string {
	switch {
	case f.App != nil:
		return "check app.id, the key in " + f.App.PrivateKey.Source() + ", and this machine's clock"
	case f.UseGH:
		return "run `gh auth login`"
	}
	return "replace the token in " + f.Token.Source() + " with a new one of the bot's account"
}

// App is a GitHub App.
type App struct {
	ID         int64  `yaml:"id"`
	PrivateKey Secret `yaml:"private_key"`
}

func (s *Server) completeForges() error {
	if len(s.Forges) == 0 {
		return errors.New("forges is empty: name at least one forge")
	}
	return s.eachForge(s.completeForge)
}

func (s *Server) eachForge(complete func(name string, f *Forge) error) error {
	for _, name := range slices.Sorted(maps.Keys(s.Forges)) {
		if !validName.MatchString(name) {
			return fmt.Errorf("the forge name %q may hold only letters, digits and dashes", name)
		}
		forge := s.Forges[name]
		if err := complete(name, &forge); err != nil {
			return fmt.Errorf("forges.%s.%w", name, err)
		}
		s.Forges[name] = forge
	}
	return nil
}

func (s *Server) completeForge(name string, f *Forge) error {
	if err := nameForge(name, f); err != nil {
		return err
	}
	return cmp.Or(f.checkRenamed(), CheckURL("url", f.URL), s.completeLogin(f), s.completeWebhook(f))
}

// nameForge completes what needs no secret, which includes the names that runs are stored under.
func nameForge(name string, f *Forge) error {
	if f.Type = ForgeKind(strings.ToLower(cmp.Or(string(f.Type), name))); f.Type != Gitea && f.Type != GitHub {
		return fmt.Errorf("type must be %s or %s", Gitea, GitHub)
	}
	if f.Type == GitHub {
		f.URL, f.WriteInterval = cmp.Or(f.URL, "https://github.com"), cmp.Or(f.WriteInterval, time.Second)
	}
	f.URL, f.TrustedUsers = strings.TrimRight(f.URL, "/"), logins(f.TrustedUsers)
	if len(f.Repositories) == 0 {
		return errors.New("repositories is empty: list each as owner/name")
	}
	var err error
	if f.Repositories, err = RepositoryNames(f.URL, f.Repositories); err != nil {
		return fmt.Errorf("repositories: %w", err)
	}
	return nil
}

// RepositoryNames returns each repository once, as owner/name. It also takes their addresses on the forge.
func RepositoryNames(forgeURL string, written []string) (names []string, err error) {
	for _, repo := range written {
		name := strings.TrimPrefix(repo, strings.TrimRight(forgeURL, "/")+"/")
		if name = strings.TrimSuffix(strings.TrimRight(name, "/"), ".git"); !validRepository.MatchString(name) {
			return nil, fmt.Errorf("%q is not of the form owner/name", urlPassword.ReplaceAllString(repo, "://"))
		}
		if !slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) }) {
			names = append(names, name)
		}
	}
	return names, nil
}

func (s *Server) completeWebhook(f *Forge) error {
	if f.Polls() {
		f.WebhookSecret.value = rand.Text() // anyone could sign with an empty one
		return nil
	}
	return f.WebhookSecret.load("webhook_secret", s)
}

func (f Forge) checkRenamed() error {
	listed := func(name string) bool {
		return slices.ContainsFunc(f.Repositories, func(repo string) bool { return strings.EqualFold(repo, name) })
	}
	seen := map[string]bool{}
	for _, first := range slices.Sorted(maps.Keys(f.Renamed)) {
		present := strings.ToLower(f.Renamed[first])
		if !validRepository.MatchString(first) || listed(first) || !listed(present) || seen[present] {
			return fmt.Errorf("renamed: %q must be a repository's first name, and lead to the one that it has in repositories", first)
		}
		seen[present] = true
	}
	return nil
}

func (s *Server) completeLogin(f *Forge) error {
	token := f.Token != Secret{}
	switch {
	case f.Type == Gitea && (f.App != nil || f.UseGH || f.WriteInterval != 0):
		return errors.New("type is gitea, but app, use_gh and write_interval are for github")
	case (token && (f.App != nil || f.UseGH)) || (f.App != nil && f.UseGH):
		return errors.New("token, app and use_gh are three ways to sign in: keep one")
	case f.UseGH:
		return nil
	case f.App != nil && f.App.ID <= 0:
		return errors.New("app.id is required: it is the App ID on the App's settings page")
	case f.App != nil:
		return f.App.PrivateKey.load("app.private_key", s)
	case f.Type == GitHub && !token:
		return errors.New("app is required, or else token, or use_gh: true")
	}
	return f.Token.load("token", s)
}
