// Package doctor is `wavestack doctor`: it tries all that a run will need, and
// says how to fix what fails.
//
// Each check calls the code that the bot itself would. A failure ends only the
// checks that depend on it. The doctor works in a folder of its own and does
// not migrate a database that is in use, so it can run beside a server.
package doctor

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/gate/leak"
)

// Options say what to examine.
type Options struct {
	// File holds the server's settings.
	File string
	// Quick leaves out what costs money or minutes: the calls to models, and the gates.
	Quick bool
	// Wait is how long a webhook may take.
	Wait time.Duration
	// Show, if it is set, is given each finding as soon as it is made.
	Show func(Finding)
	// Connect and Sandbox make their parts as the server does.
	Connect func(config.Forge) (forge.Forge, error)
	Sandbox func(context.Context, *config.Server) (*sandbox.Sandbox, error)
}

// Status is how a check came out.
type Status string

// A Warning is something unsafe, or that could not be checked. It does not fail the report.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Finding is the result of one check.
type Finding struct {
	Check string `json:"check"`
	// Subject is the agent, the forge or the repository that was checked, if any.
	Subject string `json:"subject,omitempty"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	// Fix is set unless the status is OK.
	Fix string `json:"fix,omitempty"`
}

// Report is the findings, in the order of the checks.
type Report struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
}

type doctor struct {
	Options
	report   Report
	settings *config.Server
	leaks    *leak.Scanner
	// box is nil unless the sandbox works.
	box *sandbox.Sandbox
	// interrupted returns an error once the checks fail only because they were stopped.
	interrupted func() error
}

// Run makes every check that it can. It returns an error only if it is interrupted.
func Run(ctx context.Context, options Options) (Report, error) {
	d := &doctor{Options: options, report: Report{OK: true}, interrupted: ctx.Err}
	d.examine(ctx)
	if ctx.Err() != nil {
		return Report{}, errors.New("doctor was interrupted")
	}
	return d.report, nil
}

func (d *doctor) examine(ctx context.Context) {
	settings, err := config.LoadForges(d.File)
	if c := d.check("settings", ""); err != nil {
		c.fail(err, d.settingsFix(err))
		return
	}
	noAgents, noKeys := settings.CompleteAgents(), map[string]error{}
	for name := range settings.Agents {
		noKeys[name] = settings.ReadKey(name)
	}
	d.settings, d.leaks = settings, leak.New(settings.SecretValues()...)
	d.checkSecrets()

	dir, ok := d.makeWorkDir()
	if !ok {
		return
	}
	defer os.RemoveAll(dir)
	d.settings = settings.WorkingIn(dir)
	d.checkDatabase(ctx)
	d.checkAddresses(ctx)
	hasGit := d.checkGit(ctx)
	if settings.Role != config.Receive {
		if hasGit {
			d.checkSandbox(ctx)
		}
		d.checkAgents(ctx, noAgents, noKeys)
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Forges)) {
		d.checkForge(ctx, name, hasGit)
	}
}

// settingsFix says what to do about an error of the loader's.
func (d *doctor) settingsFix(err error) string {
	missing, _ := errors.AsType[config.SecretError](err)
	switch secret := missing.Secret; {
	case errors.Is(err, config.ErrNoSettings):
		return "Run `wavestack init`, or name the file with --config."
	case secret.Env != "":
		return "Set " + secret.Env + ", for the doctor and for the bot. Or put the secret in a file, and name that in " + d.File + " as {file: PATH}."
	case secret.File != "":
		return "Put the secret in " + secret.File + ", where the bot's user can read it, or correct that path in " + d.File + "."
	}
	return "Correct " + d.File + ": docs/settings.md lists every key."
}

// check is one line of the report, before its result is known.
type check struct {
	doctor        *doctor
	name, subject string
}

func (d *doctor) check(name, subject string) check { return check{d, name, subject} }

func (c check) pass(message string)        { c.find(OK, message, "") }
func (c check) warn(message, fix string)   { c.find(Warning, message, fix) }
func (c check) fail(err error, fix string) { c.find(Failed, err.Error(), fix) }

func (c check) find(status Status, message, fix string) {
	d := c.doctor
	if d.interrupted() != nil {
		return
	}
	if d.leaks != nil { // the loader's own errors hold no secret
		message = d.leaks.Redact(message)
	}
	finding := Finding{c.name, c.subject, status, strings.TrimSpace(message), fix}
	d.report = Report{d.report.OK && status != Failed, append(d.report.Findings, finding)}
	if d.Show != nil {
		d.Show(finding)
	}
}
