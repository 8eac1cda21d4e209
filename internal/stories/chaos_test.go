package stories

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	fullChaos = flag.Bool("chaos", false, "play the long forms of the stories about kills")
	chaosSeed = flag.Uint64("seed", 1, "decides the pauses between kills, their victims, and which webhooks are dropped or doubled")
)

// chaos is a repository whose issues are built while servers are killed and webhooks go astray.
type chaos struct {
	*story
	servers []*story

	mu                     sync.Mutex
	dice                   *rand.Rand
	sent, dropped, doubled int

	// Each issue and each merge calls for kills, which spreads them over the whole of every run.
	kills, owed atomic.Int64
}

func TestChaosLosesDoublesAndStrandsNothing(t *testing.T) {
	issues, sweep := 2, "3s"
	if *fullChaos {
		issues, sweep = 50, "10s"
	}
	for database, servers := range map[string]int{"PostgreSQL": 3, "SQLite": 1} {
		t.Run(database, func(t *testing.T) {
			s, _ := beginWired(t)
			c := &chaos{story: s, dice: rand.New(rand.NewPCG(*chaosSeed, 0))}
			c.sweep = sweep
			if servers > 1 {
				c.usePostgres()
			}
			for range servers {
				c.servers = append(c.servers, c.peer(""))
			}
			began := time.Now()
			built := c.play(issues)
			c.checkTheEnd(built)
			c.mu.Lock()
			defer c.mu.Unlock()
			t.Logf("seed %d: %d issues in %s, under %d kills. Of %d webhooks, %d were dropped and %d doubled. %d tasks took %d agent calls.",
				*chaosSeed, issues, time.Since(began).Round(time.Second), c.kills.Load(), c.sent, c.dropped, c.doubled, 2*issues, len(c.asked("task")))
		})
	}
}

// play feeds in the issues at the pace of the kills, merges what is ready, and returns their numbers once all are closed.
func (c *chaos) play(issues int) (numbers []int64) {
	c.playTheAgent()
	relay := httptest.NewServer(http.HandlerFunc(c.relay))
	defer relay.Close()
	c.place.addWebhook(relay.URL)
	defer c.keepKilling()()

	const atOnce, killsAnIssue = 4, 3
	pace := time.Tick(time.Second) // faster people would cost Gitea more than the bots do
	c.waitAtLength("all issues are closed", func() int { return int(c.kills.Load()) }, func() bool {
		<-pace
		open := c.get[[]issue]("/issues?state=open&type=issues&created_by=" + string(maintainer))
		caughtUp := c.kills.Load() == c.owed.Load()
		if n := len(numbers); n < issues && len(open) < atOnce && caughtUp {
			numbers = append(numbers, c.fileAndStart(n))
			c.owed.Add(killsAnIssue)
			return false
		}
		for _, i := range open {
			if c.mergeNext(i) {
				c.owed.Add(1)
			}
		}
		return len(numbers) == issues && len(open) == 0 && caughtUp
	})
	return numbers
}

var pairName = regexp.MustCompile(`pair(\d+)`)

// playTheAgent builds each pair of files in one wave, and each fifth pair in two.
func (c *chaos) playTheAgent() {
	c.on("plan", func(asked call) act {
		pair, needs := pairName.FindString(asked.Brief), "[]"
		if strings.HasSuffix(pair, "0") || strings.HasSuffix(pair, "5") {
			needs = `["001"]`
		}
		return act{Result: fmt.Sprintf(`{"title": "write %s", "tasks": [
			{"id": "001", "title": "write the first", "files": ["%[1]s-001.txt"], "criteria": ["AC-1"]},
			{"id": "002", "title": "write the second", "files": ["%[1]s-002.txt"], "criteria": ["AC-2"], "depends_on": %s}]}`, pair, needs)}
	})
	for _, task := range []string{"001", "002"} {
		c.on("task "+task, runs(fmt.Sprintf(`echo done >"$(grep -o 'pair[0-9]*' "$WAVESTACK_SPEC" | head -n 1)-%s.txt"`, task)))
	}
}

// fileAndStart starts a third of the issues by a command, and the rest by the label.
func (c *chaos) fileAndStart(i int) int64 {
	n := c.file(fmt.Sprint("Write pair", i), fmt.Sprintf("Two files.\n\n## Acceptance criteria\n\n- [ ] pair%d-001.txt says done\n- [ ] pair%[1]d-002.txt says done\n", i))
	if i%3 == 1 {
		c.sayOn(n, "/build --autonomous")
	} else {
		c.place.label(maintainer, n, "ready-for-agent")
	}
	return n
}

