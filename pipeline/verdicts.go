package pipeline

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/run"
)

// verify is a review that also rules on a batch of criteria. One that is not met is a blocker.
func (w *worker) verify(ctx context.Context) error {
	r := w.run
	answer, err := w.ask[agent.Verification](ctx)
	if err == nil {
		err = w.takeFindings(answer.Findings)
	}
	if err != nil {
		return err
	}
	x := r.ExamOf(&r.Verifying.Course)
	for _, d := range r.Batch(w.step) {
		judgement, err := w.weigh(ctx, d, r.Evidence(x, d), answer.Criteria)
		if err != nil {
			return err
		}
		if w.outcome.Judgements = append(w.outcome.Judgements, judgement); judgement.Verdict != run.Met {
			text := fmt.Sprintf("%s is %s. %s", d.ID, judgement.Verdict, judgement.Reason)
			remark := run.Remark{Severity: run.Blocker, Path: judgement.Path, Line: judgement.Line, Text: text}
			w.outcome.Findings = append(w.outcome.Findings, run.Finding{Remark: remark, Stage: w.step.Stage})
		}
	}
	return nil
}

// weigh holds the verifier's opinion on a criterion against the commit. Evidence that is not there cannot be used.
func (w *worker) weigh(ctx context.Context, d run.Demand, evidence *proof.Evidence, opinions []run.Opinion) (run.Judgement, error) {
	j := run.Judgement{Commit: w.step.Base}
	unusable := func(format string, args ...any) (run.Judgement, error) {
		return j, &agent.Failure{Cause: fmt.Errorf("the ruling on %s %s", d.ID, fmt.Sprintf(format, args...))}
	}
	// Of two rulings on one criterion, the worse counts.
	for _, opinion := range opinions {
		if strings.EqualFold(strings.TrimSpace(string(opinion.Criterion)), string(d.ID)) && (j.Verdict == "" || j.Verdict == run.Met) {
			j.Opinion = opinion
		}
	}
	if j.Criterion = d.ID; j.Verdict == "" {
		return unusable("is missing")
	} else if j.Verdict != run.Met {
		return j, nil
	}
	j.Path = path.Clean(j.Path)
	content, err := gate.ReadText(ctx, w.source.Git, j.Commit, j.Path)
	if err != nil {
		return j, err
	}
	if j.Cited, err = grounds(ctx, w.source.Git, j.Commit, j.Path, evidence); err != nil {
		return j, err
	}
	stubs, err := gate.Stubs(ctx, w.source.Git, w.run.Verifying.Floor, j.Commit, []string{j.Path})
	weak := evidence != nil && evidence.Verdict == proof.Weak
	switch {
	case j.Line < 1 || j.Line > len(slices.Collect(bytes.Lines(content))):
		return unusable("cites %s:%d, and the commit has no such line", j.Path, j.Line)
	case weak && j.TestHolds == nil:
		return unusable("lacks test_holds")
	case len(stubs) > 0:
		j.Verdict, j.Line, j.Reason = run.Unmet, stubs[0].Line, stubs[0].String()
	case weak && !*j.TestHolds:
		j.Verdict, j.Reason = run.Unmet, "Its test would pass even if the behaviour were wrong. "+j.Reason
	}
	return j, err
}

// grounds is a digest of what a judgement rests on: the file that it cites, and the proof if that is a weak one.
func grounds(ctx context.Context, repo *git.Repo, commit git.ID, cited string, evidence *proof.Evidence) (run.Digest, error) {
	files, texts := []string{cited}, []string{}
	if evidence != nil && evidence.Verdict == proof.Weak {
		files, texts = append(files, evidence.Files...), append(texts, evidence.Command, string(evidence.Without.Commit))
	}
	for _, file := range files {
		content, err := gate.ReadText(ctx, repo, commit, file)
		if err != nil {
			return "", err
		}
		texts = append(texts, string(content))
	}
	return run.DigestOf(texts...), nil
}

func foldReview(r *run.Run, step run.Step, o run.Outcome) error {
	for _, j := range o.Judgements {
		r.Verifying.Keep(j)
	}
	return foldResult(r, step, o)
}

// judgementsStale reports whether the verified stack has been pushed with a tree that its judgements were not held against.
func judgementsStale(r *run.Run) bool {
	open := r.Stack.Open()
	if len(open) == 0 || r.Stack.Stale {
		return false
	}
	top := open[len(open)-1]
	return !top.Outdated() && top.Tree != r.Verifying.Current && r.Sound(top)
}

// renewJudgements has the stack verified again if a criterion rests on a model's word, and its grounds have changed.
func (s *Session) renewJudgements(ctx context.Context) error {
	r, v, open := s.Run, &s.Run.Verifying, s.Run.Stack.Open()
	repo, err := s.commits(ctx, r.ID)
	if err != nil {
		return err
	}
	x := r.LayerExam(open[len(open)-1])
	v.Current = x.Tree
	for _, d := range x.Demands {
		j, ruled := v.Judgements[d.ID]
		if !r.RestsOnModel(x, d) || (ruled && j.Verdict != run.Met) { // a person has overruled that one
			continue
		}
		now, err := grounds(ctx, repo, x.Commit, j.Path, r.Evidence(x, d))
		if err != nil {
			return err
		}
		if now != j.Cited && (ruled || x.Commit != v.Base) {
			v.Walk, v.Base = flow.Walk{}, ""
			r.Turns++ // a flow could change the file again each time
			break
		}
	}
	return nil
}
