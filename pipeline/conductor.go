package pipeline

import (
	"slices"
	"strconv"

	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

// agenda is all that a run is ready for.
type agenda struct {
	phase run.Phase
	// steps is every step that should be running now.
	steps  []run.Step
	chores []chore
	parks  []run.Park
}

// conductor works out an agenda from a run's state, and from nothing else.
type conductor struct {
	*run.Run
	agenda
}

// conduct returns every action that the run is ready for.
func conduct(r *run.Run) agenda {
	c := &conductor{Run: r, agenda: agenda{phase: run.Closing}}
	switch {
	case !r.Live():
		c.phase = run.Over
	case r.Ending != "":
		c.do(endRun)
	case r.Hold != nil:
		c.parks = append(c.parks, *r.Hold)
	default:
		c.tendStack()
		if r.NewSpec != "" {
			c.park(run.SpecChanged, r.NewSpec, "")
		}
		c.build()
	}
	if r.Live() && r.Fault != "" { // nothing starts, but what is paid for may finish
		c.steps = slices.DeleteFunc(c.steps, func(step run.Step) bool { return !slices.Contains(r.Running, step) })
		c.chores, c.parks = nil, []run.Park{{Cause: run.Faulted, Detail: r.Fault}}
	}
	if len(c.parks) > 0 {
		c.phase = run.Parked
	}
	return c.agenda
}

func (c *conductor) do(what chore) {
	if !slices.Contains(c.chores, what) {
		c.chores = append(c.chores, what)
	}
}

func (c *conductor) park(cause run.Cause, subject, detail string) {
	c.parks = append(c.parks, run.Park{Cause: cause, Subject: subject, Detail: detail})
}

func (c *conductor) want(step run.Step) {
	if !slices.Contains(c.steps, step) {
		c.steps = append(c.steps, step)
	}
}

// spend wants a step that builds, unless the run is parked. One that has started may finish.
func (c *conductor) spend(step run.Step) {
	if len(c.parks) == 0 || slices.Contains(c.Running, step) {
		c.want(step)
	}
}

// gate returns the gate's result for a commit's tree, and wants the gate if there is none yet.
func (c *conductor) gate(commit, tree git.ID) *run.Gate {
	if c.Gates[tree] == nil {
		c.want(run.Step{Stage: run.StageGate, Subject: string(tree), Base: commit, Input: c.commands()})
	}
	return c.Gates[tree]
}

func (c *conductor) commands() run.Digest {
	return run.DigestOf(c.Settings.Setup, c.Settings.Test, c.Settings.Lint)
}

// build takes the run from its spec to its last wave. Each part reports whether it is complete.
func (c *conductor) build() {
	for _, complete := range []func() bool{c.specReady, c.planned, c.cleared, c.wavesBuilt, c.stackLanded} {
		if !complete() {
			return
		}
	}
	if len(c.chores)+len(c.steps)+len(c.parks) == 0 {
		c.do(declareShipped)
	}
}

func (c *conductor) specReady() bool {
	c.phase = run.Judging
	switch {
	case len(c.Blockers) > 0:
		c.phase = run.Waiting
	case len(c.Gaps()) > 0:
		c.phase = run.Refused
	case !c.SetUp:
		c.do(setUp)
	case c.Judged():
		return true
	case c.Judging.Spent():
		c.park(run.NoVerdict, "", c.Judging.Failure)
	default:
		c.spend(run.Step{Stage: run.StageReadiness, Round: c.Judging.Failures + 1, Base: c.Start, Input: c.Question()})
	}
	return false
}

func (c *conductor) planned() bool {
	c.phase = run.Drafting
	if c.Settings.Test == "" {
		c.park(run.NoTestCommand, "", "")
		return false
	}
	if c.TrunkGate == nil && !c.Started() {
		c.want(run.Step{Stage: run.StageTrunkGate, Base: c.Start, Input: c.commands()})
	}
	p := &c.Planning
	switch {
	case p.Adopted:
		return true
	case p.Draft == nil && p.Failures >= run.PlanTries:
		c.park(run.NoPlan, "", p.Failure)
	case p.Draft == nil:
		c.spend(run.Step{Stage: run.StagePlan, Round: p.Failures + 1, Base: c.Start, Input: c.planVersion()})
	default:
		splits := c.splits()
		for _, step := range splits[:min(len(splits), c.Settings.Limits.ParallelTasks)] {
			c.spend(step)
		}
		if len(splits) == 0 {
			c.do(adoptPlan)
		}
	}
	return false
}

func (c *conductor) planVersion() run.Digest {
	return run.DigestOf(strconv.Itoa(c.Spec.Version))
}

func (c *conductor) splits() []run.Step {
	var steps []run.Step
	for _, leaf := range c.Planning.Draft.Leaves() {
		var failures int
		if tried := c.Planning.Splits[leaf.ID]; tried != nil {
			failures = tried.Failures
		}
		if leaf.TooBig() && leaf.Depth < c.Settings.Limits.SplitDepth && failures < run.PlanTries {
			steps = append(steps, run.Step{Stage: run.StageSplit, Subject: string(leaf.ID), Round: failures + 1, Base: c.Start, Input: c.planVersion()})
		}
	}
	return c.runningFirst(steps)
}

// runningFirst keeps a limit on steps from stopping one that has started.
func (c *conductor) runningFirst(steps []run.Step) []run.Step {
	idle := func(step run.Step) bool { return !slices.Contains(c.Running, step) }
	running := slices.DeleteFunc(slices.Clone(steps), idle)
	return append(running, slices.DeleteFunc(steps, func(step run.Step) bool { return !idle(step) })...)
}

// cleared is the last stop before tasks are paid for.
func (c *conductor) cleared() bool {
	switch {
	case c.TrunkGate == nil && !c.Started():
	case !c.Started() && !c.TrunkGate.Passed() && !c.OnRedTrunk:
		c.park(run.RedTrunk, c.Start.Short(), c.TrunkGate.Failed().String())
	case !c.Approved && !c.Unattended:
		c.phase = run.AwaitingApproval
	default:
		return true
	}
	return false
}

func (c *conductor) stackLanded() bool {
	open := c.Stack.Open()
	c.phase = run.Closing
	switch {
	case len(c.Stack.Layers) == 0:
		c.park(run.NothingChanged, "", "")
	case len(open) > 0 && open[len(open)-1].Pull.Number == 0 && len(open[len(open)-1].Waves) > 0:
		c.phase = run.Building
	case len(open) > 0 || slices.ContainsFunc(c.Fixes, func(f *run.Fix) bool { return !f.Answered }):
		c.phase = run.InReview
	case c.FinalGate == nil || c.FinalGate.Commit != c.Stack.Landing:
		c.want(run.Step{Stage: run.StageFinalGate, Base: c.Stack.Landing, Input: c.commands()})
	case !c.FinalGate.Passed():
		c.park(run.RedLanding, c.Stack.Landing.Short(), c.FinalGate.Failed().String())
	default:
		return true
	}
	return false
}
