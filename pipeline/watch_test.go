package pipeline

import (
	"testing"
	"time"

	"wavestack/pipeline/run"
	"wavestack/stack"
)

func TestARunDoesNotRestWhileItsStackWaitsOutAGrace(t *testing.T) {
	for name, c := range map[string]struct {
		stack stack.Stack
		rests bool
	}{
		"settled":                   {rests: true},
		"the forge is to restack":   {stack: stack.Stack{Awaiting: time.Now()}},
		"a layer has turned up low": {stack: stack.Stack{Layers: []*stack.Layer{{EmptySince: time.Now()}}}},
	} {
		r := &run.Run{Phase: run.InReview, Stack: c.stack, Shown: run.Shown{StatusAt: time.Now().Add(-24 * time.Hour)}}
		if rest := restOf(r); (rest > 0) != c.rests {
			t.Errorf("%s: the run rests for %s", name, rest)
		}
	}
}
