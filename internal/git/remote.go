package git

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Remote is a repository on a forge, with the credentials for it.
type Remote struct {
	URL, User, Token string
}

// env passes the token in a header, so that it is in no command line and no stored URL.
// It also ends a transfer that stalls for two minutes.
func (r Remote) env() []string {
	login := base64.StdEncoding.EncodeToString([]byte(r.User + ":" + r.Token))
	return []string{
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=http." + r.URL + ".extraHeader",
		"GIT_CONFIG_VALUE_0=Authorization: Basic " + login,
		"GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=120",
	}
}

// Update moves a ref from Old to New. An empty Old means that the ref must not
// exist, and an empty New deletes it.
type Update struct {
	Ref      string
	Old, New ID
}

// ErrStale means that a ref was not where its Update expected.
var ErrStale = errors.New("a branch moved on the forge")

// ErrUnreachable means that the forge did not serve git at all, for a reason that should pass.
var ErrUnreachable = errors.New("git cannot reach the forge")

// unreachable is how git words that, for the first request of a fetch or a push. A later one may fail because of what it carries.
var unreachable = regexp.MustCompile(`(?m)^fatal: unable to access '.*': (The requested URL returned error: (429|5\d\d)|` +
	`Could not resolve|Failed to connect|Empty reply|Recv failure|Operation too slow|.*timed out)`)

// Is sorts the error by what git printed.
func (e *Error) Is(kind error) bool {
	return kind == ErrUnreachable && unreachable.MatchString(e.Stderr)
}

// staleLease is how git says so: itself, or through the forge if the ref moved during the push.
var staleLease = regexp.MustCompile(`\(stale info\)|cannot lock ref '.*': (is at \w+ but expected|reference already exists)`)

// Push makes all the updates or none.
func (r *Repo) Push(ctx context.Context, remote Remote, updates []Update) error {
	if len(updates) == 0 { // git would choose what to push
		return nil
	}
	args := []string{"push", "--atomic", "--porcelain"}
	var refspecs []string
	for _, u := range updates {
		args = append(args, fmt.Sprintf("--force-with-lease=%s:%s", u.Ref, u.Old))
		refspecs = append(refspecs, fmt.Sprintf("%s:%s", u.New, u.Ref))
	}
	out, err := r.run(ctx, command{env: remote.env(), args: append(append(args, "--", remote.URL), refspecs...)})
	failure, failed := errors.AsType[*Error](err)
	if !failed {
		return err
	}
	if staleLease.Match(out) || staleLease.MatchString(failure.Stderr) {
		return ErrStale
	}
	for line := range strings.Lines(string(out)) {
		// The reason for each refused ref is on standard output.
		if refusal, ok := strings.CutPrefix(line, "!\t"); ok {
			_, refusal, _ = strings.Cut(refusal, ":")
			failure.Stderr += "\n" + strings.Join(strings.Fields(refusal), " ")
		}
	}
	return failure
}
