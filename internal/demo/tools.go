package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"wavestack/scripts"
)

const giteaAdvice = "put gitea on PATH: `brew install gitea`, `micromamba install -c conda-forge gitea`, or a binary from https://dl.gitea.com/gitea/"

// findTool looks on PATH, and then where make fetches tools to, if this is a checkout's bin/wavestack.
func findTool(name string) (string, error) {
	path, err := exec.LookPath(name)
	if self, unknown := os.Executable(); err != nil && unknown == nil && filepath.Base(filepath.Dir(self)) == "bin" {
		return exec.LookPath(filepath.Join(filepath.Dir(self), "..", ".tools", "bin", name))
	}
	return path, err
}

// findGitea falls back on a copy in the user's cache, which it fetches once.
func (d *demo) findGitea(ctx context.Context) (string, error) {
	if program, err := findTool("gitea"); err == nil {
		return program, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("gitea was not found, and there is no folder to fetch it into (%w): %s", err, giteaAdvice)
	}
	dir := filepath.Join(cache, "wavestack")
	program := filepath.Join(dir, ".tools", "bin", "gitea")
	if _, err := exec.LookPath(program); err == nil {
		return program, nil
	}
	d.say("Gitea is not on PATH, so it is fetched into " + dir + ". This happens once.")
	if err := d.fetch(ctx, dir, "gitea"); err != nil {
		return "", fmt.Errorf("fetch Gitea: %w: %s", err, giteaAdvice)
	}
	return program, nil
}

func (d *demo) fetch(ctx context.Context, dir, tool string) error {
	script := filepath.Join(dir, "scripts", "tools.sh")
	if err := errors.Join(os.MkdirAll(filepath.Dir(script), 0o700), os.WriteFile(script, scripts.Tools, 0o600)); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "sh", script, tool)
	// With CI set, the script fails if the tool cannot be had.
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "CI=1"), d.Out, d.Out, time.Second
	return cmd.Run()
}
