package pipeline

import (
	"cmp"
	"slices"
	"strconv"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// agenda is all that a run is ready for.
type agenda struct {
	phase run.Phase
	// steps is every step that should be running now.
	steps  []run.Step
	chores []chore
	parks  []run.Park
	// undecided is set if only a chore that must wait can tell which steps are wanted. They go on, and their outcomes wait too.
	undecided bool
	// ruled lists the courses that can move on.
	ruled []*run.Course
}

// conductor works out an agenda from a run's state, and from nothing else.
type conductor struct {
	*run.Run
	agenda
}

// conduct returns every action that the run is ready for.
func conduct(r *run.Run) agenda {
	c := &conductor{Run: r, phase: run.Closing}
	switch {
	case !r.Live():
		c.phase = run.Over
	case r.Ending != "":
		if r.Ending == run.Shipped {
			c.keepCheckpoints()
		}
		c.do(endRun)
	case r.Hold != nil:
		c.parks = append(c.parks, *r.Hold)
	default:
		c.tendStack()
		if r.NewSpec != "" {
			c.park(run.SpecChanged, r.NewSpec, "")
		}
		c.build()
		c.keepCheckpoints()
		c.withholdAgents()
	}
	switch {
	case r.Live() && r.Fault != "":
		c.standStill(run.Faulted, r.Fault)
	case r.Live() && r.Unreached != "" && !r.CalledOff():
		c.standStill(run.Unreached, r.Unreached)
	}
	if len(c.parks) > 0 {
		c.phase = run.Parked
	}
	return c.agenda
}

// standStill starts nothing, but what is paid for may finish.
func (c *conductor) standStill(cause run.Cause, detail string) {
	c.steps = slices.DeleteFunc(c.steps, func(step run.Step) bool { return !slices.Contains(c.Running, step) })
	if slices.Contains(c.chores, setUp) || slices.Contains(c.chores, proposeStack) {
		c.steps, c.undecided = slices.Clone(c.Running), true
	}
	c.chores, c.parks = nil, []run.Park{{Cause: cause, Detail: detail}}
}

// withholdAgents starts no more agents once the run has reached a cap, or has no model. Gates and chores go on.
func (c *conductor) withholdAgents() {
	park := cmp.Or(c.Halt, c.CapReached(c.Spent))
	if park == nil && c.Turns > c.MaxTurns() {
		park = &run.Park{Cause: run.OutOfTurns, Subject: strconv.Itoa(c.MaxTurns())}
	}
	if park == nil {
		return
	}
	wanted := len(c.steps)
	c.steps = slices.DeleteFunc(c.steps, func(step run.Step) bool { return c.Cast(step).Role != "" && !slices.Contains(c.Running, step) })
	if len(c.steps) < wanted {
		c.parks = append(c.parks, *park)
	}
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
	if step = c.WithModel(step); !slices.Contains(c.steps, step) {
		c.steps = append(c.steps, step)
	}
}

// spend wants steps that build, as many as may run at once, unless the run is parked. One that has started may finish.
func (c *conductor) spend(steps ...run.Step) {
	room := c.Settings.Limits.ParallelTasks
	for _, started := range []bool{true, false} {
		for _, step := range steps {
			if slices.Contains(c.Running, c.WithModel(step)) == started && (started || (room > 0 && len(c.parks) == 0)) {
				c.want(step)
				room--
			}
		}
	}
}

// gate returns the gate's result for a commit's tree, and wants the gate if there is none yet.
func (c *conductor) gate(commit, tree git.ID) *run.Gate {
	if c.Gates[tree] == nil {
		c.want(run.Step{Stage: flow.Gate, Subject: string(tree), Base: commit, Input: c.commands()})
	}
	return c.Gates[tree]
}

func (c *conductor) commands() run.Digest {
	return run.DigestOf(c.Settings.Setup, c.Settings.Test, c.Settings.Lint)
}

// build takes the run from its spec to its last wave. Each part reports whether it is complete.
func (c *conductor) build() {
	parts := []func() bool{c.specReady, c.planned, c.cleared, c.wavesBuilt, c.stackVerified, c.stackLanded}
	if c.DraftsSpec {
		parts = []func() bool{c.specDrafted}
	}
	for _, complete := range parts {
		if !complete() {
			return
		}
	}
	if len(c.chores)+len(c.steps)+len(c.parks) == 0 {
		c.do(finishRun)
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
	case c.Extension.Waits():
		c.park(run.Questioned, "", "")
	case c.AdvisedAgainst():
		c.park(run.Advised, string(c.Verdict.Advice.Stance), "")
	case c.Planning.Ready:
		return true
	default:
		c.lead(&c.Planning.Course, "")
	}
	return false
}

func (c *conductor) specDrafted() bool {
	if c.phase = run.Proposing; !c.SetUp {
		c.do(setUp)
		return false
	}
	return c.lead(&c.Planning.Course, "")
}

func (c *conductor) planned() bool {
	c.phase = run.Drafting
	if c.Settings.Test == "" {
		c.park(run.NoTestCommand, "", "")
		return false
	}
	if c.rulesBroken() || (!c.Planning.Adopted && c.narrowed()) {
		return false
	}
	if c.TrunkGate == nil && !c.Started() {
		c.want(run.Step{Stage: flow.TrunkGate, Base: c.Start, Input: c.commands()})
	}
	if c.Planning.Adopted || !c.lead(&c.Planning.Course, "") {
		return c.Planning.Adopted
	}
	leaves := c.Planning.Draft.Leaves()
	unknown := slices.IndexFunc(leaves, func(leaf plan.Leaf) bool {
		_, known := c.Team.Roles.Get(leaf.Role)
		return leaf.Role != "" && !known
	})
	switch splits := c.splits(leaves); {
	case len(splits) > 0:
		c.spend(splits...)
	case unknown >= 0:
		c.park(run.UnknownRole, string(leaves[unknown].Role), "")
	case c.Planning.Review == nil:
		c.do(reviewPlan)
	default:
		c.do(adoptPlan)
	}
	return false
}

func (c *conductor) planVersion() run.Digest {
	return run.DigestOf(strconv.Itoa(c.Spec.Version))
}

func (c *conductor) splits(leaves []plan.Leaf) []run.Step {
	var steps []run.Step
	for _, leaf := range leaves {
		var failures int
		if tried := c.Planning.Splits[leaf.ID]; tried != nil {
			failures = tried.Failures
		}
		if leaf.TooBig() && len(leaf.Ancestors) < c.Settings.Limits.SplitDepth && failures < run.SplitTries {
			steps = append(steps, run.Step{Stage: flow.Split, Subject: string(leaf.ID), Round: failures + 1, Base: c.Start, Input: c.planVersion()})
		}
	}
	return steps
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
	case len(open) > 0 && open[len(open)-1].Pull.Number == 0 && len(open[len(open)-1].Waves) > 0:
		c.phase = run.Building
	case c.Shown.Phase != run.InReview && slices.ContainsFunc(open, func(l *stack.Layer) bool { return l.Pull.Number == 0 || len(l.Pending) > 0 }):
		c.phase = run.Checking // people are called once there is all to see
	case len(open) > 0 || slices.ContainsFunc(c.Fixes, func(f *run.Fix) bool { return !f.Answered }):
		c.phase = run.InReview
	case c.FinalGate == nil || c.FinalGate.Commit != c.Stack.Landing:
		c.want(run.Step{Stage: flow.FinalGate, Base: c.Stack.Landing, Input: c.commands()})
	default:
		return c.trunkProved()
	}
	return false
}

func (c *conductor) trunkProved() bool {
	x := c.FinalExam()
	gate := c.Examined(c.FinalGate, x)
	if gate == nil {
		c.examine(x)
	} else if !gate.Passed() {
		c.park(run.RedLanding, c.Stack.Landing.Short(), gate.Failed().String())
	}
	return gate != nil && gate.Passed()
}
