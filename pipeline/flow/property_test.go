package flow_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"wavestack/pipeline/flow"
)

// randomFlow writes the stages of each wave with any edges at all, so most of what it gives is unsound.
func randomFlow(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	names := []string{"a", "b", "c", "d", "e"}[:2+random.IntN(4)]
	targets := slices.Concat(names, names, []string{"done", "escalate"})
	text := `planning: [{stage: readiness, role: advisor}, {stage: plan, role: tech-lead}]
each_task: [{stage: task, role: developer}]
each_wave:`
	for _, name := range names {
		keys := []string{"stage: " + name, pick("gate: checks", "gate: checks", "role: developer", "role: qa", "role: qa, produces: "+name)}
		for key, value := range [][]string{targets, targets, targets, {"0", "1", "2"}, {"[a]", "[b]"}} {
			if random.IntN([]int{3, 2, 6, 3, 8}[key]) == 0 {
				keys = append(keys, []string{"on_success", "on_failure", "on_exhausted", "retries", "includes"}[key]+": "+pick(value...))
			}
		}
		text += "\n  - {" + strings.Join(keys, ", ") + "}"
	}
	return text
}

func TestAnyFlowThatLoadsEndsWhateverItsStagesAnswer(t *testing.T) {
	random, l := rand.New(rand.NewPCG(5, 5)), library(t, nil)
	var flows []*flow.Flow
	for range 6000 {
		text := randomFlow(random)
		if f, err := l.Check("random.yaml", text); err == nil {
			f.Name, flows = text, append(flows, f)
		}
	}
	loops := slices.DeleteFunc(slices.Clone(flows), func(f *flow.Flow) bool {
		return !slices.ContainsFunc(f.Stages, func(s *flow.Stage) bool {
			return s.Point == flow.EachWave && s.Retries > 0 && f.Stage(s.OnFailure) != nil && s.OnFailure != s.Name
		})
	})
	if len(loops) < 50 {
		t.Fatalf("only %d of the %d flows that load send work back, which shows too little", len(loops), len(flows))
	}
	for _, name := range []string{"standard", "quick", "tdd", "thorough"} {
		flows = append(flows, load(t, l, name))
	}
	for _, f := range flows {
		for _, point := range flow.Points {
			for try := range 40 {
				failing := float64(try%5) / 4
				if err := checkWalk(f, point, func() bool { return random.Float64() < failing }); err != nil {
					t.Fatalf("%v, in:\n%s", err, f.Name)
				}
			}
		}
	}
}

// checkWalk holds one walk to all that loading promises.
func checkWalk(f *flow.Flow, point flow.Point, fails func() bool) error {
	longest := len(f.Stages)
	for _, s := range f.Stages {
		longest += s.Retries * len(f.Stages)
	}
	w, unchecked := flow.Walk{At: f.Entry(point)}, point == flow.EachWave
	var passed, trail []flow.Name
	for !w.Done() && !w.Escalated() {
		s := f.Stage(w.At)
		if trail = append(trail, s.Name); len(trail) > longest {
			return fmt.Errorf("%v does not end", trail)
		}
		for _, artifact := range slices.Concat(s.Includes, s.Names) {
			if p := f.Producer(artifact); p.Point == point && !slices.Contains(passed, p.Name) {
				return fmt.Errorf("%v lacks %s", trail, artifact)
			}
		}
		if fails() {
			unchecked = unchecked || s.Job == flow.Checks
			f.Fail(&w)
			continue
		}
		unchecked = s.Job != flow.Checks && (unchecked || s.Job == flow.Writing)
		passed = append(passed, s.Name)
		f.Pass(&w)
	}
	if w.Done() && (w.Spent || (unchecked && point != flow.EachTask)) {
		return fmt.Errorf("%v ends well, with its retries spent or its work unchecked", trail)
	}
	return nil
}
