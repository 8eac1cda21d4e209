package stories

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite" // to read the bot's and Gitea's files
)

// The second wave rewrites the first one's line, so a squash calls for a restack.
const twoWaves = `{"title": "write the letters", "tasks": [
	{"id": "001", "title": "write a", "files": ["a.txt"], "criteria": ["AC-1", "AC-2"]},
	{"id": "002", "title": "write b", "files": ["b.txt", "a.txt"], "criteria": ["AC-3", "AC-4"], "depends_on": ["001"]}]}`

// moment is just before or just after the nth distinct write of a run.
type moment struct {
	write int
	after bool
}

// interrupter kills the bot at the moments that it is told to, once each.
type interrupter struct {
	*supervisor
	database *sql.DB
	at       func(moment) bool

	mu     sync.Mutex
	writes []string
	killed []moment
}

func (i *interrupter) tap(w http.ResponseWriter, r wired) {
	if !r.writes() {
		r.pass(w)
		return
	}
	switch n := i.number(r); {
	case i.due(moment{n, false}):
		i.crashWhenIdle()
	case i.due(moment{n, true}):
		r.pass(httptest.NewRecorder())
		i.crashWhenIdle()
	default:
		r.pass(w)
	}
}

// number gives a write that is made again the number that it had.
func (i *interrupter) number(r wired) int {
	i.mu.Lock()
	defer i.mu.Unlock()
	head, _, _ := bytes.Cut(r.body, []byte("PACK"))
	write := r.Method + r.URL.Path + varying.ReplaceAllString(string(head), "")
	if !slices.Contains(i.writes, write) {
		i.writes = append(i.writes, write)
	}
	return slices.Index(i.writes, write) + 1
}

func (i *interrupter) due(m moment) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	due := i.at(m) && !slices.Contains(i.killed, m)
	if due {
		i.killed = append(i.killed, m)
	}
	return due
}

func (i *interrupter) kills() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return len(i.killed)
}

// crashWhenIdle lets the agents finish first. Then any call that is made again had been finished.
func (i *interrupter) crashWhenIdle() {
	for tick := time.Tick(20 * time.Millisecond); ; <-tick {
		var steps int
		if err := i.database.QueryRowContext(i.s.Context(), `SELECT count(*) FROM leases WHERE step > 0`).Scan(&steps); err != nil || steps == 0 {
			break
		}
	}
	i.crash()
}

// varying matches what differs from run to run: names, commits, ids, times and durations.
var varying = regexp.MustCompile(`story-\d+|\b[0-9a-f]{7,40}\b|(?:wavestack|ticket|layer):[a-z2-7]{16}|comment-\d+|\d{4}-\d\d-\d\d\S*|\b(\d+(\.\d+)?(h|ms|m|s))+\b`)

// endState lists all that the run has left on the forge, and the agent calls that it took.
func (s *story) endState() []string {
	state := []string{s.files("main"), s.git("git branch --remotes; git log --format=%s origin/main")}
	for _, i := range s.list("/issues", func(i issue) int64 { return i.Index }) {
		state = append(state, fmt.Sprint(i.Index, i.State, i.Labels, i.Body))
		state = append(state, s.botComments(i.Index)...)
	}
	for _, stage := range []string{"readiness", "plan", "task"} {
		state = append(state, fmt.Sprint(stage, " calls: ", len(s.asked(stage))))
	}
	return strings.Split(varying.ReplaceAllString(strings.Join(state, "\n"), "…"), "\n")
}

// interruptedRun takes an issue from a command to its Resolution.
func interruptedRun(t *testing.T, at func(moment) bool) (end []string, i *interrupter) {
	s, wire := newWiredStory(t)
	s.on("plan", answers(twoWaves))
	s.on("task 002", runs("echo b >b.txt; echo A >a.txt"))
	s.sweep = "2s" // a webhook is lost while the bot is down
	s.addWebhook()
	i = &interrupter{supervisor: s.supervise(), at: at}
	i.database = must(sql.Open("sqlite", "file:"+filepath.Join(s.dir, "wavestack-data", "wavestack.db")+"?mode=ro&_pragma=busy_timeout(10000)"))(t)
	defer i.database.Close()
	wire.intercept(i.tap)

	s.open(spec)
	s.say("/build --autonomous")
	s.waitAtLength("a person is called", i.kills, func() bool { return len(s.commentsWith(s.issue, ":call:1 ")) > 0 })
	if call := s.waitForCall(1); !strings.Contains(call, "Ready for review") {
		t.Fatal(call)
	}
	for _, pull := range s.pulls() {
		s.merge(pull, bySquash, false)
		s.waitUntilPruned(pull)
	}
	s.waitAtLength("the run is over and shown", i.kills, func() bool {
		var over bool
		check(t, i.database.QueryRow(`SELECT ended_at IS NOT NULL AND NOT EXISTS (SELECT 1 FROM leases WHERE wanted > done) FROM runs`).Scan(&over))
		return over
	})
	return s.endState(), i
}

func TestARunThatIsKilledBeforeAndAfterEachWriteEndsLikeAnyOther(t *testing.T) {
	playOnce(t)
	want, calm := interruptedRun(t, func(moment) bool { return false })
	compare := func(t *testing.T, at func(moment) bool) *interrupter {
		got, i := interruptedRun(t, at)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the end state differs (-undisturbed +interrupted):\n%s", diff)
		}
		return i
	}
	all := compare(t, func(moment) bool { return true })
	t.Logf("%d kills, around %d writes", all.kills(), len(all.writes))
	if pushes := strings.Count(strings.Join(all.writes, " "), "git-receive-pack"); all.kills() < len(calm.writes) || pushes < 3 {
		t.Errorf("there were only %d kills and %d pushes", all.kills(), pushes)
	}
	if !*fullChaos {
		return
	}
	// Each kill by itself, in a run of its own, in case that one kill mends what another broke.
	for n := range calm.writes {
		for _, m := range []moment{{n + 1, false}, {n + 1, true}} {
			t.Run(fmt.Sprintf("%+v", m), func(t *testing.T) {
				t.Parallel()
				if compare(t, func(now moment) bool { return now == m }).kills() == 0 {
					t.Skip("this run took fewer edits of its status")
				}
			})
		}
	}
}
