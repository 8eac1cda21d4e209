package stories

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// These are the things that people do and see on the forge.

func (s *story) file(title, body string) int64 {
	s.Helper()
	return s.decode[issue](s.send(maintainer, http.MethodPost, "/issues", fmt.Sprintf(`{"title": %s, "body": %s}`, quote(title), quote(body)))).Index
}

func (s *story) open(body string) { s.Helper(); s.issue = s.file("Write the letters", body) }

func (s *story) setState(n int64, state string) {
	s.Helper()
	s.send(maintainer, http.MethodPatch, fmt.Sprint("/issues/", n), fmt.Sprintf(`{"state": %q}`, state))
}

func (s *story) label(name string)   { s.Helper(); s.place.label(maintainer, s.issue, name) }
func (s *story) unlabel(name string) { s.Helper(); s.place.unlabel(s.issue, name) }

// trigger opens the usual issue and labels it.
func (s *story) trigger() {
	s.Helper()
	s.open(spec)
	s.label("ready-for-agent")
}

// stack triggers a run and waits for all its pull requests.
func (s *story) stack() []pull {
	s.Helper()
	s.trigger()
	s.waitForLabel("review")
	return s.pulls()
}

func (s *story) say(text string) int64 { s.Helper(); return s.sayOn(s.issue, text) }

func (s *story) sayOn(n int64, text string) int64 { s.Helper(); return s.sayAs(maintainer, n, text) }

func (s *story) sayAs(who person, n int64, text string) int64 {
	s.Helper()
	return s.decode[comment](s.send(who, http.MethodPost, fmt.Sprintf("/issues/%d/comments", n), fmt.Sprintf(`{"body": %s}`, quote(text)))).ID
}

// ask gives a command, and returns the bot's answer to it.
func (s *story) ask(n int64, command string) string {
	s.Helper()
	return s.waitForComment(n, fmt.Sprintf("wavestack:reply:%d ", s.sayOn(n, command)))
}

func (s *story) read(n int64) issue { s.Helper(); return s.get[issue](fmt.Sprint("/issues/", n)) }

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
	s.waitUntil(fmt.Sprintf("#%d is closed", n), func() bool { return s.read(n).State == "closed" })
}

func (s *story) comments(n int64) []comment {
	s.Helper()
	return s.get[[]comment](fmt.Sprintf("/issues/%d/comments", n))
}

func (s *story) botComments(n int64) []string {
	s.Helper()
	var bodies []string
	for _, comment := range s.comments(n) {
		if comment.User.Login == s.place.botName() && strings.Contains(comment.Body, "<!-- wavestack:") {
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

func (s *story) tickets() []issue {
	s.Helper()
	all := s.list("/issues", func(i issue) int64 { return i.Index })
	return slices.DeleteFunc(all, func(i issue) bool { return i.Pull != nil || !strings.Contains(i.Body, "<!-- wavestack:") })
}

func (s *story) pulls() []pull {
	s.Helper()
	return s.list("/pulls", func(p pull) int64 { return p.Index })
}

func (s *story) pull(n int64) pull { s.Helper(); return s.get[pull](fmt.Sprint("/pulls/", n)) }

func (s *story) waitForPulls(count int) []pull {
	s.Helper()
	s.waitUntil(fmt.Sprint("there are pull requests: ", count), func() bool { return len(s.pulls()) >= count })
	return s.pulls()
}

func (s *story) merge(pull pull, how style, deleteBranch bool) {
	s.Helper()
	check(s, s.place.merge(pull.Index, how, deleteBranch))
}

// git runs in a person's clone, which is up to date with the forge.
func (s *story) git(script string) string {
	s.Helper()
	clone := filepath.Join(s.dir, "clone")
	check(s, os.MkdirAll(clone, 0o700))
	cmd := exec.Command("sh", "-ec", `
		[ -d .git ] || { git init --quiet; git remote add origin "$1"; }
		git fetch --quiet --prune origin
		`+script, "git", s.place.cloneURL())
	cmd.Dir = clone
	cmd.Env = personsEnv(clone)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func personsEnv(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=maintainer", "GIT_AUTHOR_EMAIL=m@example.invalid", "GIT_COMMITTER_NAME=maintainer", "GIT_COMMITTER_EMAIL=m@example.invalid",
	}
}

func (s *story) push(branch, path, content string) string {
	s.Helper()
	return s.git(fmt.Sprintf(`git checkout --quiet --force --detach origin/%s
		cp %q %s; git add --all; git commit --quiet -m 'Write %[3]s'
		git push --quiet origin HEAD:%[1]s; git rev-parse HEAD`, branch, s.write("content", content), path))
}

// files lists a branch's text files with their content.
func (s *story) files(branch string) string {
	s.Helper()
	return strings.Join(strings.Fields(strings.ReplaceAll(s.git("git grep '' origin/"+branch+" -- '*.txt'"), "origin/"+branch+":", "")), " ")
}

const allLetters = "a.txt:A b.txt:b c.txt:c d.txt:d notes.txt:one"

// diff names the files that a pull request shows. It is empty for a moment while its base is being deleted.
func (s *story) diff(pull pull) string {
	s.Helper()
	now := s.pull(pull.Index)
	return strings.Join(strings.Fields(s.git(fmt.Sprintf("git diff --name-only origin/%s...origin/%s -- || true", now.Base.Ref, pull.Head.Ref))), " ")
}

// waitForDiff waits until a pull request stands on a branch and shows just those files.
func (s *story) waitForDiff(pull pull, base, files string) {
	s.Helper()
	s.waitUntil(fmt.Sprintf("#%d shows %s on %s", pull.Index, files, base), func() bool {
		return s.pull(pull.Index).Base.Ref == base && s.diff(pull) == files
	})
}

// land squashes the pull requests in turn, each once the branch below it is gone, and returns the Resolution.
func (s *story) land(pulls ...pull) string {
	s.Helper()
	for _, pull := range pulls {
		s.merge(pull, bySquash, false)
		s.waitUntilPruned(pull)
	}
	s.waitUntilClosed(s.issue)
	return s.waitForComment(s.issue, "## Resolution")
}

// waitUntilPruned waits for the last thing that the bot does after a merge.
func (s *story) waitUntilPruned(pull pull) {
	s.Helper()
	s.waitUntil(pull.Head.Ref+" is deleted", func() bool { return s.git("git branch --remotes --list origin/"+pull.Head.Ref) == "" })
}
