package stories

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"
)

// These are the things that people do and see on the forge.

func (s *story) open(body string) {
	s.Helper()
	s.issue = must(s.repo.OpenIssue(s.Context(), "Write the letters", body))(s)
}

func (s *story) label(name string) {
	s.Helper()
	check(s, s.repo.Label(s.Context(), s.issue, name))
}

func (s *story) unlabel(name string) {
	s.Helper()
	check(s, s.repo.Unlabel(s.Context(), s.issue, name))
}

// trigger opens the usual issue and labels it.
func (s *story) trigger() {
	s.Helper()
	s.open(spec)
	s.label("ready-for-agent")
}

// stack triggers a run and waits for all its pull requests.
func (s *story) stack() []*sdk.PullRequest {
	s.Helper()
	s.trigger()
	s.waitForLabel("review")
	return s.pulls()
}

func (s *story) say(text string) int64 { s.Helper(); return s.sayOn(s.issue, text) }

func (s *story) sayOn(n int64, text string) int64 {
	s.Helper()
	return must(s.repo.Comment(s.Context(), n, text))(s)
}

// ask gives a command, and returns the bot's answer to it.
func (s *story) ask(n int64, command string) string {
	s.Helper()
	return s.waitForComment(n, fmt.Sprintf("wavestack:reply:%d ", s.sayOn(n, command)))
}

func (s *story) api() *sdk.Client { return s.site.server.Admin.API(s.Context()) }

func (s *story) read(n int64) *sdk.Issue { s.Helper(); return must(s.repo.Issue(s.Context(), n))(s) }

