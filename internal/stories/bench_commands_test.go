package stories

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Each time is that of the whole program, with its start.
func BenchmarkOfflineCommands(b *testing.B) {
	const criterion = "- [ ] Field %d of `export.csv` is *quoted* if it holds a comma, as [the format](https://example.com/csv) says\n"
	specOf := func(size int) string {
		var text strings.Builder
		for n := 0; text.Len() < size; n++ {
			if n%20 == 0 {
				fmt.Fprintf(&text, "\n## Part %d\n\n%s\n\n### Acceptance criteria\n\n", n, strings.Repeat("People want their data in a spreadsheet. ", 40))
			}
			fmt.Fprintf(&text, criterion, n)
		}
		return text.String()
	}
	for _, c := range []struct{ command, size, input string }{
		{"plan", "1000 tasks", graphPlan(seededNeeds(dice(1), 1000))},
		{"plan", "10000 tasks", graphPlan(seededNeeds(dice(1), 10_000))},
		{"spec", "1 MB", specOf(1e6)},
		{"spec", "10 MB", specOf(1e7)},
		{"flow check", "1 stage", "extends: standard\nplanning:\n  - {stage: survey, role: researcher, produces: survey}\n"},
	} {
		b.Run(c.command+"/"+c.size, func(b *testing.B) {
			s := &story{TB: b, dir: b.TempDir()}
			program, args := program(b), append(strings.Fields(c.command), s.write("input.yaml", c.input), "--json")
			var took samples
			for range 9 {
				began := time.Now()
				check(b, exec.CommandContext(b.Context(), program, args...).Run())
				took.add(time.Since(began))
			}
			took.report(b, "ms")
		})
	}
}

// The time is from the webhook of a command to that of its answer, on a run in review.
func BenchmarkCommentCommands(b *testing.B) {
	for name, plan := range map[string][][]int{"1 task": inWaves(1, 1), "50 tasks in 10 layers": inWaves(10, 5)} {
		onBothDatabases(b, name, func(b *testing.B, s *story) {
			door := s.addDoorman(`"body": "(/build |.*wavestack:reply:)`)
			door.diverted.Store(true) // the bot has a webhook of its own
			s.followPlan(plan, func(int) {})
			s.build("/build --autonomous --flow quick")
			s.waitForLabel("review")
			rest()
			for _, command := range []string{"help", "status", "resume"} {
				var took samples
				for range 5 {
					asked := door.next(func() { s.say("/build " + command) })
					took.add((<-door.arrived).Sub(asked))
					time.Sleep(time.Second)
				}
				took.report(b, command+"-ms")
			}
			for _, command := range []string{"list", "export"} {
				var took samples
				for range 5 {
					began := time.Now()
					s.runs(map[string][]string{"list": {"list"}, "export": {"export", fmt.Sprint(s.repo, "#", s.issue)}}[command]...)
					took.add(time.Since(began))
				}
				took.report(b, "runs-"+command+"-ms")
			}
		})
	}
}
