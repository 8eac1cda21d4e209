package pipeline

import (
	"slices"
	"strconv"
	"strings"

	"wavestack/forge"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// checkRounds is how often the forge's failing checks on one layer go to an agent.
const checkRounds = 2

// tendStack keeps the published layers right. It goes on while the build is
// parked, because people still review and merge them.
func (c *conductor) tendStack() {
	s := &c.Stack
	if s.Stale {
		c.do(proposeStack)
		return
	}
	whole := true
	for _, l := range s.Open() {
		if l.Pull.State == forge.PullClosed {
			c.park(run.PullClosed, l.Pull.Number.String(), "")
			whole = false
		}
	}
	if whole {
		c.resolveConflict()
		c.gateLayers()
		c.fixLayers()
		c.publishLayers()
	}
	if len(closable(c.Run)) > 0 {
		c.do(closeTickets)
	}
}

func (c *conductor) resolveConflict() {
	switch conflict := c.Stack.Conflict; {
	case conflict == nil:
	case c.Resolving.Spent():
		c.park(run.Unresolved, c.Stack.Layer(conflict.Layer).Name(), "Files: "+strings.Join(conflict.Files, ", ")+"\n\n"+c.Resolving.Failure)
	case c.Stack.Settled():
		c.want(run.Step{Stage: flow.Resolve, Subject: strconv.Itoa(conflict.Layer), Round: c.Resolving.Failures + 1, Base: conflict.Marked})
	}
}

// gateLayers gates all layers at once, but acts only on the lowest that is red: those above inherit its fault.
func (c *conductor) gateLayers() {
	for _, l := range c.Stack.Open() {
		if l.Tree != "" && l.EmptySince.IsZero() {
			if gate := c.gate(l.Proposed.Head, l.Tree); gate != nil && gate.Passed() {
				c.examine(c.LayerExam(l))
			}
		}
	}
	l := redLayer(c.Run)
	switch {
	case l == nil:
	case pendingFix(c.Run, l) != nil:
		c.do(rejectFix)
	case openFix(c.Run, l) != nil: // its agent will meet the failure too
	case !c.floorSound():
	case l.Proposed.Head == l.Remote: // a person pushed it, and may not have finished
		c.park(run.RedLayer, l.Name(), c.LayerGate(l).Failed().String())
	default:
		c.do(repairLayer)
	}
}

// floorSound reports whether a red layer has itself to blame, and not the trunk commit that it stands on.
func (c *conductor) floorSound() bool {
	s := &c.Stack
	if s.Floor == c.Start {
		return true
	}
	switch gate := c.gate(s.Floor, s.Floor); {
	case gate == nil:
	case gate.Passed():
		return true
	case s.Floor != s.TrunkTip:
		c.do(followTrunk)
	default:
		c.park(run.RedFloor, "", gate.Failed().String())
	}
	return false
}

// redLayer returns the lowest layer whose gate is red, once those below are known to be green.
func redLayer(r *run.Run) *stack.Layer {
	for _, l := range r.Stack.Open() {
		gate := r.LayerGate(l)
		if gate == nil {
			return nil
		}
		if !gate.Passed() {
			return l
		}
	}
	return nil
}

// pendingFix returns the last fix whose commit waits to be pushed to the layer.
func pendingFix(r *run.Run, l *stack.Layer) *run.Fix {
	for _, f := range slices.Backward(r.Fixes) {
		if f.Awaits(l) {
			return f
		}
	}
	return nil
}

// openFix returns the layer's fix that has not been delivered yet. A layer has one at a time.
func openFix(r *run.Run, l *stack.Layer) *run.Fix {
	for _, f := range r.Fixes {
		if _, delivered := r.Delivered(f); !delivered && r.Stack.Home(f.Layer) == l {
			return f
		}
	}
	return nil
}

func (c *conductor) fixLayers() {
	for _, f := range c.Fixes {
		l := c.Stack.Home(f.Layer)
		_, delivered := c.Delivered(f)
		switch {
		case f.Answered:
		case answerDue(c.Run, f):
			c.do(answerFixes)
		case delivered:
		case f.Work != nil:
		case moot(c.Run, f):
			c.do(dropFixes)
		case f.Spent():
			c.park(run.FixFailed, l.Name(), f.Failure)
		case f.Base != "":
			c.want(run.Step{Stage: flow.Fix, Subject: strconv.Itoa(f.Number), Round: f.Failures + 1, Base: f.Base})
		case l.Proposed.Head != "":
			c.do(startFixes)
		}
	}
	for _, l := range c.Stack.Open() {
		if review := c.Review(l.Number); len(review.Asked) > 0 && review.Rounds[run.ForFeedback] >= c.Settings.Limits.FixRounds {
			c.park(run.TooManyRounds, l.Name(), "")
		} else if feedbackDue(c.Run, l) {
			c.do(startFixes)
		}
	}
	if l := failingLayer(c.Run); l != nil {
		if review := c.Review(l.Number); review.Rounds[run.ForChecks] >= checkRounds {
			c.park(run.RedChecks, l.Name(), review.Failing[0].Text)
		} else {
			c.do(fixChecks)
		}
	}
}

func answerDue(r *run.Run, f *run.Fix) bool {
	_, delivered := r.Delivered(f)
	_, awaited := r.PullOf(f)
	return delivered && !awaited && !f.Answered
}

// feedbackDue reports whether a layer's feedback can go to an agent. New feedback also revives a fix that has failed.
func feedbackDue(r *run.Run, l *stack.Layer) bool {
	review, open := r.Review(l.Number), openFix(r, l)
	return len(review.Asked) > 0 && review.Rounds[run.ForFeedback] < r.Settings.Limits.FixRounds &&
		(open == nil || (open.Work == nil && open.Spent()))
}

// moot reports whether a fix that has no work yet is no longer needed.
func moot(r *run.Run, f *run.Fix) bool {
	l := r.Stack.Home(f.Layer)
	switch {
	case f.Work != nil:
		return false
	case l.Retired():
		return f.Spent() || (f.Kind != run.ForFeedback && f.Kind != run.ForFindings)
	case f.Kind == run.ForGate:
		return r.Sound(l)
	}
	return f.Kind == run.ForChecks && f.Spent() && len(r.Failing(l)) == 0
}

// failingLayer returns the lowest layer that the forge's checks fail, unless a push is on its way to it or below it.
func failingLayer(r *run.Run) *stack.Layer {
	for _, l := range r.Stack.Open() {
		if l.Outdated() || openFix(r, l) != nil || len(r.Review(l.Number).Asked) > 0 {
			return nil
		}
		if len(r.Failing(l)) > 0 {
			return l
		}
	}
	return nil
}

// publishLayers gives the forge its writes in the order that is safe: retarget, push, open, and only then delete.
func (c *conductor) publishLayers() {
	s := &c.Stack
	_, unlinked := s.Unlinked()
	for _, need := range []struct {
		what chore
		due  bool
	}{
		{retargetPulls, len(s.Mistargeted()) > 0},
		{pushLayers, len(s.Publishable(c.Proven)) > 0},
		{openPull, unopened(s) != nil},
		{linkPulls, unlinked},
		{markLayers, slices.ContainsFunc(s.Open(), func(l *stack.Layer) bool { return unmarked(c.Run, l) })},
		{closeEmptyPulls, slices.ContainsFunc(s.Layers, leftOpen)},
		{pruneBranches, len(s.Prunable()) > 0},
	} {
		if need.due {
			c.do(need.what)
		}
	}
}

// unopened returns the lowest layer that is on the forge and has no pull request.
func unopened(s *stack.Stack) *stack.Layer {
	for _, l := range s.Open() {
		if l.Pull.Number == 0 && !l.Outdated() {
			return l
		}
	}
	return nil
}

// unmarked reports whether the layer's head has a gate's result and no status that shows it.
func unmarked(r *run.Run, l *stack.Layer) bool {
	gate := r.LayerGate(l)
	return !l.Outdated() && gate != nil && r.Review(l.Number).Marked != statusDigest(l, gate)
}

// leftOpen reports whether the layer's work went elsewhere while its pull request stayed open.
func leftOpen(l *stack.Layer) bool { return l.Retired() && l.Pull.State == forge.PullOpen }
