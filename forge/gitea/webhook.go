package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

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
	Sender      *sdk.User    `json:"sender"`
	Issue       numbered     `json:"issue"`
	PullRequest numbered     `json:"pull_request"`
	Comment     *sdk.Comment `json:"comment"`
	Ref         string       `json:"ref"`
	SHA         git.ID       `json:"sha"`
}

type numbered struct {
	Number forge.Number `json:"number"`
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
	}
	return hint, nil
}
