package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/internal/git"
)

// actions lists the events and actions that can matter to a run. "opened" is
// not among them, because labels given at creation bring an event of their own.
var actions = map[string][]string{
	"issues":                      {"edited", "closed", "reopened", "labeled", "unlabeled", "deleted", "transferred"},
	"issue_comment":               {"created", "edited", "deleted"},
	"issue_dependencies":          {"blocked_by_added", "blocked_by_removed"},
	"pull_request":                {"edited", "closed", "reopened", "labeled", "unlabeled", "synchronize", "stacked"},
	"pull_request_review":         {"submitted", "edited", "dismissed"},
	"pull_request_review_comment": {"created", "edited", "deleted"},
	"pull_request_review_thread":  {"resolved", "unresolved"},
	"check_run":                   {"created", "completed"},
	"status":                      {""},
	"push":                        {""},
	"delete":                      {""},
}

// payload holds the few fields that are needed. go-github's parser refuses events that are newer than it is.
type payload struct {
	Action     string `json:"action"`
	Repository struct {
		FullName string `json:"full_name"`
	} `json:"repository"`
	Sender       *sdk.User         `json:"sender"`
	Issue        numbered          `json:"issue"`
	BlockedIssue numbered          `json:"blocked_issue"`
	PullRequest  numbered          `json:"pull_request"`
	Comment      *sdk.IssueComment `json:"comment"`
	Label        *sdk.Label        `json:"label"`
	Ref          string            `json:"ref"`
	RefType      string            `json:"ref_type"`
	SHA          git.ID            `json:"sha"`
	CheckRun     struct {
		HeadSHA git.ID `json:"head_sha"`
		App     struct {
			ID int64 `json:"id"`
		} `json:"app"`
	} `json:"check_run"`
}

type numbered struct {
	Number  forge.Number `json:"number"`
	Updated time.Time    `json:"updated_at"`
}

// ReadWebhook checks a delivery's signature and says what it is about.
func (f *Forge) ReadWebhook(header http.Header, body []byte) (forge.Hint, error) {
	// Left to itself, go-github would take SHA-1, and a signature made with an empty secret.
	signature, secret := header.Get(sdk.SHA256SignatureHeader), []byte(f.options.WebhookSecret)
	if len(secret) == 0 || !strings.HasPrefix(signature, "sha256=") || sdk.ValidateSignature(signature, body, secret) != nil {
		return forge.Hint{}, forge.ErrSignature
	}
	var p payload
	err := json.Unmarshal(body, &p)
	if _, notJSON := errors.AsType[*json.SyntaxError](err); notJSON {
		return forge.Hint{}, fmt.Errorf("the body is not JSON (%w): set the webhook's content type to application/json", err)
	}
	event := header.Get(sdk.EventTypeHeader)
	hint := forge.Hint{Delivery: header.Get(sdk.DeliveryIDHeader), Event: event, Repo: p.Repository.FullName}
	switch {
	case !slices.Contains(actions[event], p.Action): // whatever shape its fields have
	case err != nil:
		return forge.Hint{}, fmt.Errorf("read the %s event: %w", event, err)
	case f.isEcho(event, p):
	case event == "check_run":
		hint.Commit = p.CheckRun.HeadSHA
	case event == "status":
		hint.Commit = p.SHA
	case event == "push" && strings.HasPrefix(p.Ref, "refs/heads/"), event == "delete" && p.RefType == "branch":
		hint.Branch = strings.TrimPrefix(p.Ref, "refs/heads/")
	default:
		hint.Number = max(p.Issue.Number, p.BlockedIssue.Number, p.PullRequest.Number)
		if event == "issue_comment" && p.Action == "created" && p.Comment != nil {
			hint.NewComment = new(commentOf(p.Comment))
		}
		if event == "issues" && p.Action == "labeled" { // the list of events may lag behind
			hint.Act = &forge.Act{Kind: forge.Labelled, By: userOf(p.Sender), At: p.Issue.Updated, Label: p.Label.GetName()}
		}
	}
	return hint, nil
}

// isEcho reports whether an event tells an App what it did itself. A token's acts may be a person's.
func (f *Forge) isEcho(event string, p payload) bool {
	switch {
	case f.app == nil, p.Action == "closed": // a closing may unblock another issue
		return false
	case event == "check_run", event == "status": // CI's results can name as their sender whoever pushed
		return p.CheckRun.App.ID == f.options.AppID
	}
	self := f.self.Load()
	return self != nil && self.Login.Is(userOf(p.Sender).Login)
}
