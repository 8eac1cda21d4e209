package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/tamper"
)

// prove wants the step for the commands of an exam that have not been run.
func (c *conductor) prove(x *run.Exam) {
	if x == nil {
		return
	}
	if rest := c.Unseen(x); rest.Runs() {
		input := run.DigestOf(fmt.Sprint(rest.Demands, rest.Rules, rest.Wires))
		c.want(run.Step{Stage: flow.Proofs, Subject: x.Subject, Base: x.Commit, Input: input})
	}
}

// examine wants the steps for what has not been seen of an exam.
func (c *conductor) examine(x *run.Exam) {
	if x == nil {
		return
	}
	c.prove(x)
	rest := c.Unseen(x)
	switch {
	case len(rest.Tampering) == 0:
	case c.Consenting.Spent():
		c.park(run.NoConsent, x.Subject, c.Consenting.Failure)
	default:
		input := run.DigestOf(fmt.Sprint(rest.Tampering))
		c.want(run.Step{Stage: flow.TestChanges, Subject: x.Subject, Round: c.Consenting.Failures + 1, Base: x.Commit, Input: input})
	}
}

// unseen returns what the step is to find out. That is nothing if the run has moved on, and the step is about to be stopped.
func (w *worker) unseen() *run.Exam {
	if x := w.run.Exam(w.step.Subject); x != nil && x.Commit == w.step.Base {
		return w.run.Unseen(x)
	}
	return &run.Exam{}
}

func (w *worker) prove(ctx context.Context) error {
	r, x, seen := w.run, w.unseen(), &w.outcome.Seen
	seen.Proofs, seen.Rules = map[run.Digest]proof.Evidence{}, map[run.Digest]rules.Result{}
	prover := gate.NewProver(w.source, r.Settings.Commands)
	for _, earlier := range r.Seen.Proofs {
		prover.Recall(earlier)
	}
	var claims []proof.Evidence
	for _, d := range x.Demands {
		claims = append(claims, proof.Evidence{Claim: d.Claim, Kept: d.Trial().Kept, Base: r.Origin, Commit: x.Commit})
	}
	evidence, err := prover.Prove(ctx, claims)
	if err != nil {
		return err
	}
	for i, d := range x.Demands {
		seen.Proofs[run.Key(x, d.Trial())] = evidence[i]
	}
	for _, command := range x.Rules {
		result, err := prover.Obey(ctx, x.Commit, command)
		if err != nil {
			return err
		}
		seen.Rules[run.Key(x, command)] = result
	}
	for _, wire := range x.Wires {
		result, err := gate.Wired(ctx, w.source.Git, r.Origin, x.Commit, wire)
		if err != nil {
			return err
		}
		seen.Rules[run.Key(x, wire)] = result
	}
	return nil
}

// consent asks a reviewer whether the spec requires the changes to tests that the plan did not foresee.
func (w *worker) consent(ctx context.Context) error {
	items := w.unseen().Tampering
	if len(items) == 0 {
		return nil
	}
	answer, err := w.ask[agent.Consents](ctx)
	if err != nil {
		return err
	}
	w.outcome.Seen.Consents = map[run.Digest]run.Consent{}
	for i, file := range tamper.ByFile(items) {
		at := slices.IndexFunc(answer.Files, func(c agent.Consent) bool { return c.Number == i+1 && strings.TrimSpace(c.Reason) != "" })
		if at < 0 {
			return &agent.Failure{Cause: fmt.Errorf("there is no ruling with a reason on file %d, %s", i+1, file[0].Path)}
		}
		for _, item := range file {
			w.outcome.Seen.Consents[run.ConsentKey(item)] = run.Consent{Given: answer.Files[at].Required, Reason: answer.Files[at].Reason}
		}
	}
	return nil
}

func foldSeen(r *run.Run, step run.Step, o run.Outcome) error {
	if r.Seen.Add(o.Seen); step.Stage == flow.TestChanges {
		r.Consenting = run.Attempts{}
	}
	return nil
}

// tampering lists what a change does to the tests that were there before it, and to what the gates and the rules run on.
func tampering(ctx context.Context, repo *git.Repo, r *run.Run, base, commit git.ID) ([]tamper.Item, error) {
	commands := []string{r.Settings.Setup, r.Settings.Test, r.Settings.Lint}
	for _, rule := range slices.Concat(r.Rules.EachWave, r.Rules.FinishedStack) {
		commands = append(commands, rule.Run)
	}
	return gate.Tampering(ctx, repo, base, commit, commands)
}

// returnTasks hands each fault of a freshly merged wave to its task, or else to the one that sees all the others.
// They start again on top of the sound tasks that were merged before them.
func (s *Session) returnTasks(context.Context) error {
	r, wave := s.Run, s.Run.CurrentWave()
	faults, _ := r.Faults(r.ExamOf(&wave.Course))
	tasks := r.InMergeOrder(run.IDs(r.TasksOf(wave.Number))...)
	owed := map[plan.ID][]run.Fault{}
	for _, fault := range faults {
		if !slices.Contains(run.IDs(tasks), fault.Task) {
			fault.Task = wave.Whole().Task
		}
		owed[fault.Task] = append(owed[fault.Task], fault)
	}
	var sound []plan.ID
	for _, t := range tasks {
		switch dropped := droppedIn(owed[t.ID]); {
		case len(owed[t.ID]) == 0:
			sound = append(sound, t.ID)
		case len(dropped) > 0 && t.Returned: // it has been told, so this is no slip
			t.Work.Narrowed = append(t.Work.Narrowed, dropped...)
		default:
			r.Redo(t, sound...)
			r.Fail(&t.Course, run.Describe(run.Points(owed[t.ID])))
			t.Returned = true
		}
	}
	wave.Restart(wave.Base)
	return nil
}

func droppedIn(faults []run.Fault) []run.Narrowing {
	var dropped []run.Narrowing
	for _, fault := range faults {
		if fault.Dropped != nil {
			dropped = append(dropped, run.Narrowing{Criterion: *fault.Dropped, How: "It was dropped: the agent named no proof of it, even when it was sent back."})
		}
	}
	return dropped
}

// narrowed parks the run while a criterion is dropped or narrowed, and nobody has said why.
func (c *conductor) narrowed() bool {
	var ids, lines []string
	for _, n := range c.Narrowings() {
		ids, lines = append(ids, string(n.Criterion.ID)), append(lines, n.String())
	}
	if len(ids) > 0 {
		c.park(run.Narrowed, strings.Join(slices.Compact(ids), ", "), strings.Join(lines, "\n"))
	}
	return len(ids) > 0
}

var errUnchanged = errors.New("the agent reported success and changed nothing, so no test can fail without its work and pass with it")

// claimsInVain reports whether a task says that the untouched trunk delivers a criterion that needs a proof.
func claimsInVain(r *run.Run, t *run.Task, more *run.Work) bool {
	return cmp.Or(more.Commit, t.Head()) == r.Origin && len(more.Narrowed) == 0 &&
		slices.ContainsFunc(t.Owns, func(c spec.Criterion) bool { return r.Showing(c) == run.ByProof && r.Waiver(c) == nil })
}
