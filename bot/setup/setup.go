// Package setup is `wavestack init`: it writes the first settings of a server
// or a repository, and prepares the forge.
//
// It only ever creates files, and looks before each write to a forge. So a
// second run changes nothing that is there, and finishes what the first left.
package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strings"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/github"
	"wavestack/pipeline/gate/leak"
)

// Options say what to set up.
type Options struct {
	// File is the server's settings. The secrets go in a folder beside it.
	File string
	Answers
	// Ask puts a question to the user. If it is nil, Answers and the environment must say all.
	Ask     func(ctx context.Context, question string, secret bool) (string, error)
	Out     io.Writer
	Connect func(config.Forge) (forge.Forge, error)
}

// installer is one run of init.
type installer struct {
	Options
	folder
	// adminTokens are asked for once for each server's URL, and are never stored.
	adminTokens map[string]string
	// secrets are kept out of errors, which may quote a forge.
	secrets []string
	// newToken is set if the forge's token came with this run, and was in no file before.
	newToken bool
}

// Server writes the server's settings unless they exist, and prepares the repositories that they name.
func Server(ctx context.Context, options Options) error {
	in := &installer{Options: options, dir: filepath.Dir(options.File), out: options.Out, adminTokens: map[string]string{}}
	do := in.begin
	if in.has(filepath.Base(in.File)) {
		do = in.finish
	}
	if err := do(ctx); err != nil {
		return errors.New(leak.New(in.secrets...).Redact(err.Error()))
	}
	flag := ""
	if in.File != config.ServerFile {
		flag = " --config " + in.File
	}
	in.say("\nNext: `wavestack doctor%[1]s` checks it all, and `wavestack serve%[1]s` runs the bot.", flag)
	return nil
}

// finish goes by settings that exist.
func (in *installer) finish(ctx context.Context) error {
	if !reflect.DeepEqual(in.Answers, Answers{WebhookURL: in.WebhookURL}) {
		in.say("Kept %s, so of the flags only --webhook-url counts. Edit the file to change it.", in.File)
	} else {
		in.say("Kept %s.", in.File)
	}
	settings, err := in.prepareRepositories(ctx)
	if err != nil {
		return err
	}
	return in.addWebhooks(ctx, settings)
}

// begin takes its files back if the forge refuses them, so that a mistyped token is not kept for the next run.
func (in *installer) begin(ctx context.Context) error {
	d, err := in.interview(ctx)
	if err != nil {
		return err
	}
	if d.Login == App {
		return in.beginWithApp(ctx, d)
	}
	in.newToken = d.Token.value != ""
	var settings *config.Server
	if err = cmp.Or(in.writeSecrets(d), in.writeSettings(d)); err == nil {
		settings, err = in.prepareRepositories(ctx)
	}
	if err != nil {
		in.takeBack()
		return err
	}
	return in.addWebhooks(ctx, settings)
}

// beginWithApp writes what it can first, so that a folder which takes no file costs no App its only key.
func (in *installer) beginWithApp(ctx context.Context, d *draft) error {
	if err := in.writeSecrets(d); err != nil {
		return err
	}
	owner, _, _ := strings.Cut(d.Repositories[0], "/")
	app, err := github.CreateApp(ctx, github.AppDraft{URL: d.URL, Owner: owner, WebhookURL: d.WebhookURL}, func(page string) {
		in.say("\nTo create the App, open this in a browser on this machine, or forward its port with ssh -L:\n  %s", page)
	})
	if err != nil {
		in.takeBack()
		return err
	}
	d.AppID, d.AppKey = app.ID, secret{fmt.Sprintf("secrets/github-app-%d.pem", app.ID), app.PrivateKey}
	if d.WebhookURL != "" {
		d.WebhookSecret = secret{fmt.Sprintf("secrets/github-app-%d-webhook", app.ID), app.WebhookSecret}
	}
	if err := cmp.Or(in.keep(d.AppKey), in.keep(d.WebhookSecret), in.writeSettings(d)); err != nil {
		return err
	}
	in.say("\nNow install the App on %s:\n  %s", strings.Join(d.Repositories, ", "), app.InstallURL)
	return nil
}

func (in *installer) writeSecrets(d *draft) error {
	if d.Forge == config.Gitea && d.WebhookURL != "" {
		d.WebhookSecret = secret{"secrets/gitea-webhook", rand.Text()}
	}
	if !in.has("secrets") {
		if err := in.keep(secret{"secrets/.gitignore", "*"}); err != nil { // the settings may well be kept in git
			return err
		}
	}
	return cmp.Or(in.keep(d.Token), in.keep(d.WebhookSecret), in.keep(d.ModelKey))
}

func (in *installer) writeSettings(d *draft) error {
	return in.render(filepath.Base(in.File), "wavestack.yaml.tmpl", d)
}
