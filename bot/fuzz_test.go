package bot

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"wavestack/internal/markdown"
	"wavestack/pipeline/run"
)

var fuzzPieces = []string{
	" ", " ", " ", " ", "\n", "\n\n", "\r", "\t", "\x00", "\xff", "\u00a0", "\u200b", "\u2003", "\v", "İ", "/build", "/spec", "／Build", "/biuld",
	"approve", "replan", "fix", "skip", "resume", "task", "001", "docs/spec.md", "../..", "--autonomous", "—flow", "--flow=", "--max-turns",
	"--goal-condition", "--budget", "--skip-review-gate", "--", "-", "=", "0", "-1", "12.5", "$", "NaN", "1e9", "99999999999999999999",
	`"`, "“", "'", "`", "```", "**", ".", ":", "> ", "- ", "<!--", "-->", "<details>", "[", "](",
}

// FuzzCommand has seeds of mixed pieces, which make a plain go test a short run that is the same each time.
func FuzzCommand(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	openings := []string{"", "/build", "/build ", "/build resume ", "/build skip ", "/build fix", "/build --max-turns ", "/build resume --budget "}
	for i := range 3000 {
		text := openings[i%len(openings)]
		for range random.IntN(8) {
			text += fuzzPieces[random.IntN(len(fuzzPieces))]
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if cmd := commandIn(text); cmd != nil && cmd.err == nil {
			handled := slices.ContainsFunc(handlers(), func(h handler) bool { return h.verb == cmd.verb })
			if !handled || !(cmd.budget >= 0 && cmd.budget < 1e7) || cmd.goal.MaxTurns < 0 || cmd.goal.MaxTurns > run.MaxTurns {
				t.Errorf("%q gave %+v", text, cmd)
			}
		}
		if len(text) > maxCommandComment/8 { // an error, not silence, answers what may be a command and is too long to read
			return
		}
		// These are the ways in which other people's text comes into a comment.
		for _, quoted := range []string{markdown.Fence(text), markdown.Line(text), "> " + strings.ReplaceAll(lineEnds.Replace(text), "\n", "\n> ")} {
			if cmd := commandIn(quoted); cmd != nil {
				t.Errorf("%q gave the command %+v", quoted, cmd)
			}
		}
	})
}

func BenchmarkCommand(b *testing.B) {
	for name, piece := range map[string]string{"prose": "Please keep the *old* flag working.\n", "unclosed spans": "[a](<b `` <!-- "} {
		for _, size := range []int{2 << 10, 20 << 10, maxCommandComment - 100} {
			text := "/build replan\n" + strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%s/%d KiB", name, size>>10), func(b *testing.B) {
				for b.Loop() {
					commandIn(text)
				}
			})
		}
	}
}
