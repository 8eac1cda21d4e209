package stories

import (
	"flag"
	"io/fs"
	"sync"
	"testing"
)

// site is a forge that many stories share, each with a repository of its own.
type site struct {
	launch func(testing.TB) (server, error)
	// native is set where the forge restacks by itself.
	native bool

	once sync.Once
	err  error
	server
}

// server is a running forge.
type server interface {
	// newRepo makes a repository that the maintainer owns, and to which the bot and the reviewer can write.
	newRepo(s *story, name string, files fs.FS) place
	stop()
}

// place is one repository. These are the acts in which forges differ; for the rest, their APIs agree.
type place interface {
	// login gives the lines of the bot's settings that say where and who it is.
	login() string
	botName() string
	api() string
	token(who person) string
	cloneURL() string

	addWebhook(url string)
	revoke(who person)
	protect(glob string, on bool)
	label(who person, n int64, name string)
	unlabel(n int64, name string)
	link(n, blocker int64)
	review(who person, n int64, verdict verdict, body string, remarks []remark)
	merge(n int64, how style, deleteBranch bool) error
	gatePassed(commit string) bool
}

type person string

const (
	maintainer person = "maintainer"
	reviewer   person = "reviewer"
	stranger   person = "stranger"
)

type style string

const (
	byMerge  style = "merge"
	bySquash style = "squash"
	byRebase style = "rebase"
)

type verdict string

const (
	approve        verdict = "APPROVE"
	requestChanges verdict = "REQUEST_CHANGES"
	remarkOnly     verdict = "COMMENT"
)

// remark is an inline comment on the first line of a file.
type remark struct{ path, text string }

var (
	gitea = &site{launch: giteaWith(false)}
	// With its stock queues Gitea takes a second or two over each step, which is where races show.
	stockGitea = &site{launch: giteaWith(true)}
	github     = &site{launch: githubWith(features{stacks: true, links: true}), native: true}
	chained    = &site{launch: githubWith(features{links: true})}
	// personal is an old Enterprise Server, on which the bot has the maintainer's own token.
	personal = &site{launch: githubWith(features{ownToken: true})}

	sites = []*site{gitea, stockGitea, github, chained, personal}
)

var forgeFlag = flag.String("forge", "gitea", "where the stories play that name no forge: gitea, github or github-chained")

// Stories about the stack play on quick, or on stock if they are about races, or on loose if the forge
// must leave the stack alone. Those to which native stacks make no difference play on either forge.
// One in which the forge has no part names gitea, and so plays once.
var quick, stock, loose, either *site

func chooseSites() {
	switch *forgeFlag {
	case "gitea":
		quick, stock, loose, either = gitea, stockGitea, stockGitea, gitea
	case "github":
		quick, stock, loose, either = github, github, chained, github
	case "github-chained":
		quick, stock, loose, either = chained, chained, chained, github
	default:
		panic("-forge must be gitea, github or github-chained")
	}
}

func (s *site) start(tb testing.TB) {
	tb.Helper()
	s.once.Do(func() { s.server, s.err = s.launch(tb) })
	check(tb, s.err)
	if s.server == nil {
		tb.Skip("this forge's tools are missing")
	}
}
