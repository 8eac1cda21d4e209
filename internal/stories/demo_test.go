package stories

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/internal/demo"
	"wavestack/internal/testtool"
)

func demoCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(program(t), args...)
	cmd.Env = []string{"PATH=" + filepath.Dir(testtool.Path(t, "gitea")) + ":" + os.Getenv("PATH")}
	return cmd
}

func readStage(dir string) (stage demo.Stage, ready bool) {
	text, err := os.ReadFile(filepath.Join(dir, "demo.json"))
	return stage, err == nil && json.Unmarshal(text, &stage) == nil
}

func answersAt(url string) bool {
	resp, err := http.Get(url)
	return err == nil && resp.Body.Close() == nil
}

func TestTheDemoMergesItsStackPrintsTheResolutionAndLeavesNothingRunning(t *testing.T) {
	playOnce(t)
	s, dir := &story{TB: t}, filepath.Join(t.TempDir(), "a folder")
	out, err := demoCommand(t, "demo", "--dir", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s.contains(string(out), "stand-in", "## Resolution", "#6, #7 and #8", "4 proved and 1 judged by a model", "Reproduced: 4 of 4")
	equal(t, "proved rows", strings.Count(string(out), "passed) | fails | passes |"), 4)
	stage, _ := readStage(dir)
	equal(t, "Gitea answers", answersAt(stage.GiteaURL), false)
}

func TestTheDemoWithNoBotIsReadyForServe(t *testing.T) {
	playOnce(t)
	s, dir := &story{TB: t}, t.TempDir()
	background := func(args ...string) {
		cmd := demoCommand(t, args...)
		check(t, cmd.Start())
		t.Cleanup(func() {
			check(t, cmd.Process.Signal(syscall.SIGINT))
			check(t, cmd.Wait())
		})
	}
	background("demo", "--dir", dir, "--no-bot")
	var stage demo.Stage
	s.waitUntil("the demo is ready", func() (ready bool) { stage, ready = readStage(dir); return ready })
	equal(t, "a bot answers", answersAt(stage.AdminURL), false)

	background("serve", "--config", stage.Config)
	api := must(sdk.NewClient(stage.GiteaURL, sdk.SetToken(stage.Token)))(t)
	owner, name, _ := strings.Cut(stage.Repo, "/")
	_, _, err := api.CreateIssueComment(owner, name, stage.Issue, sdk.CreateIssueCommentOption{Body: "/build --autonomous"})
	check(t, err)
	s.waitUntil("the stack is there", func() bool {
		pulls, _, err := api.ListRepoPullRequests(owner, name, sdk.ListPullRequestsOptions{})
		return err == nil && len(pulls) == 3
	})
}
