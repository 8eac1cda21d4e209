package stories

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// Each benchmark here plays a fixed number of rounds, with its baseline in between, and reports medians.

// samples holds one figure of each round.
type samples []float64

func (s *samples) add(d time.Duration) { *s = append(*s, float64(d)/float64(time.Millisecond)) }

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// report gives the median as a metric, and logs the spread.
func (s samples) report(b *testing.B, unit string) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(s.median(), unit)
	b.Logf("%s: median %.4g, from %.4g to %.4g in %d rounds", unit, s.median(), slices.Min(s), slices.Max(s), len(s))
}

func compare(b *testing.B, bot, baseline samples) {
	b.Helper()
	bot.report(b, "ms")
	baseline.report(b, "baseline-ms")
	b.ReportMetric(bot.median()/baseline.median(), "ratio")
}

// rest lets the work of one round end before the next is timed.
func rest() { time.Sleep(3 * time.Second) }

// doorman notes when Gitea's webhooks arrive, since the time in its queue is not the bot's.
type doorman struct {
	// arrived gets the time of each delivery that matches the awaited pattern.
	arrived chan time.Time
	// diverted keeps deliveries from the bot, while a baseline has its turn.
	diverted atomic.Bool
}

func (s *story) addDoorman(awaited string) *doorman {
	d, pattern := &doorman{arrived: make(chan time.Time, 1000)}, regexp.MustCompile(awaited)
	bot := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.hooks})
	bot.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the bot stops before Gitea has sent all
	door := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := time.Now()
		body, _ := io.ReadAll(r.Body) // the bot refuses what is cut short
		if pattern.Match(body) {
			d.arrived <- now
		}
		if r.Body = io.NopCloser(bytes.NewReader(body)); !d.diverted.Load() {
			bot.ServeHTTP(w, r)
		}
	}))
	s.Cleanup(door.Close)
	s.place.addWebhook(door.URL + "/hooks/" + s.forgeName())
	return d
}

// next does something on the forge, and returns when its webhook arrived.
func (d *doorman) next(do func()) time.Time {
	for len(d.arrived) > 0 {
		<-d.arrived
	}
	do()
	return <-d.arrived
}

// script runs a baseline's commands in a folder. They find the repository in $REMOTE, and the story's agent in $AGENT.
func (s *story) script(dir, commands string) error {
	cmd := exec.CommandContext(s.Context(), "sh", "-ec", commands)
	cmd.Dir = dir
	cmd.Env = append(personsEnv(dir), "REMOTE="+s.place.cloneURL(), "AGENT="+must(os.Executable())(s), "WAVESTACK_MODEL_URL="+s.model)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// grow pushes files of 4 KiB to the trunk.
func (s *story) grow(files int) {
	s.git(fmt.Sprintf(`git checkout --quiet main
		for n in $(seq 0 %d); do mkdir -p src/$n; done
		for n in $(seq %d); do printf '%%4096d' $n >src/$((n / 100))/$n.c; done
		git add . && git commit --quiet --allow-empty -m Grow && git push --quiet`, files/100, files))
}

// graphPlan makes a plan in which each task writes a file of its own. needs gives the tasks that each depends on, counted from 0.
func graphPlan(needs [][]int) string {
	var tasks []string
	for i, earlier := range needs {
		var ids []string
		for _, need := range earlier {
			ids = append(ids, fmt.Sprintf("%q", taskID(need)))
		}
		criteria := ""
		if i == 0 {
			criteria = `"AC-1", "AC-2", "AC-3", "AC-4"`
		}
		tasks = append(tasks, fmt.Sprintf(`{"id": %q, "title": "write %[1]s", "files": ["%[1]s.txt"], "criteria": [%s], "depends_on": [%s]}`,
			taskID(i), criteria, strings.Join(ids, ", ")))
	}
	return `{"tasks": [` + strings.Join(tasks, ",\n") + `]}`
}

func taskID(index int) string { return fmt.Sprintf("%03d", index+1) }

// inWaves gives the needs of a plan whose tasks each depend on one of the wave below.
func inWaves(waves, width int) [][]int {
	needs := make([][]int, waves*width)
	for i := width; i < len(needs); i++ {
		needs[i] = []int{i - width}
	}
	return needs
}

// followPlan has the quick flow follow a plan, with an agent that waits for think before it writes each task's file.
func (s *story) followPlan(needs [][]int, think func(task int)) {
	s.on("readiness", answers(`{"ready": true}`))
	s.on("plan", answers(graphPlan(needs)))
	for i := range needs {
		s.on("task "+taskID(i), func(call) act {
			think(i)
			return act{Script: fmt.Sprintf("echo %d >%s.txt", s.issue, taskID(i))}
		})
	}
}

// The agent answers at once, so this measures the bot and Gitea alone, in the standard flow.
func BenchmarkLabelToStack(b *testing.B) {
	for _, size := range []struct {
		name    string
		prepare func(*story)
	}{
		{"1 task", func(s *story) { s.on("plan", answers(oneTask)) }},
		{"4 tasks in 3 waves", func(*story) {}},
		{"4 tasks and 5000 files", func(s *story) { s.grow(5000) }},
		{"50 tasks in 1 wave", func(s *story) { s.wide(50) }},
	} {
		onBothDatabases(b, size.name, func(b *testing.B, s *story) {
			size.prepare(s)
			var took samples
			for range 3 {
				began := time.Now()
				s.trigger()
				s.waitForLabel("review")
				took.add(time.Since(began))
			}
			took.report(b, "ms")
		})
	}
}

func onBothDatabases(b *testing.B, name string, measure func(*testing.B, *story)) {
	b.Helper()
	for _, database := range []string{"SQLite", "PostgreSQL"} {
		b.Run(name+"/"+database, func(b *testing.B) {
			s := begin(b, gitea, nil)
			if database == "PostgreSQL" {
				s.usePostgres()
			}
			s.addWebhook()
			s.startBot()
			measure(b, s)
		})
	}
}
