package stories

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"wavestack/forge/forgetest/standin"
	"wavestack/internal/testtool"
)

// GitHub is a stand-in, which holds every request and reply to GitHub's published description.
type githubServer struct {
	*standin.Server
	features
	tokens map[person]string
}

type features struct {
	stacks, links, ownToken bool
	restackDelay            time.Duration
}

func githubWith(has features) func(testing.TB) (server, error) {
	return func(tb testing.TB) (server, error) {
		dir := must(os.MkdirTemp(scratch, "github-"))(tb) //nolint:usetesting // the server outlives the test that starts it
		started, err := standin.Start(standin.Options{
			Description: testtool.File(tb, "api.github.com.json"), Dir: dir,
			Stacks: has.stacks, SubIssues: has.links, Dependencies: has.links, RestackDelay: has.restackDelay,
		})
		if err != nil {
			return nil, err
		}
		g := &githubServer{started, has, map[person]string{}}
		for _, who := range []person{maintainer, reviewer, stranger} {
			g.tokens[who] = g.NewUser(string(who))
		}
		return g, nil
	}
}

func (g *githubServer) stop() { g.Close() }

type githubPlace struct {
	*githubServer
	s    *story
	repo *standin.Repo
}

func (g *githubServer) newRepo(s *story, name string, files fs.FS) place {
	repo := must(g.NewRepo(string(maintainer), name, files))(s)
	repo.SetPermission(string(reviewer), "write")
	known := len(g.Faults())
	s.Cleanup(func() {
		if faults := g.Faults()[known:]; len(faults) > 0 {
			s.Errorf("GitHub's description was broken:\n%s", strings.Join(faults, "\n"))
		}
	})
	return githubPlace{g, s, repo}
}

func (p githubPlace) login() string {
	who := fmt.Sprintf("app: {id: %d, private_key: {file: %q}}", p.AppID, p.s.write("app.pem", string(p.AppKey)))
	if p.ownToken {
		who = fmt.Sprintf("token: {file: %q}", p.s.write("github-token", p.token(maintainer)))
	}
	return fmt.Sprintf("type: github, url: %q, write_interval: 1ms, %s", p.URL, who)
}

func (p githubPlace) botName() string {
	if p.ownToken {
		return string(maintainer)
	}
	return p.AppSlug + "[bot]"
}

func (p githubPlace) api() string             { return p.URL + "/api/v3" }
func (p githubPlace) token(who person) string { return p.tokens[who] }
func (p githubPlace) cloneURL() string        { return p.repo.CloneURL(p.token(maintainer)) }
func (p githubPlace) addWebhook(url string)   { p.repo.AddWebhook(url, webhookSecret) }
func (p githubPlace) revoke(who person)       { p.repo.SetPermission(string(who), "none") }

func (p githubPlace) protect(glob string, on bool) {
	if on {
		p.repo.Protect(glob)
	} else {
		p.repo.Unprotect(glob)
	}
}

func (p githubPlace) label(who person, n int64, name string) {
	p.s.send(who, http.MethodPost, fmt.Sprintf("/issues/%d/labels", n), fmt.Sprintf(`{"labels": [%q]}`, name))
}

func (p githubPlace) unlabel(n int64, name string) {
	p.s.send(maintainer, http.MethodDelete, fmt.Sprintf("/issues/%d/labels/%s", n, url.PathEscape(name)), "")
}

func (p githubPlace) link(n, blocker int64) {
	p.s.send(maintainer, http.MethodPost, fmt.Sprintf("/issues/%d/dependencies/blocked_by", n), fmt.Sprintf(`{"issue_id": %d}`, p.s.read(blocker).ID))
}

func (p githubPlace) review(who person, n int64, verdict verdict, body string, remarks []remark) {
	p.s.send(who, http.MethodPost, fmt.Sprintf("/pulls/%d/reviews", n), reviewJSON(string(verdict), cmp.Or(body, "See below."), "line", remarks))
}

func (p githubPlace) merge(n int64, how style, deleteBranch bool) error {
	before := p.s.pull(n)
	path := fmt.Sprintf("/pulls/%d/merge", n)
	if before.Stack != nil {
		check(p.s, p.repo.RebaseStack(int(n))) // the button, which a merge needs once the trunk has moved
		path += "-async"
	}
	if _, err := p.s.request(maintainer, http.MethodPut, path, fmt.Sprintf(`{"merge_method": %q}`, how)); err != nil {
		return err
	}
	p.s.waitUntilClosed(n)
	if deleteBranch {
		_, _ = p.s.request(maintainer, http.MethodDelete, "/git/refs/heads/"+before.Head.Ref, "") // the bot may have been quicker
	}
	return nil
}

type checkRun struct {
	ID               int64
	Name, Conclusion string
	Output           struct{ Summary string }
}

func (p githubPlace) gateRuns(commit string) []checkRun {
	return p.s.get[struct {
		Runs []checkRun `json:"check_runs"`
	}]("/commits/" + commit + "/check-runs?filter=all&check_name=" + url.QueryEscape("wavestack/gate")).Runs
}

func (p githubPlace) gatePassed(commit string) bool {
	if p.ownToken {
		return p.s.statusPassed(commit)
	}
	runs := p.gateRuns(commit)
	return len(runs) == 1 && runs[0].Conclusion == "success"
}
