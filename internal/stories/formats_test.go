package stories

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/fstest"
)

// Each folder in testdata/formats holds a run that a released format stopped in the middle of its
// first wave: the server's database, the trunk, and what the bot had written. They never change.

var newFormat = flag.String("record-format", "", "the folder in testdata/formats to record, such as format-2")

type written struct{ Tickets, Comments []string }

// beginAs makes a story whose repository has a name that is the same each time, since the database holds it.
func beginAs(t *testing.T, name string) *story {
	t.Helper()
	s := begin(t, gitea, nil)
	files := fstest.MapFS{}
	for name, content := range project {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	s.repo, s.place = "maintainer/"+name, gitea.newRepo(s, name, files)
	s.open(spec)
	return s
}

func (s *story) databaseFile() string { return filepath.Join(s.dir, "wavestack-data", "wavestack.db") }

func copyFile(tb testing.TB, from, to string) {
	tb.Helper()
	check(tb, os.MkdirAll(filepath.Dir(to), 0o755))
	check(tb, os.WriteFile(to, must(os.ReadFile(from))(tb), 0o644))
}

func TestARunOfEveryStoredFormatIsFinished(t *testing.T) {
	t.Parallel()
	for _, format := range must(os.ReadDir("testdata/formats"))(t) {
		t.Run(format.Name(), func(t *testing.T) {
			folder := must(filepath.Abs(filepath.Join("testdata/formats", format.Name())))(t)
			s := beginAs(t, format.Name())
			s.git(fmt.Sprintf("git fetch --quiet %q/trunk.bundle refs/remotes/origin/main; git push --quiet --force origin FETCH_HEAD:main", folder))
			before := s.decode[written](must(os.ReadFile(filepath.Join(folder, "forge.json")))(t))
			for _, body := range before.Tickets {
				s.send(giteaBot, http.MethodPost, "/issues", fmt.Sprintf(`{"title": "A ticket", "body": %s}`, quote(body)))
			}
			for _, body := range before.Comments {
				s.sayAs(giteaBot, s.issue, body)
			}
			copyFile(t, filepath.Join(folder, "wavestack.db"), s.databaseFile())
			s.addWebhook()
			s.startBot()

			s.finish()
			equal(t, "the trunk", s.files("main"), allLetters)
			equal(t, "tickets", len(s.tickets()), 4)
			equal(t, "calls that had been paid for", len(s.asked("readiness"))+len(s.asked("plan"))+len(s.asked("task 001")), 0)
		})
	}
}

func TestRecordAFormat(t *testing.T) {
	if *newFormat == "" {
		t.Skip("it runs only with -record-format")
	}
	folder := must(filepath.Abs(filepath.Join("testdata/formats", *newFormat)))(t)
	check(t, os.Mkdir(folder, 0o755))
	s := beginAs(t, *newFormat)
	s.hold("task 002")
	s.addWebhook()
	s.startBot()
	s.say("/build --autonomous")
	s.waitForComment(s.issue, "| #2 | built |")
	s.waitForComment(s.issue, "| #5 | to do |")
	s.stopBot(syscall.SIGTERM)

	found := written{Comments: s.botComments(s.issue)}
	for _, ticket := range s.tickets() {
		found.Tickets = append(found.Tickets, ticket.Body)
	}
	check(t, os.WriteFile(filepath.Join(folder, "forge.json"), must(json.MarshalIndent(found, "", "  "))(t), 0o644))
	s.git(fmt.Sprintf("git bundle create --quiet %q/trunk.bundle origin/main", folder))
	copyFile(t, s.databaseFile(), filepath.Join(folder, "wavestack.db"))
}
