package github

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"net/http"
	"os"
	"strings"
	"testing"

	"wavestack/forge"
	"wavestack/internal/testtool"
)

func signature(method func() hash.Hash, secret, body string) string {
	mac := hmac.New(method, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func deliver(f *Forge, event, body string) (forge.Hint, error) {
	header := http.Header{}
	header.Set("X-GitHub-Event", event)
	header.Set("X-Hub-Signature-256", "sha256="+signature(sha256.New, f.options.WebhookSecret, body))
	return f.ReadWebhook(header, []byte(body))
}

func receiver(t *testing.T) *Forge {
	t.Helper()
	return scripted().forge(t, Options{Token: "secret", WebhookSecret: webhookSecret})
}

// subjectOf says what a hint is about: "number", "branch", "commit", or nothing.
func subjectOf(hint forge.Hint) (subject string) {
	for name, set := range map[string]bool{"number": hint.Number != 0, "branch": hint.Branch != "", "commit": hint.Commit != ""} {
		if set {
			subject += name
		}
	}
	return subject
}

func TestEveryPublishedExampleIsRead(t *testing.T) {
	file, err := os.ReadFile(testtool.File(t, "webhooks-examples.json"))
	check(t, err)
	var events []struct {
		Name     string
		Examples []json.RawMessage
	}
	check(t, json.Unmarshal(file, &events))
	f, seen := receiver(t), map[string]string{}
	for _, event := range events {
		for _, example := range event.Examples {
			var sent struct{ Action, Ref string }
			check(t, json.Unmarshal(example, &sent))
			name := strings.TrimSpace(event.Name + " " + sent.Action)
			hint, err := deliver(f, event.Name, string(example))
			if err != nil || (subjectOf(hint) != "" && hint.Repo == "") || (hint.NewComment != nil) != (name == "issue_comment created") {
				t.Errorf("%s gave %+v, %v", name, hint, err)
			}
			if strings.HasPrefix(sent.Ref, "refs/tags/") {
				name += " tag"
			}
			if subject, again := seen[name]; again && subject != subjectOf(hint) {
				t.Errorf("%s is about a %q and about a %q", name, subject, subjectOf(hint))
			}
			seen[name] = subjectOf(hint)
		}
	}
	for name, want := range map[string]string{
		"issues labeled": "number", "issues deleted": "number", "issue_comment created": "number", "pull_request closed": "number",
		"pull_request synchronize": "number", "pull_request_review submitted": "number", "pull_request_review_comment created": "number",
		"pull_request_review_thread resolved": "number", "check_run completed": "commit", "status": "commit", "push": "branch",
		"push tag": "", "issues opened": "", "issues pinned": "", "star created": "", "ping": "", "discussion_comment created": "",
	} {
		if got, sent := seen[name]; !sent || got != want {
			t.Errorf("%s is about a %q (sent: %t), want %q", name, got, sent, want)
		}
	}
}

func TestWhatIsUnknownGivesNoHintAndNoError(t *testing.T) {
	for event, body := range map[string]string{
		"issues":    `{"action": "invented", "issue": {"number": 1}}`,
		"invention": `{"action": 1, "issue": "one", "comment": {"created_at": "today"}}`,
	} {
		hint, err := deliver(receiver(t), event, body)
		check(t, err)
		equal(t, "the hint", hint, forge.Hint{Event: event})
	}
}

func TestAFormIsRefusedWithAdvice(t *testing.T) {
	_, err := deliver(receiver(t), "issues", "payload=%7B%7D")
	says(t, err, "application/json")
}

func TestOnlyASHA256SignatureWithASecretCounts(t *testing.T) {
	for _, name := range []string{"X-Hub-Signature", "X-Hub-Signature-256"} {
		_, err := receiver(t).ReadWebhook(http.Header{name: {"sha1=" + signature(sha1.New, webhookSecret, "{}")}}, []byte("{}"))
		isKind(t, err, forge.ErrSignature)
	}
	_, err := deliver(scripted().forge(t, Options{Token: "secret"}), "ping", "{}")
	isKind(t, err, forge.ErrSignature)
}

func TestOnlyAnAppIgnoresItsEchoes(t *testing.T) {
	app, token := scripted().forge(t, Options{AppID: 5, PrivateKey: appKey(), WebhookSecret: webhookSecret}), receiver(t)
	for _, c := range []struct {
		event, fields string
		echo          bool
	}{
		{"issue_comment", `"action": "created", "issue": {"number": 1}, "comment": {}`, true},
		{"issues", `"action": "closed", "issue": {"number": 1}`, false},
		{"pull_request", `"action": "stacked", "pull_request": {"number": 1}`, true},
		{"push", `"ref": "refs/heads/shop-1-L1"`, true},
		{"check_run", `"action": "completed", "check_run": {"head_sha": "1a", "app": {"id": 5}}`, true},
		{"check_run", `"action": "completed", "check_run": {"head_sha": "1a", "app": {"id": 6}}`, false},
		{"status", `"sha": "1a"`, false},
	} {
		for _, f := range []*Forge{app, token} {
			f.self.Store(&forge.User{Login: "builder"})
			hint, err := deliver(f, c.event, `{"sender": {"login": "builder"}, `+c.fields+"}")
			check(t, err)
			equal(t, fmt.Sprintf("whether %s is ignored (App: %t)", c.fields, f == app), subjectOf(hint) == "", c.echo && f == app)
		}
	}
}
