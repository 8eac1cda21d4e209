package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
	"wavestack/internal/git"
)

// payload holds the few fields that can be relied on. The labels in a label event, for one, cannot.
type payload struct {
	Action     string `json:"action"`
	Repository struct {
		FullName string `json:"full_name"`
	} `json:"repository"`
	Sender      *sdk.User                       `json:"sender"`
	Issue       issueCopy                       `json:"issue"`
	PullRequest numbered                        `json:"pull_request"`
	Comment     *sdk.Comment                    `json:"comment"`
	Changes     struct{ Title, Body *struct{} } `json:"changes"`
	Ref         string                          `json:"ref"`
	SHA         git.ID                          `json:"sha"`
}

type numbered struct {
	Number forge.Number `json:"number"`
}

// issueCopy is the issue as it read when the event happened.
type issueCopy struct {
	numbered
	Title, Body string
	User        *sdk.User
	Updated     time.Time `json:"updated_at"`
}

// ReadWebhook checks a delivery's signature and says what it is about.
func (f *Forge) ReadWebhook(header http.Header, body []byte) (forge.Hint, error) {
	if valid, err := sdk.VerifyWebhookSignature(f.webhookSecret, header.Get("X-Gitea-Signature"), body); err != nil || !valid {
		return forge.Hint{}, forge.ErrSignature
	}
	var p payload
	if err := json.Unmarshal(body, &p); err != nil {
		return forge.Hint{}, fmt.Errorf("the body is not JSON (%w): set the webhook's content type to application/json", err)
	}
	// X-Gitea-Event gives one name to unlike events; only the type tells them apart.
	event := header.Get("X-Gitea-Event-Type")
	hint := forge.Hint{Delivery: header.Get("X-Gitea-Delivery"), Event: event, Repo: p.Repository.FullName}
	self := f.self.Load()
	switch {
	case self != nil && self.Login.Is(userOf(p.Sender).Login) && p.Action != "closed": // an echo; but a closing may unblock another issue
	case p.Action == "opened": // labels given at creation bring an event of their own
	case event == "push", event == "delete":
		hint.Branch = strings.TrimPrefix(p.Ref, "refs/heads/")
	case event == "status":
		hint.Commit = p.SHA
	case strings.HasPrefix(event, "issue"), strings.HasPrefix(event, "pull_request"):
		hint.Number = max(p.Issue.Number, p.PullRequest.Number)
		if p.Comment != nil && p.Action == "created" {
			hint.NewComment = new(commentOf(p.Comment))
		}
		hint.Act = p.act(event)
	}
	return hint, nil
}

// act takes from an event what Gitea's API cannot tell later: how the issue read, and who edited what.
func (p payload) act(event string) *forge.Act {
	issue := forge.Issue{Author: userOf(p.Issue.User), Title: p.Issue.Title, Body: p.Issue.Body}
	act := &forge.Act{Kind: forge.Edited, By: userOf(p.Sender), At: p.Issue.Updated}
	switch edited := p.Action == "edited"; {
	case event == "issue_label" && p.Action == "label_updated":
		act.Kind, act.Text = forge.Labelled, issue.Fingerprint()
	case event == "issue_comment" && p.Action == "created" && p.Comment != nil:
		act.Kind, act.Comment, act.Text = forge.Commented, forge.CommentID(p.Comment.ID), issue.Fingerprint()
	case edited && p.Comment != nil:
		act.At, act.Text = p.Comment.Updated, forge.FingerprintOf(userOf(p.Comment.Poster), p.Comment.Body)
	case edited && event == "issues" && p.Changes.Body != nil:
		act.Text = forge.FingerprintOf(issue.Author, issue.Body)
	case edited && event == "issues" && p.Changes.Title != nil:
		act.Text = forge.FingerprintOf(issue.Author, issue.Title)
	default:
		return nil
	}
	return act
}
