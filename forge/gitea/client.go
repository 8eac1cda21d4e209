// Package gitea is the forge adapter for Gitea.
package gitea

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
)

// Forge is one Gitea server.
type Forge struct {
	url, token, webhookSecret string
	http                      *http.Client
	self                      atomic.Pointer[forge.User]
	// Gitea makes two labels of one name if it is asked twice.
	creatingLabels sync.Mutex
}

// New returns the server at url. It makes no request.
func New(url, token, webhookSecret string) *Forge {
	url = strings.TrimRight(url, "/")
	return &Forge{url: url, token: token, webhookSecret: webhookSecret, http: &http.Client{Timeout: time.Minute, CheckRedirect: keepMethod}}
}

// Through has all requests go through the transport. It must come before the first.
func (f *Forge) Through(transport http.RoundTripper) *Forge {
	f.http.Transport = transport
	return f
}

// keepMethod refuses the redirect that a renamed repository gives a write. It would be followed with a GET, and seem to succeed.
func keepMethod(next *http.Request, earlier []*http.Request) error {
	if next.Method != earlier[0].Method || len(earlier) >= 10 {
		return errors.New("the address has moved: correct the forge's url, or list the repository under renamed")
	}
	return nil
}

// Repo returns the repository owner/name.
func (f *Forge) Repo(name string) forge.Repo {
	owner, name, _ := strings.Cut(name, "/")
	return &repo{f, owner, name}
}

type repo struct {
	*Forge
	owner, name string
}

// api returns a client for one call, because the SDK keeps its context in the client.
func (f *Forge) api(ctx context.Context) *sdk.Client {
	// These options cannot fail. The empty version keeps NewClient from calling the server.
	client, _ := sdk.NewClient(f.url,
		sdk.SetGiteaVersion(""), sdk.SetContext(ctx), sdk.SetHTTPClient(f.http), sdk.SetToken(f.token), sdk.SetUserAgent("wavestack"))
	return client
}

// statusError is a request that Gitea refused, or that never reached it.
type statusError struct {
	activity string
	status   int
	cause    error
}

func (e *statusError) Error() string {
	if e.status == 0 {
		return fmt.Sprintf("%s: %v", e.activity, e.cause)
	}
	said := strings.TrimSpace(sdkWrapping.ReplaceAllString(e.cause.Error(), "$1"))
	if said == "" || strings.HasPrefix(said, "<") { // a proxy's page
		said = http.StatusText(e.status)
	}
	return fmt.Sprintf("%s: Gitea answered %d: %.300s", e.activity, e.status, said)
}

// sdkWrapping is what the SDK puts around a body that is not JSON.
var sdkWrapping = regexp.MustCompile(`(?s)^unknown API error: .*? method and '(.*)' body$`)

func (e *statusError) Unwrap() error { return e.cause }

// Is sorts the error into the forge package's kinds. A 500 is not a passing
// fault, because Gitea also gives it for requests that it will never accept.
func (e *statusError) Is(kind error) bool {
	switch e.status {
	case http.StatusNotFound:
		return kind == forge.ErrNotFound
	case http.StatusUnauthorized:
		return kind == forge.ErrLogin
	case http.StatusForbidden: // only its words tell a missing scope from a missing right
		return kind == forge.ErrScope && strings.Contains(e.cause.Error(), "required scope")
	case 0, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return kind == forge.ErrUnavailable
	}
	return false
}

func explain(activity string, resp *sdk.Response, err error) error {
	if err == nil {
		return nil
	}
	return &statusError{activity, statusOf(resp), err}
}

// explainLogin is for the first call, where a wrong address or token shows.
func (f *Forge) explainLogin(resp *sdk.Response, err error) error {
	if unsent, ok := errors.AsType[*url.Error](err); ok {
		return explain("cannot connect to "+f.url, resp, unsent.Err)
	}
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	// A port with TLS answers plain HTTP with 400.
	if status := statusOf(resp); notJSON || status == http.StatusNotFound || status == http.StatusBadRequest {
		return fmt.Errorf("%w: %s/api/v1 is not Gitea's API (status %d)", forge.ErrNoForge, f.url, status)
	}
	return explain("look up the token's account", resp, err)
}

func statusOf(resp *sdk.Response) int {
	if resp == nil {
		return 0
	}
	return resp.StatusCode
}

// hidden reports whether the bot's account may not see what it asked for.
func hidden(resp *sdk.Response) bool {
	return statusOf(resp) == http.StatusForbidden || statusOf(resp) == http.StatusNotFound
}

const pageSize = 50

// everyPage gathers a list whose replies link to the next page.
func everyPage[T any](activity string, list func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	var all []T
	for page := 1; page != 0; {
		items, resp, err := list(sdk.ListOptions{Page: page, PageSize: pageSize})
		if err != nil {
			return nil, explain(activity, resp, err)
		}
		all, page = append(all, items...), resp.NextPage
	}
	return all, nil
}

// untilEmpty gathers a list whose replies have no link. A short page proves
// nothing, because the server may cap pages below pageSize.
func untilEmpty[T any](activity string, list func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	const maxPages = 200
	var all []T
	for page := 1; page <= maxPages; page++ {
		items, resp, err := list(sdk.ListOptions{Page: page, PageSize: pageSize})
		if err != nil || len(items) == 0 {
			return all, explain(activity, resp, err)
		}
		all = append(all, items...)
	}
	return nil, fmt.Errorf("%s: the list is longer than %d pages", activity, maxPages)
}

// request makes a call that the SDK gets wrong, below the repository's address.
func (r *repo) request[Reply any](ctx context.Context, method, path string, body []byte) (Reply, *sdk.Response, error) {
	var reply Reply
	url := fmt.Sprintf("%s/api/v1/repos/%s/%s%s", r.url, r.owner, r.name, path)
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return reply, nil, err
	}
	req.Header.Set("Authorization", "token "+r.token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := r.http.Do(req)
	if err != nil {
		return reply, nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		message, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<10))
		return reply, &sdk.Response{Response: resp}, fmt.Errorf("%s", bytes.TrimSpace(message))
	}
	err = json.NewDecoder(resp.Body).Decode(&reply)
	return reply, &sdk.Response{Response: resp}, err
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
