package pipeline

import (
	"context"
	"slices"
	"strconv"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
)

// follow returns the steps that a course is ready for. Every stage of every flow is ordered here.
func (c *conductor) follow(course *run.Course, subject string) []run.Step {
	stage := c.Flow.Stage(course.At)
	switch {
	case stage == nil || course.Stuck():
		return nil
	case c.Ruling(course) != nil:
		c.ruled = append(c.ruled, course)
		c.do(moveOn)
		return nil
	case stage.Job == flow.Checks && c.gate(course.Head(), course.GateKey()) == nil:
		c.prove(c.ExamOf(course)) // beside the gate, which is seldom red
		return nil
	case c.Flow.Examines(course.At):
		x := c.ExamOf(course)
		if _, known := c.Faults(x); !known {
			c.examine(x)
			return nil
		}
	}
	input := c.planVersion()
	if stage.Job == flow.Judging {
		input = c.Question()
	}
	var steps []run.Step
	for _, call := range c.Pending(course) {
		round := course.Rounds[call.Stage] + len(course.Misses(call)) + 1
		steps = append(steps, run.Step{Call: call, Subject: subject, Round: round, Base: course.Head(), Input: input})
	}
	return steps
}

// lead takes a course as far as it can go, and reports whether it is done.
func (c *conductor) lead(course *run.Course, subject string) bool {
	c.spend(c.follow(course, subject)...)
	c.parkIfStuck(course, subject)
	return course.Done()
}

func (c *conductor) parkIfStuck(course *run.Course, subject string) {
	park := run.Park{Cause: run.StageFailed, Stage: course.Failed, Subject: subject, Detail: course.Failure}
	switch miss := course.Unreadable(); {
	case miss != nil:
		park.Cause, park.Stage, park.Detail = run.Unreadable, miss.Stage, miss.Failure
	case course.Blocked != "":
		park.Cause, park.Stage, park.Detail = run.StageBlocked, course.At, course.Blocked
	case !course.Escalated():
		return
	case c.Objected(course):
		park.Cause, park.Detail = run.Blockers, course.Objections()
	case course.Failure == "":
		park.Detail = course.Objections()
	}
	park.Point = c.Flow.Stage(park.Stage).Point
	c.parks = append(c.parks, park)
}

func (s *Session) moveOn(context.Context) error {
	for _, course := range conduct(s.Run).ruled {
		s.Run.MoveOn(course)
	}
	return nil
}

// waveChecked takes a merged wave through its stages. While it is only its tasks' work, what its checks find is some task's fault.
func (c *conductor) waveChecked(wave *run.Wave) bool {
	number, stage := strconv.Itoa(wave.Number), c.Flow.Stage(wave.At)
	if stage != nil && stage.Job == flow.Checks && wave.Head() == wave.Whole().Commit {
		switch gate := c.Examined(c.Gates[wave.GateKey()], c.ExamOf(&wave.Course)); {
		case gate == nil || gate.Passed():
		case c.Passed(wave.GateKey()):
			c.do(returnTasks)
			return false
		default:
			c.want(run.Step{Stage: flow.Blame, Subject: number, Base: wave.Head(), Input: c.commands()})
			return false
		}
	}
	return c.lead(&wave.Course, number)
}

// stackVerified takes the finished stack through its stages. What they change goes into the stack
// each time that they come round to their first, so that it judges what people will merge.
func (c *conductor) stackVerified() bool {
	v := &c.Verifying
	if len(c.Stack.Layers) == 0 {
		c.park(run.NothingChanged, "", "")
		return false
	}
	c.phase = run.Checking
	undelivered := slices.ContainsFunc(c.Fixes, func(f *run.Fix) bool {
		_, delivered := c.Delivered(f)
		return f.Kind == run.ForFindings && !delivered
	})
	switch {
	case undelivered || c.narrowed():
	case v.Work.Commit != "" && (v.Done() || v.At == c.Flow.Entry(flow.FinishedStack)) && c.Passed(v.GateKey()):
		c.do(placeFix)
	case v.Base == "" && !v.Done():
		if c.Stack.Tip() != "" && len(c.parks) == 0 {
			c.do(startVerifying)
		}
	case !c.lead(&v.Course, ""):
	case judgementsStale(c.Run):
		c.do(renewJudgements)
	case c.Settings.Records && !v.Recorded:
		if c.Stack.Tip() != "" {
			c.do(addRecords)
		}
	default: // people are not called to a stack that lacks its records
		_, pushed := c.Stack.Shipped[recordsKey(c.Run)]
		return pushed || !v.Recorded
	}
	return false
}
