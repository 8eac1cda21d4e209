package stories

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/internal/demo/localgitea"
	"wavestack/internal/testtool"
)

type giteaServer struct {
	*localgitea.Server
	users map[person]*localgitea.User
}

const giteaBot person = "wavestack"

func giteaWith(stockQueues bool) func(testing.TB) (server, error) {
	return func(tb testing.TB) (server, error) {
		ctx := context.WithoutCancel(tb.Context())
		_, timed := tb.(*testing.B)
		started, err := localgitea.Start(ctx, localgitea.Options{
			Program: testtool.Path(tb, "gitea"), Dir: filepath.Join(scratch, fmt.Sprint("gitea-", stockQueues)), StockQueues: stockQueues,
			LeanHooks: !stockQueues && !timed,
		})
		if err != nil {
			return nil, err
		}
		g := &giteaServer{started, map[person]*localgitea.User{maintainer: started.Admin}}
		for who, scopes := range map[person][]string{giteaBot: {"read:user", "write:issue", "write:repository"}, reviewer: nil, stranger: nil} {
			if err == nil {
				g.users[who], err = g.NewUser(ctx, string(who), scopes...)
			}
		}
		return g, err
	}
}

func (g *giteaServer) stop() { g.Stop() }

type giteaPlace struct {
	*giteaServer
	s    *story
	repo *localgitea.Repo
}

func (g *giteaServer) newRepo(s *story, name string, files fs.FS) place {
	repo := must(g.Admin.NewRepo(s.Context(), name, files))(s)
	check(s, repo.AddWriter(s.Context(), g.users[giteaBot]))
	check(s, repo.AddWriter(s.Context(), g.users[reviewer]))
	return giteaPlace{g, s, repo}
}

func (p giteaPlace) login() string {
	return fmt.Sprintf("type: gitea, url: %q, token: {file: %q}", p.URL, p.s.write("gitea-token", p.token(giteaBot)))
}

func (p giteaPlace) botName() string         { return string(giteaBot) }
func (p giteaPlace) api() string             { return p.URL + "/api/v1" }
func (p giteaPlace) token(who person) string { return p.users[who].Token }
func (p giteaPlace) cloneURL() string        { return p.repo.CloneURL() }

func (p giteaPlace) addWebhook(url string) {
	check(p.s, p.repo.AddWebhook(p.s.Context(), url, webhookSecret))
}

func (p giteaPlace) revoke(who person) {
	p.s.send(maintainer, http.MethodDelete, "/collaborators/"+string(who), "")
}

func (p giteaPlace) protect(glob string, on bool) {
	if on {
		p.s.send(maintainer, http.MethodPost, "/branch_protections", fmt.Sprintf(`{"rule_name": %q}`, glob))
	} else {
		p.s.send(maintainer, http.MethodDelete, "/branch_protections/"+glob, "")
	}
}

func (p giteaPlace) label(who person, n int64, name string) {
	check(p.s, p.repo.As(p.users[who]).Label(p.s.Context(), n, name))
}

func (p giteaPlace) unlabel(n int64, name string) { check(p.s, p.repo.Unlabel(p.s.Context(), n, name)) }

func (p giteaPlace) link(n, blocker int64) { p.dependency(http.MethodPost, n, blocker) }

func (p giteaPlace) dependency(method string, n, blocker int64) {
	p.s.send(maintainer, method, fmt.Sprintf("/issues/%d/dependencies", n),
		fmt.Sprintf(`{"owner": %q, "repo": %q, "index": %d}`, p.repo.Owner, p.repo.Name, blocker))
}

func (p giteaPlace) review(who person, n int64, verdict verdict, body string, remarks []remark) {
	event := strings.Replace(string(verdict), string(approve), string(sdk.ReviewStateApproved), 1)
	p.s.send(who, http.MethodPost, fmt.Sprintf("/pulls/%d/reviews", n), reviewJSON(event, body, "new_position", remarks))
}

func (p giteaPlace) merge(n int64, how style, deleteBranch bool) error {
	return p.repo.Merge(p.s.Context(), n, sdk.MergeStyle(how), deleteBranch)
}

func (p giteaPlace) gatePassed(commit string) bool { return p.s.statusPassed(commit) }
