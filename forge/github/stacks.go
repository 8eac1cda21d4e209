package github

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"

	"wavestack/forge"
)

const maxStack = 100

// stackNumber identifies a native stack in its repository.
type stackNumber int64

// nativeStack is a stack as the Stacks API gives it. Its zero value is no stack.
type nativeStack struct {
	Number stackNumber `json:"number"`
	Pulls  []struct {
		Number   forge.Number `json:"number"`
		MergedAt *time.Time   `json:"merged_at"`
	} `json:"pull_requests"`
}

// members leaves out what has merged, which GitHub may or may not go on listing.
// One that was closed unmerged still counts, because it blocks all above it.
func (s nativeStack) members() []forge.Number {
	var members []forge.Number
	for _, pull := range s.Pulls {
		if pull.MergedAt == nil {
			members = append(members, pull.Number)
		}
	}
	return members
}

// Stack gives Loose for whatever GitHub will not stack, because chained pull requests work without.
func (r *repo) Stack(ctx context.Context, chain forge.Chain) (forge.Stacking, error) {
	pulls, err := r.openPulls(ctx, chain.Pulls)
	if err != nil {
		return "", err
	}
	native, err := r.stack(ctx, chain, pulls)
	switch status := statusOf(err); {
	case native:
		return forge.Native, nil
	case err == nil, status == http.StatusForbidden, status == http.StatusNotFound, status == http.StatusUnprocessableEntity:
		return forge.Loose, nil
	}
	return "", err
}

func (r *repo) stack(ctx context.Context, chain forge.Chain, pulls []*pullRequest) (native bool, err error) {
	if !chain.Linear || len(pulls) == 0 || len(pulls) > maxStack {
		return false, r.release(ctx, pulls) // a stack with a merge commit could never be merged
	}
	want := convert(pulls, func(pull *pullRequest) forge.Number { return forge.Number(pull.GetNumber()) })
	current, err := r.stackOf(ctx, want[0])
	if err != nil || slices.Equal(current.members(), want) {
		return err == nil, err
	}
	kept := len(current.members())
	if !isPrefix(current.members(), want) {
		current, kept = nativeStack{}, 0
	}
	// Given a broken chain, gh stack link would change the bases without a word.
	if len(pulls) < 2 || !chained(chain.Trunk, pulls, kept) {
		return false, nil
	}
	if err := r.release(ctx, pulls[kept:]); err != nil {
		return false, err
	}
	// The extension can fail and exit 0, or do half its work, so only the stack itself counts.
	if r.linkWithGH(ctx, chain.Trunk, current.Number, want[kept:]) {
		if current, err = r.stackOf(ctx, want[0]); err != nil || slices.Equal(current.members(), want) {
			return err == nil, err
		}
	}
	// The API's yes is not read back, because the list may not show the stack yet.
	if err := r.linkWithAPI(ctx, current, want); statusOf(err) != http.StatusUnprocessableEntity {
		return err == nil, err
	}
	// For the same reason, its no may mean that they are stacked already.
	current, err = r.stackOf(ctx, want[0])
	return slices.Equal(current.members(), want), err
}

func isPrefix(part, whole []forge.Number) bool {
	return len(part) <= len(whole) && slices.Equal(part, whole[:len(part)])
}

// openPulls drops those that have been merged or closed since the caller looked.
func (r *repo) openPulls(ctx context.Context, numbers []forge.Number) ([]*pullRequest, error) {
	var pulls []*pullRequest
	for _, n := range numbers {
		pull, err := r.pull(ctx, n)
		if err != nil {
			return nil, err
		}
		if pull.GetState() == "open" {
			pulls = append(pulls, pull)
		}
	}
	return pulls, nil
}

// chained reports whether each pull request from an index on is based on the one below.
func chained(trunk string, pulls []*pullRequest, from int) bool {
	below := trunk
	for i, pull := range pulls {
		if i >= from && pull.Base.GetRef() != below {
			return false
		}
		below = pull.Head.GetRef()
	}
	return true
}

// release takes apart each stack that one of the pull requests is in.
func (r *repo) release(ctx context.Context, pulls []*pullRequest) error {
	done := map[stackNumber]bool{}
	for _, pull := range pulls {
		if pull.Stack != nil && !done[pull.Stack.Number] {
			if err := r.unstack(ctx, pull.Stack.Number); err != nil {
				return err
			}
			done[pull.Stack.Number] = true
		}
	}
	return nil
}

// stackOf gives a 404 where stacks are off. A pull request is in one stack at most, so there is one page.
func (r *repo) stackOf(ctx context.Context, n forge.Number) (nativeStack, error) {
	var stacks []nativeStack
	err := r.callStacks(ctx, http.MethodGet, fmt.Sprintf("?pull_request=%d", n), nil, &stacks)
	if err != nil || len(stacks) == 0 {
		return nativeStack{}, explain("read the stack of "+n.String(), err)
	}
	return stacks[0], nil
}

// linkWithAPI makes the stack, or adds what it lacks.
func (r *repo) linkWithAPI(ctx context.Context, current nativeStack, want []forge.Number) error {
	path := ""
	if members := current.members(); len(members) > 0 && isPrefix(members, want) {
		path, want = fmt.Sprintf("/%d/add", current.Number), want[len(members):]
	}
	return explain("stack the pull requests", r.callStacks(ctx, http.MethodPost, path, want, nil))
}

func (r *repo) unstack(ctx context.Context, n stackNumber) error {
	err := r.callStacks(ctx, http.MethodPost, fmt.Sprintf("/%d/unstack", n), nil, nil)
	if statusOf(err) == http.StatusNotFound { // someone was quicker
		return nil
	}
	return explain("take the stack apart", err)
}

// callStacks calls the Stacks API with the client that gh-stack itself uses.
func (r *repo) callStacks(ctx context.Context, method, path string, pulls []forge.Number, reply any) error {
	// The address below is absolute and the login adds the token. But for each
	// of these options that is left empty, go-gh reads the user's own settings.
	const unused = "unused.invalid"
	client, err := api.NewRESTClient(api.ClientOptions{
		Host: unused, APIHost: unused, AuthToken: unused, Transport: r.login, CheckRedirect: stayPut, LogIgnoreEnv: true,
		Headers: map[string]string{"Accept": "application/vnd.github+json", "User-Agent": userAgent, "Time-Zone": "UTC"},
	})
	if err != nil {
		return err
	}
	var body io.Reader
	if pulls != nil {
		encoded, err := json.Marshal(map[string][]forge.Number{"pull_requests": pulls})
		if err != nil {
			return err
		}
		body = bytes.NewReader(encoded)
	}
	err = client.DoWithContext(ctx, method, r.site.rest.String()+r.path("/stacks%s", path), body, reply)
	if statusOf(err) == http.StatusConflict { // the caller's next try looks first at what has become of it
		return fmt.Errorf("%w: another request is changing the stack", forge.ErrUnavailable)
	}
	return err
}
