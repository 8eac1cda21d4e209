package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cli/go-gh/v2/pkg/api"
	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

const userAgent = "wavestack"

// stayPut follows no redirect: the login would add its token wherever one led.
func stayPut(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func (f *Forge) client(login http.RoundTripper) *sdk.Client {
	client := sdk.NewClient(&http.Client{Transport: login, CheckRedirect: stayPut})
	client.BaseURL, client.UserAgent = f.site.rest, userAgent
	return client
}

// path returns an address below the repository's.
func (r *repo) path(format string, args ...any) string {
	return "repos/" + r.fullName() + fmt.Sprintf(format, args...)
}

// call makes a request that go-github lacks, or whose reply has fields that it lacks.
func (r *repo) call(ctx context.Context, method, path string, body, reply any) (*sdk.Response, error) {
	req, err := r.api.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	return r.api.Do(ctx, req, reply)
}

const (
	pageSize = 100
	maxPages = 1000
)

var nextLink = regexp.MustCompile(`<[^>?]*\?([^>]*)>;\s*rel="next"`)

// list gathers every page of a list that is a JSON array.
func (r *repo) list[T any](ctx context.Context, path string, filter url.Values) ([]T, error) {
	return r.listIn(ctx, path, filter, func(page []T) []T { return page })
}

// listIn gathers every page of a list. Of a link it takes only the query, which
// may hold a cursor, so that no reply can send the token to another address.
func (r *repo) listIn[Page, T any](ctx context.Context, path string, filter url.Values, itemsOf func(Page) []T) ([]T, error) {
	first := "per_page=" + strconv.Itoa(pageSize)
	if len(filter) > 0 {
		first += "&" + filter.Encode()
	}
	var all []T
	for n, query := 1, first; n <= maxPages; n++ {
		var page Page
		resp, err := r.call(ctx, http.MethodGet, path+"?"+query, nil, &page)
		if err != nil {
			return nil, err
		}
		items := itemsOf(page)
		all = append(all, items...)
		switch link := nextLink.FindStringSubmatch(resp.Header.Get("Link")); {
		case link != nil:
			query = link[1]
		case len(items) == pageSize: // a full page keeps its ETag when the list grows, so the links may be old
			query = first + "&page=" + strconv.Itoa(n+1)
		default:
			return all, nil
		}
	}
	return nil, fmt.Errorf("the list is longer than %d pages", maxPages)
}

// refusal is GitHub's no to a request.
type refusal struct {
	status  int
	message string
}

func (e *refusal) Error() string {
	return fmt.Sprintf("GitHub answered %d: %.300s", e.status, e.message)
}

// Is counts a deleted issue, which gives a 410, as missing.
func (e *refusal) Is(kind error) bool {
	switch e.status {
	case http.StatusNotFound, http.StatusGone:
		return kind == forge.ErrNotFound
	case http.StatusUnauthorized:
		return kind == forge.ErrLogin
	}
	return false
}

// refusalIn finds a refusal in either library's error, or returns nil.
func refusalIn(err error) *refusal {
	if e, ok := errors.AsType[*sdk.ErrorResponse](err); ok {
		parts := []string{e.Message}
		for _, detail := range e.Errors {
			if detail.Message == "" {
				detail.Message = detail.Field + " " + detail.Code
			}
			parts = append(parts, detail.Message)
		}
		if e.Response.StatusCode == http.StatusMovedPermanently {
			parts = append(parts, "if the repository was renamed, use its new name")
		}
		return &refusal{e.Response.StatusCode, strings.Join(parts, ": ")}
	}
	if e, ok := errors.AsType[*api.HTTPError](err); ok {
		return &refusal{e.StatusCode, strings.ReplaceAll(e.Message, "\n", ": ")}
	}
	e, _ := errors.AsType[*refusal](err)
	return e
}

// statusOf returns the status with which GitHub refused, or else 0.
func statusOf(err error) int {
	if e := refusalIn(err); e != nil {
		return e.status
	}
	return 0
}

// explain names the activity, and leaves out the request's address, which says the same at length.
func explain(activity string, err error) error {
	if err == nil {
		return nil
	}
	if e := refusalIn(err); e != nil {
		err = e
	} else if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", activity, err)
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}

// clip counts bytes, because GitHub's caps are in characters in some places and in bytes in others.
func clip(text string, limit int) string {
	const more = "…"
	if len(text) <= limit {
		return text
	}
	end := limit - len(more)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + more
}
