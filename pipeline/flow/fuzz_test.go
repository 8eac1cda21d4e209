package flow_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"wavestack/pipeline/flow"
)

var fuzzSeeds = []string{
	`extends: standard
each_task:
  - &audit { stage: audit , role: code-reviewer , retries: 0 }
each_wave:
  - { <<: *audit , stage: second , before: code-review }
  - { stage: code-review , retries: 1 , on_exhausted: escalate }`,
	`extends: quick
finished_stack: [ { stage: last , role: qa , on_failure: escalate } ]`,
}

var fuzzWords = []string{
	"", "null", "[]", "{}", "*audit", "&audit", "-1", "99999999999", "done", "escalate", "audit", "code-review", "gate", "own", "tdd", "developer",
	"after:", "before:", "beside:", "on_success:", "on_failure:", "stage:", "role:", "gate:", "produces:", `"a\"]-->b"`, "\n", "\n---\n", "!!binary",
}

// FuzzCheck has seeds with a few words changed, which make a plain go test a short run that is the same each time.
func FuzzCheck(f *testing.F) {
	l, err := flow.NewLibrary(nil)
	if err != nil {
		f.Fatal(err)
	}
	whole, _ := l.Source("standard") // the seeds are checked below
	seeds, random := append([]string{whole}, fuzzSeeds...), rand.New(rand.NewPCG(1, 2))
	for _, seed := range seeds {
		if _, err := l.Check("own.yaml", seed); err != nil {
			f.Fatal(err)
		}
		for range 500 {
			words := strings.Split(seed, " ")
			for range 1 + random.IntN(2) {
				words[random.IntN(len(words))] = fuzzWords[random.IntN(len(fuzzWords))]
			}
			f.Add(strings.Join(words, " "))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := l.Check("own.yaml", text)
		if err != nil {
			if !strings.Contains(err.Error(), ".yaml") {
				t.Errorf("%q gave an error that names no file: %v", text, err)
			}
			return
		}
		for _, point := range flow.Points {
			for _, fails := range []bool{false, true} {
				if err := checkWalk(loaded, point, func() bool { return fails }); err != nil {
					t.Errorf("%v, in %q", err, text)
				}
			}
		}
		for line := range strings.Lines(loaded.Mermaid()) {
			if quotes := strings.Count(line, `"`); quotes != 0 && quotes != 2 {
				t.Errorf("%q breaks its graph: %s", text, line)
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	l, err := flow.NewLibrary(nil)
	if err != nil {
		b.Fatal(err)
	}
	for _, stages := range []int{9, 90} {
		text := "extends: quick\neach_task:\n"
		for i := range stages {
			text += fmt.Sprintf("  - {stage: s%d, role: code-reviewer, retries: 0}\n", i)
		}
		b.Run(fmt.Sprint(stages, " more stages"), func(b *testing.B) {
			for b.Loop() {
				if _, err := l.Check("own.yaml", text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
