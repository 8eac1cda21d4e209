package gitea

import (
	"context"
	"errors"
	"net/http"
	"path"
	"strings"

	sdk "code.gitea.io/sdk/gitea"
)

// ErrNotAdmin is a token that may not see or change a repository's webhooks.
var ErrNotAdmin = errors.New("only an administrator of the repository can add a webhook")

// PrivateAddressAdvice is for whoever waits for a webhook. Gitea tells only its own log.
const PrivateAddressAdvice = "Gitea drops deliveries to loopback and private addresses, unless its app.ini has " +
	"`ALLOWED_HOST_LIST = external,private,loopback` under [webhook]."

// EnsureWebhook sends a repository's events to a URL, signed with the forge's secret.
// If a webhook leads to the same /hooks/NAME already, on any host, it changes nothing and returns that one's URL.
func (f *Forge) EnsureWebhook(ctx context.Context, repository, url string) (earlier string, err error) {
	owner, name, _ := strings.Cut(repository, "/")
	hooks, err := untilEmpty("list the webhooks", func(page sdk.ListOptions) ([]*sdk.Hook, *sdk.Response, error) {
		return f.api(ctx).ListRepoHooks(owner, name, sdk.ListHooksOptions{ListOptions: page})
	})
	if refusal, ok := errors.AsType[*statusError](err); ok && refusal.status == http.StatusForbidden {
		return "", ErrNotAdmin
	} else if err != nil {
		return "", err
	}
	for _, hook := range hooks {
		if strings.HasSuffix(strings.TrimRight(hook.Config["url"], "/"), "/hooks/"+path.Base(url)) {
			return hook.Config["url"], nil
		}
	}
	_, resp, err := f.api(ctx).CreateRepoHook(owner, name, sdk.CreateHookOption{
		Type:   sdk.HookTypeGitea,
		Active: true,
		Config: map[string]string{"url": url, "secret": f.webhookSecret, "content_type": "json"},
		// The first two bring their comments, labels and reviews with them.
		Events: []string{"issues", "pull_request", "push", "delete", "status"},
	})
	return "", explain("add a webhook", resp, err)
}