func (s *story) labels() string {
	var names []string
	for _, label := range s.read(s.issue).Labels {
		names = append(names, label.Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (s *story) waitForLabel(name string) {
	s.Helper()
	s.waitUntil("the issue has the label "+name, func() bool { return slices.Contains(strings.Fields(s.labels()), name) })
}

func (s *story) waitUntilClosed(n int64) {
	s.Helper()
	s.waitUntil(fmt.Sprintf("#%d is closed", n), func() bool { return s.read(n).State == sdk.StateClosed })
}

func (s *story) botComments(n int64) []string {
	s.Helper()
	var bodies []string
	for _, comment := range must(s.repo.Comments(s.Context(), n))(s) {
		if comment.Poster.UserName == s.site.bot.Name {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

func (s *story) commentsWith(n int64, text string) []string {
	s.Helper()
	return slices.DeleteFunc(s.botComments(n), func(body string) bool { return !strings.Contains(body, text) })
}

// waitForComment returns the bot's newest comment that holds the text.
func (s *story) waitForComment(n int64, text string) string {
	s.Helper()
	var found []string
	s.waitUntil(fmt.Sprintf("the bot says %q on #%d", text, n), func() bool { found = s.commentsWith(n, text); return len(found) > 0 })
	return found[len(found)-1]
}

// waitForCall returns the run's nth comment that calls for a person.
func (s *story) waitForCall(n int) string {
	s.Helper()
	return s.waitForComment(s.issue, fmt.Sprintf(":call:%d ", n))
}

func (s *story) status() string { s.Helper(); return s.waitForComment(s.issue, ":status -->") }

func (s *story) waitForAgent(when string, calls int) call {
	s.Helper()
	s.waitUntil(fmt.Sprintf("the agent is called %d times for %s", calls, when), func() bool { return len(s.asked(when)) >= calls })
	return s.asked(when)[calls-1]
}

func (s *story) tickets() []*sdk.Issue {
	s.Helper()
	return slices.DeleteFunc(must(s.repo.Issues(s.Context()))(s), func(i *sdk.Issue) bool { return i.Poster.UserName != s.site.bot.Name })
}

func (s *story) pulls() []*sdk.PullRequest { s.Helper(); return must(s.repo.Pulls(s.Context()))(s) }

func (s *story) pull(n int64) *sdk.PullRequest {
	s.Helper()
	pull, _, err := s.api().GetPullRequest(s.repo.Owner, s.repo.Name, n)
	check(s, err)
	return pull
}

func (s *story) waitForPulls(count int) []*sdk.PullRequest {
	s.Helper()
	s.waitUntil(fmt.Sprint("there are pull requests: ", count), func() bool { return len(s.pulls()) >= count })
	return s.pulls()
}

func (s *story) merge(pull *sdk.PullRequest, style sdk.MergeStyle, deleteBranch bool) {
	s.Helper()
	check(s, s.repo.Merge(s.Context(), pull.Index, style, deleteBranch))
}

// git runs in a person's clone, which is up to date with the forge.
func (s *story) git(script string) string {
	s.Helper()
	clone := filepath.Join(s.dir, "clone")
	check(s, os.MkdirAll(clone, 0o700))
	cmd := exec.Command("sh", "-ec", `
		[ -d .git ] || { git init --quiet; git remote add origin "$1"; }
		git fetch --quiet --prune origin
		`+script, "git", s.repo.CloneURL())
	cmd.Dir = clone
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + clone, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=maintainer", "GIT_AUTHOR_EMAIL=m@example.invalid", "GIT_COMMITTER_NAME=maintainer", "GIT_COMMITTER_EMAIL=m@example.invalid",
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (s *story) push(branch, path, content string) string {
	s.Helper()
	return must(s.repo.PutFile(s.Context(), branch, path, content))(s)
}

// files lists a branch's text files with their content.
func (s *story) files(branch string) string {
	s.Helper()
	return strings.Join(strings.Fields(strings.ReplaceAll(s.git("git grep '' origin/"+branch+" -- '*.txt'"), "origin/"+branch+":", "")), " ")
}

const allLetters = "a.txt:A b.txt:b c.txt:c d.txt:d notes.txt:one"

// diff names the files that a pull request shows. It is empty for a moment while its base is being deleted.
func (s *story) diff(pull *sdk.PullRequest) string {
	s.Helper()
	now := s.pull(pull.Index)
	return strings.Join(strings.Fields(s.git(fmt.Sprintf("git diff --name-only origin/%s...origin/%s -- || true", now.Base.Ref, pull.Head.Ref))), " ")
}

// waitForDiff waits until a pull request stands on a branch and shows just those files.
func (s *story) waitForDiff(pull *sdk.PullRequest, base, files string) {
	s.Helper()
	s.waitUntil(fmt.Sprintf("#%d shows %s on %s", pull.Index, files, base), func() bool {
		return s.pull(pull.Index).Base.Ref == base && s.diff(pull) == files
	})
}

// land squashes the pull requests in turn, each once the branch below it is gone, and returns the Resolution.
func (s *story) land(pulls ...*sdk.PullRequest) string {
	s.Helper()
	for _, pull := range pulls {
		s.merge(pull, sdk.MergeStyleSquash, false)
		s.waitUntilPruned(pull)
	}
	s.waitUntilClosed(s.issue)
	return s.waitForComment(s.issue, "## Resolution")
}

// waitUntilPruned waits for the last thing that the bot does after a merge.
func (s *story) waitUntilPruned(pull *sdk.PullRequest) {
	s.Helper()
	s.waitUntil(pull.Head.Ref+" is deleted", func() bool {
		_, _, err := s.api().GetRepoBranch(s.repo.Owner, s.repo.Name, pull.Head.Ref)
		return err != nil
	})
}

// link adds or deletes a dependency, for which the SDK has no call that works.
func (s *story) link(method string, n, blocker int64) {
	s.Helper()
	url := fmt.Sprintf("%s/api/v1/repos/%s/issues/%d/dependencies", s.site.server.URL, s.repo.FullName(), n)
	body := fmt.Sprintf(`{"owner": %q, "repo": %q, "index": %d}`, s.repo.Owner, s.repo.Name, blocker)
	req := must(http.NewRequestWithContext(s.Context(), method, url, strings.NewReader(body)))(s)
	req.Header = http.Header{"Authorization": {"token " + s.site.server.Admin.Token}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(req)
	check(s, err)
	defer resp.Body.Close()
	equal(s, "the answer to a change of links", resp.StatusCode/100, 2)
}
