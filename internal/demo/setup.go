package demo

import (
	"bytes"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"text/template"

	"wavestack/internal/demo/localgitea"
)

//go:embed all:sample settings.yaml.tmpl
var files embed.FS

var settings = template.Must(template.ParseFS(files, "settings.yaml.tmpl"))

// Stage describes a demo that is ready. It is written to demo.json.
type Stage struct {
	GiteaURL      string `json:"gitea_url"`
	Repo          string `json:"repo"`
	Issue         int64  `json:"issue"`
	User          string `json:"user"`
	Password      string `json:"password"`
	Token         string `json:"token"`
	Config        string `json:"config"`
	WebhookURL    string `json:"webhook_url"`
	WebhookSecret string `json:"webhook_secret"`
	AdminURL      string `json:"admin_url"`
}

// setUp gives the server the sample project, its issue and the bot's account, and writes the bot's settings.
func (d *demo) setUp(ctx context.Context, server *localgitea.Server) error {
	project, err := fs.Sub(files, "sample/project")
	if err != nil {
		return err
	}
	if d.repo, err = server.Admin.NewRepo(ctx, "todo", project); err != nil {
		return err
	}
	account, err := server.NewUser(ctx, "wavestack", "read:user", "write:issue", "write:repository")
	if err != nil {
		return err
	}
	spec, unread := files.ReadFile("sample/spec.md")
	hooks, noHooks := localgitea.FreePort(ctx)
	admin, noAdmin := localgitea.FreePort(ctx)
	if err := errors.Join(unread, noHooks, noAdmin); err != nil {
		return err
	}
	d.Stage = Stage{
		GiteaURL: server.URL, Repo: d.repo.FullName(), User: server.Admin.Name, Password: server.Admin.Password, Token: server.Admin.Token,
		Config:     filepath.Join(d.Dir, "wavestack.yaml"),
		WebhookURL: "http://127.0.0.1:" + hooks + "/hooks/gitea", WebhookSecret: rand.Text(), AdminURL: "http://127.0.0.1:" + admin,
	}
	if d.Issue, err = d.repo.OpenIssue(ctx, "Export the list as CSV", string(spec)); err != nil {
		return err
	}
	var text bytes.Buffer
	return errors.Join(
		d.repo.AddWriter(ctx, account),
		d.repo.AddWebhook(ctx, d.WebhookURL, d.WebhookSecret),
		settings.Execute(&text, struct {
			*demo
			Listen, AdminListen string
		}{d, "127.0.0.1:" + hooks, "127.0.0.1:" + admin}),
		d.write("wavestack.yaml", text.Bytes()),
		d.write("bot-token", []byte(account.Token)),
		d.write("webhook-secret", []byte(d.WebhookSecret)),
		d.installStandIn(),
	)
}

func (d *demo) write(name string, content []byte) error {
	return os.WriteFile(filepath.Join(d.Dir, name), content, 0o600)
}

func (d *demo) installStandIn() error {
	standIn, err := fs.Sub(files, "sample/standin")
	if err != nil {
		return err
	}
	dir := filepath.Join(d.Dir, "standin")
	return errors.Join(os.CopyFS(dir, standIn), os.Chmod(filepath.Join(dir, "agent.sh"), 0o700))
}

// announce moves demo.json into place, so that whoever waits for it never reads half.
func (d *demo) announce() error {
	text, err := json.MarshalIndent(d.Stage, "", "  ")
	if err != nil {
		return err
	}
	return errors.Join(d.write("demo.json.new", text), os.Rename(filepath.Join(d.Dir, "demo.json.new"), filepath.Join(d.Dir, "demo.json")))
}