// mergeNext squashes the lowest pull request of an issue in review, once the bot has moved it onto the trunk.
func (c *chaos) mergeNext(i issue) bool {
	if !slices.Contains(i.Labels, struct{ Name string }{"review"}) || len(c.commentsWith(i.Index, ":call:1 ")) == 0 {
		return false
	}
	open := c.get[[]issue]("/issues?state=open&type=pulls")
	for _, layer := range slices.Backward(open) {
		if pairName.FindString(layer.Body) == pairName.FindString(i.Body) {
			// A refusal is no fault: the bot may be restacking it just now.
			return c.pull(layer.Index).Base.Ref == "main" && c.place.merge(layer.Index, bySquash, false) == nil
		}
	}
	return false
}

// keepKilling starts the servers, and crashes one for each kill that is owed. Most kills wait for some
// step to end first, so that a slow machine still gets somewhere; the rest hit servers as they start.
func (c *chaos) keepKilling() (stop func()) {
	var supervisors []*supervisor
	for _, server := range c.servers {
		supervisors = append(supervisors, server.supervise())
	}
	dice := rand.New(rand.NewPCG(*chaosSeed, 1))
	ctx, cancel := context.WithCancel(c.Context())
	pause := func(length time.Duration) bool {
		select {
		case <-ctx.Done():
		case <-time.After(length):
		}
		return ctx.Err() == nil
	}
	var killer sync.WaitGroup
	killer.Go(func() {
		for pause(100 * time.Millisecond) {
			if c.kills.Load() == c.owed.Load() {
				continue
			}
			ended, idle := c.stepsEnded(), time.Now().Add(5*time.Second)
			for patient := dice.IntN(4) > 0; patient && c.stepsEnded() == ended; {
				patient = pause(100*time.Millisecond) && time.Now().Before(idle)
			}
			if pause(time.Duration(dice.Int64N(int64(time.Second)))) {
				supervisors[dice.IntN(len(supervisors))].crash()
				c.kills.Add(1)
			}
		}
	})
	return func() { cancel(); killer.Wait() }
}

func (c *chaos) stepsEnded() (steps int) {
	for _, server := range c.servers {
		steps += strings.Count(server.log(), "msg=step ")
	}
	return steps
}

// relay drops a fifth of the webhooks and doubles a fifth. Those that meet a dead server are lost too.
func (c *chaos) relay(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // one that is cut short fails its signature
	for _, server := range c.receivers() {
		req, _ := http.NewRequestWithContext(r.Context(), r.Method, "http://"+server.hooks+"/hooks/"+c.forgeName(), bytes.NewReader(body))
		req.Header = r.Header
		if resp, err := http.DefaultClient.Do(req); err == nil {
			_ = resp.Body.Close()
		}
	}
}

func (c *chaos) receivers() []*story {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sent++
	pick := func() *story { return c.servers[c.dice.IntN(len(c.servers))] }
	switch c.dice.IntN(5) {
	case 0:
		c.dropped++
		return nil
	case 1:
		c.doubled++
		return []*story{pick(), pick()}
	}
	return []*story{pick()}
}

var commentKind = regexp.MustCompile(`<!-- wavestack:\w+:([a-z]+)\S* -->\s*$`)

func (c *chaos) commentKinds(n int64) string {
	var kinds []string
	for _, body := range c.botComments(n) {
		kinds = append(kinds, strings.Join(commentKind.FindStringSubmatch(body)[1:], ""))
	}
	return strings.Join(kinds, " ")
}

func (c *chaos) checkTheEnd(issues []int64) {
	tickets, pulls := c.tickets(), c.pulls()
	equal(c, "tickets", len(tickets), 2*len(issues))
	for _, ticket := range tickets {
		equal(c, fmt.Sprint("ticket #", ticket.Index), ticket.State+": "+c.commentKinds(ticket.Index), "closed: closed")
	}
	files := []string{"notes.txt:one"}
	for i, n := range issues {
		files = append(files, fmt.Sprintf("pair%d-001.txt:done", i), fmt.Sprintf("pair%d-002.txt:done", i))
		equal(c, fmt.Sprint("comments on #", n), c.commentKinds(n), "status call resolution")
		c.contains(c.waitForComment(n, "## Resolution"), "shipped")
		layers := slices.DeleteFunc(slices.Clone(pulls), func(p pull) bool { return !strings.Contains(p.Body, fmt.Sprintf("pair%d-", i)) })
		equal(c, fmt.Sprint("pull requests of #", n), len(layers), 2-min(i%5, 1))
	}
	slices.Sort(files)
	equal(c, "the trunk", c.files("main"), strings.Join(files, " "))
	equal(c, "commits on the trunk", c.git("git rev-list --count origin/main"), fmt.Sprint(1+len(pulls)))
	equal(c, "branches", c.git("git branch --remotes --list '*-L*'"), "")
}
