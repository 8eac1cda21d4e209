package stories

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// workload is a plan of twelve tasks, and how long the agent takes over each.
type workload struct {
	needs [][]int
	times []time.Duration
}

func dice(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// seededNeeds has each task need 0, 1, 1 or 2 earlier ones.
func seededNeeds(dice *rand.Rand, tasks int) (needs [][]int) {
	for i := range tasks {
		needs = append(needs, slices.Clone(dice.Perm(i)[:min(i, []int{0, 1, 1, 2}[dice.IntN(4)])]))
	}
	return needs
}

// newWorkload makes times that are log-normal, with a median of 20 s.
func newWorkload(seed uint64) workload {
	dice := dice(seed)
	w := workload{needs: seededNeeds(dice, 12)}
	for range w.needs {
		w.times = append(w.times, time.Duration(math.Exp(0.6*dice.NormFloat64())*float64(20*time.Second)))
	}
	return w
}

// criticalPath counts the agents alone, since the project's gate takes a few milliseconds.
func (w workload) criticalPath() time.Duration {
	ends := make([]time.Duration, len(w.times))
	for i, needs := range w.needs {
		for _, need := range needs {
			ends[i] = max(ends[i], ends[need])
		}
		ends[i] += w.times[i]
	}
	return slices.Max(ends)
}

// race returns a function that plays a workload, and gives the time from its first task to its last pull request.
func (w workload) race(b *testing.B, settings string, play func(*story)) func() time.Duration {
	b.Helper()
	s := begin(b, gitea, map[string]string{".wavestack.yaml": quickFlow + settings})
	door := s.addDoorman(`(?s)"action": "opened".*"merge_base"`)
	s.startBot()
	firstTask := sync.OnceValue(time.Now)
	s.followPlan(w.needs, func(task int) { firstTask(); time.Sleep(w.times[task]) })
	return func() time.Duration {
		play(s)
		rest()
		var lastPull time.Time
		for len(door.arrived) > 0 {
			lastPull = <-door.arrived
		}
		return lastPull.Sub(firstTask())
	}
}

func byBot(s *story) {
	s.trigger()
	s.waitAtLength("the stack is complete", func() int { return len(s.asked("task")) }, func() bool {
		time.Sleep(time.Second) // the doorman keeps the time
		return strings.Contains(s.labels(), "review")
	})
}

// oneByOne is a bot with one agent for each issue: one clone, no sandbox, one gate and one pull request.
func oneByOne(s *story) {
	check(s, s.script(s.TempDir(), `git clone --quiet "$REMOTE" .
		for task in $(seq -f %03g 12); do WAVESTACK_STAGE=task WAVESTACK_SUBJECT=$task "$AGENT"; done
		sh test.sh && git add --all && git commit --quiet -m Work && git push --quiet origin HEAD:work`))
	s.send(maintainer, http.MethodPost, "/pulls", `{"title": "Work", "head": "work", "base": "main"}`)
}

// The agents only sleep, so all the runs share the machine, each beginning some seconds after the last.
func BenchmarkTwelveTasks(b *testing.B) {
	const plans = 9
	var serial, waves, ahead [plans]time.Duration
	var races []func()
	for _, way := range []struct {
		took     *[plans]time.Duration
		settings string
		play     func(*story)
	}{{&serial, "", oneByOne}, {&waves, "", byBot}, {&ahead, "head_start: true\n", byBot}} {
		for seed := range plans {
			race := newWorkload(uint64(seed)).race(b, way.settings, way.play)
			races = append(races, func() { way.took[seed] = race() })
		}
	}
	var running sync.WaitGroup
	for i, race := range races {
		if running.Go(race); i >= plans {
			time.Sleep(12 * time.Second)
		}
	}
	running.Wait()
	for name, took := range map[string][plans]time.Duration{"waves": waves, "head-start": ahead} {
		var faster, overPath samples
		for seed := range plans {
			faster = append(faster, serial[seed].Seconds()/took[seed].Seconds())
			overPath = append(overPath, took[seed].Seconds()/newWorkload(uint64(seed)).criticalPath().Seconds())
		}
		faster.report(b, name+"-speedup")
		overPath.report(b, name+"-over-path")
	}
}

// unhurried is GitHub with the default spacing of writes.
type unhurried struct{ place }

func (p unhurried) login() string {
	return strings.Replace(p.place.login(), "write_interval: 1ms, ", "", 1)
}

// The agents end seconds apart, and the layers are merged one at a time, so that nothing is saved by chance.
func BenchmarkGitHubWrites(b *testing.B) {
	s := begin(b, &site{launch: githubWith(features{stacks: true, links: true}), native: true}, nil)
	b.Cleanup(s.site.stop)
	var mu sync.Mutex
	writes := map[string]int{}
	s.place.(githubPlace).Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		_, path, inRepository := strings.Cut(r.URL.Path, "/repos/"+s.repo)
		if inRepository && r.Method != http.MethodGet && !strings.Contains(r.Header.Get("Authorization"), s.place.token(maintainer)) {
			mu.Lock()
			writes[r.Method+" "+strings.Join(strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune("/0123456789", r) }), "/")]++
			mu.Unlock()
		}
		next.ServeHTTP(w, r)
	})
	s.place = unhurried{s.place}
	s.addWebhook()
	s.startBot()
	clear(writes) // the labels are made once for all runs
	s.followPlan(inWaves(3, 4), func(task int) { time.Sleep(time.Duration(1+task%4) * 4 * time.Second) })
	s.on("readiness", answers(ready))
	s.trigger()
	s.finish()
	rest()
	mu.Lock()
	defer mu.Unlock()
	total := 0
	for _, count := range writes {
		total += count
	}
	samples{float64(total)}.report(b, "writes")
	b.Log(strings.TrimPrefix(fmt.Sprint(writes), "map"))
}
