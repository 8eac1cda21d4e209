package github

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cli/go-gh/v2"
	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/config"

	"wavestack/forge"
)

// inherited is what gh needs to find its extensions and reach the server. The bot's other secrets stay behind.
var inherited = []string{
	"PATH", "HOME", "XDG_DATA_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
}

// linkWithGH has the gh-stack extension add pull requests to a stack, or make one if onto is 0.
// It reports only whether that was tried: the exit code proves nothing, and the API gives better errors.
func (r *repo) linkWithGH(ctx context.Context, trunk string, onto stackNumber, pulls []forge.Number) (tried bool) {
	// gh is not asked, since it gives a missing extension the same exit code as any fault.
	if _, err := os.Stat(filepath.Join(config.DataDir(), "extensions", "gh-stack")); err != nil {
		return false
	}
	program, err := gh.Path()
	if err != nil {
		return false
	}
	token, err := r.login.token(ctx, "")
	if err != nil {
		return false
	}
	// In an empty folder the extension finds no clone to take branches or a remote from.
	dir, err := os.MkdirTemp("", "wavestack-gh-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(dir)

	return r.transport.inTurn(ctx, func() {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		// gh.ExecContext cannot set an environment, so it would act as whoever is logged in.
		cmd := exec.CommandContext(ctx, program, linkArguments(trunk, onto, pulls)...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = dir, r.ghEnvironment(token, dir), time.Second
		_ = cmd.Run()
	}) == nil
}

// linkArguments gives numbers, since for a branch's name link opens a draft. To a stack that exists it
// only appends, since given the whole chain it points the lowest back at a branch that has merged.
func linkArguments(trunk string, onto stackNumber, pulls []forge.Number) []string {
	args := []string{"stack", "link", "--base", trunk}
	if onto != 0 {
		args = []string{"stack", "link", strconv.FormatInt(int64(onto), 10)}
	}
	for _, n := range pulls {
		args = append(args, strconv.FormatInt(int64(n), 10))
	}
	return args
}

func (r *repo) ghEnvironment(token, emptyDir string) []string {
	host, tokenName, settings := r.site.web.Host, "GH_TOKEN", emptyDir
	if auth.IsEnterprise(host) {
		tokenName = "GH_ENTERPRISE_TOKEN"
	}
	if r.options.UseGH {
		settings = config.ConfigDir()
	}
	env := []string{
		tokenName + "=" + token, "GH_HOST=" + host, "GH_REPO=" + host + "/" + r.fullName(),
		"GH_CONFIG_DIR=" + settings, "XDG_STATE_HOME=" + emptyDir, "XDG_CACHE_HOME=" + emptyDir,
		"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_NO_EXTENSION_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1",
	}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
