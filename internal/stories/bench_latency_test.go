package stories

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// The baseline is a plain handler, with no sandbox, store or check of trust: it reads the issue, clones, and starts the agent.
func BenchmarkWebhookToFirstAgent(b *testing.B) {
	for _, files := range []int{0, 5000} {
		b.Run(fmt.Sprint(files+len(project), " files"), func(b *testing.B) {
			s := begin(b, gitea, nil)
			s.grow(files)
			door := s.addDoorman(`"label_updated"`)
			s.startBot()
			running := make(chan time.Time, 1)
			s.on("readiness", func(call) act {
				running <- time.Now()
				return act{Result: `{"ready": false, "advice": {"verdict": "approved"}, "gaps": [{"where": "All", "problem": "It is timed.", "remedy": "None."}]}`}
			})
			round := func(baseline bool) time.Duration {
				dir := b.TempDir()
				door.diverted.Store(baseline)
				s.open(spec)
				rest()
				arrived := door.next(func() { s.label("ready-for-agent") })
				if baseline {
					s.read(s.issue)
					check(s, s.script(dir, `git clone --quiet "$REMOTE" . && WAVESTACK_STAGE=readiness "$AGENT"`))
				} else {
					s.waitForLabel("needs-info")
				}
				return (<-running).Sub(arrived)
			}
			round(false) // warms the mirror
			var bot, baseline samples
			for range 9 {
				bot.add(round(false))
				baseline.add(round(true))
			}
			compare(b, bot, baseline)
		})
	}
}

// coldWave is the git work of a wave of five: a clone for each task, its commit, the merges, and a clone for the gate.
const coldWave = `
	for n in 1 2 3 4 5; do (
		git clone --quiet --shared ../mirror task-$n && cd task-$n
		echo $n >$n.txt && git add --all && git commit --quiet -m $n && git push --quiet origin HEAD:refs/heads/$$-$n
	) & done; wait
	git clone --quiet --shared ../mirror wave && cd wave
	for n in 1 2 3 4 5; do git merge --quiet --no-edit origin/$$-$n; done
	git reset --quiet --soft origin/main && git commit --quiet -m Wave
	git clone --quiet --shared . ../gate && cd ../gate && sh test.sh`

// waitUntilIdle returns once the machine has had next to nothing to do for two seconds.
func (s *story) waitUntilIdle() {
	idleSeconds := func() float64 {
		return must(strconv.ParseFloat(strings.Fields(string(must(os.ReadFile("/proc/uptime"))(s)))[1], 64))(s)
	}
	s.waitUntil("the machine is idle", func() bool {
		before := idleSeconds()
		time.Sleep(2 * time.Second)
		return idleSeconds()-before > 2*float64(runtime.NumCPU())-0.2
	})
}

// The bot's own time is from when a wave's five agents end, all at once, until the next five are all running.
func BenchmarkOwnTimePerWave(b *testing.B) {
	const width = 5
	for _, size := range []struct{ files, waves int }{{5000, 6}, {50_000, 3}} {
		files, waves := size.files, size.waves
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			s := begin(b, gitea, map[string]string{".wavestack.yaml": quickFlow})
			var timing sync.RWMutex
			s.layWire().intercept(func(w http.ResponseWriter, r wired) {
				if strings.HasSuffix(r.URL.Path, "/git-receive-pack") { // no task waits for it, but Gitea would take their processors
					timing.RLock()
					defer timing.RUnlock()
				}
				r.pass(w)
			})
			s.addWebhook()
			s.startBot()
			s.grow(files)
			check(s, s.script(s.dir, `git clone --quiet --bare "$REMOTE" mirror`))
			running, release := make(chan struct{}), make(chan struct{})
			s.followPlan(inWaves(waves, width), func(int) { running <- struct{}{}; <-release })
			s.trigger()
			var bot, baseline samples
			var ended time.Time
			for wave := range waves {
				for range width {
					<-running
				}
				if wave > 0 {
					bot.add(time.Since(ended))
					timing.Unlock()
				}
				if wave < waves-1 {
					s.waitUntilIdle()                 // the agents think
					cold := fmt.Sprint("cold-", wave) // a file system is slower just after a large deletion
					check(s, s.script(s.dir, "mkdir "+cold+"; sync"))
					began := time.Now()
					check(s, s.script(filepath.Join(s.dir, cold), coldWave))
					baseline.add(time.Since(began))
					check(s, s.script(s.dir, "sync"))
					timing.Lock()
				}
				ended = time.Now()
				for range width {
					release <- struct{}{}
				}
			}
			s.waitForLabel("review")
			compare(b, bot, baseline)
		})
	}
}

// The baseline retargets, fetches, rebases the layers with one command, and pushes them with their old tips. It checks nothing.
func BenchmarkMergeToRestack(b *testing.B) {
	var bot, baseline samples
	for range 3 {
		bot.add(mergeToRestack(b, false))
		baseline.add(mergeToRestack(b, true))
	}
	compare(b, bot, baseline)
}

// mergeToRestack takes a new repository each time, since Gitea checks all open pull requests when the trunk moves.
func mergeToRestack(b *testing.B, byScript bool) time.Duration {
	b.Helper()
	const layers = 10
	s := begin(b, gitea, map[string]string{".wavestack.yaml": quickFlow})
	wire, door := s.layWire(), s.addDoorman(`"ref": "refs/heads/main"`)
	s.startBot()
	defer rest()
	defer s.stopBot(syscall.SIGTERM)
	s.followPlan(inWaves(layers, 1), func(int) {})
	pulls := s.stack()
	s.git("git checkout --quiet --detach origin/main") // the baseline's clone is warm too
	rest()
	pushed := make(chan time.Time, 1)
	wire.intercept(func(w http.ResponseWriter, r wired) {
		if r.pass(w); r.writes() && strings.Contains(string(r.body), "refs/heads/"+pulls[layers-1].Head.Ref) {
			pushed <- time.Now()
		}
	})
	door.diverted.Store(byScript)
	arrived := door.next(func() { s.merge(pulls[0], bySquash, false) })
	if byScript {
		s.restackByScript(pulls)
		pushed <- time.Now()
	}
	took := (<-pushed).Sub(arrived)
	s.waitForDiff(pulls[1], "main", "002.txt")
	return took
}

func (s *story) restackByScript(pulls []pull) {
	s.pull(pulls[0].Index)
	s.send(maintainer, http.MethodPatch, fmt.Sprint("/pulls/", pulls[1].Index), `{"base": "main"}`)
	var branches, kept []string
	for _, p := range pulls[1:] {
		branches, kept = append(branches, p.Head.Ref), append(kept, p.Head.Sha+":refs/kept/"+p.Head.Sha)
	}
	s.git(fmt.Sprintf(`for branch in %[1]s; do git branch --quiet $branch origin/$branch; done
		git rebase --quiet --update-refs --onto origin/main %[2]s %[3]s
		git push --quiet --atomic --force-with-lease origin %[1]s %[4]s`,
		strings.Join(branches, " "), pulls[0].Head.Sha, branches[len(branches)-1], strings.Join(kept, " ")))
}
