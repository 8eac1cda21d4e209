package agent_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/checkout/checkouttest"
)

var must = checkouttest.Must

func write(t *testing.T, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// load completes an agent's settings, given as the inside of a YAML mapping.
func load(t *testing.T, settings string) config.Agent {
	t.Helper()
	server, err := config.Load(write(t, "wavestack.yaml", fmt.Sprintf(`
forges:
  gitea: {url: "http://forge.invalid", token: {file: %[1]q}, webhook_secret: {file: %[1]q}, repositories: [o/r]}
agents:
  mine: {%[2]s}
`, write(t, "token", "unused"), settings)))
	must(t, err)
	return server.Agents["mine"]
}

// program gives the settings of an agent whose script is outside the sandbox's view until it is named as an argument.
func program(t *testing.T, script string) string {
	t.Helper()
	return fmt.Sprintf("type: command, command: [sh, %q]", write(t, "agent.sh", script))
}

// trial is a call that is ready to be made, in a real sandbox that reaches no host but the model.
type trial struct {
	agent.Call
	t     *testing.T
	agent *agent.Agent
	box   agent.Box
}

// newTrial checks out fruit.txt, and the files that a shell script writes.
func newTrial(t *testing.T, settings, files string) *trial {
	t.Helper()
	a, err := agent.New("mine", load(t, settings))
	must(t, err)
	p := checkouttest.New(t, "echo apples >fruit.txt\n"+files)
	p.Sandbox.Hosts = nil
	box := p.Clone(p.Published)
	specPath, err := box.Give("spec.md", []byte("People want pears."))
	must(t, err)
	return &trial{
		t: t, agent: a, box: box,
		Brief:    "Sell pears, as @ann asks.",
		Schema:   `{"type":"object","properties":{"summary":{"type":"string"},"note":{"type":"string"}},"required":["summary"]}`,
		SpecPath: specPath, Writes: true, Model: a.Models[config.Execution].Preferred, BudgetUSD: 2.5, Timeout: 5 * time.Minute,
	}
}

func (c *trial) run() (agent.Result, error) { return c.agent.Run(c.t.Context(), c.box, c.Call) }

// expect compares what a command prints in the checkout.
func (c *trial) expect(command, want string) {
	c.t.Helper()
	if got := shell(c.t, c.box, command); got != want {
		c.t.Errorf("%s printed %q, want %q", command, got, want)
	}
}

func shell(t *testing.T, box agent.Box, command string) string {
	t.Helper()
	var out strings.Builder
	if err := box.Run(t.Context(), sandbox.Command{Args: []string{"sh", "-ec", command}, Stdout: &out, Stderr: &out}); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &out)
	}
	return out.String()
}

func expectError[Kind error](t *testing.T, err error, want string) {
	t.Helper()
	if got, is := errors.AsType[Kind](err); !is || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error like %T with %q", err, got, want)
	}
}

func TestAMissingProgramNamesItsSetting(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for want, settings := range map[string]config.Agent{
		"was not found or cannot be run: check agents.mine.command": {Type: config.Command, Command: []string{missing}},
		"agent.sh was not found or cannot be run":                   {Type: config.Command, Command: []string{write(t, "agent.sh", "")}},
		"install Claude Code":                                       {Type: config.Claude, Command: []string{missing}},
		"agents.mine.paths":                                         {Type: config.Command, Command: []string{"sh"}, Paths: []string{missing}},
	} {
		if _, err := agent.NewAll(map[string]config.Agent{"mine": settings}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestANodeScriptStartsWithItsPackagesAndANodeOfAnyPrefix(t *testing.T) {
	prefix := t.TempDir()
	for name, content := range map[string]string{
		"node/bin/node":                    "#!/bin/sh\n. \"${0%/*}/../lib/node_modules/runtime\"; . \"$1\"",
		"node/lib/node_modules/runtime":    "runtime=found",
		"npm/node_modules/cli/bin/cli.js":  "#!/usr/bin/env node\n. \"${1%/*}/../../helper/index.js\"",
		"npm/node_modules/helper/index.js": `echo "{\"result\": \"$runtime\"}"`,
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(prefix, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(prefix, name), []byte(content), 0o700))
	}
	must(t, os.Symlink(filepath.Join(prefix, "npm/node_modules/cli/bin/cli.js"), filepath.Join(prefix, "node/bin/cli")))
	t.Setenv("PATH", filepath.Join(prefix, "node/bin")+":"+os.Getenv("PATH"))
	if got, err := newTrial(t, "type: command, command: [cli]", "").run(); err != nil || string(got.Answer) != `"found"` {
		t.Errorf("got %s, %v", got.Answer, err)
	}
}
