package pipeline

import (
	"context"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/run"
)

func (s *Session) loadRules(ctx context.Context, commit git.ID) (*rules.Rules, error) {
	repo, err := s.commits(ctx, s.Run.ID)
	if err != nil {
		return nil, err
	}
	files, err := repo.Snapshot(ctx, commit)
	if err != nil {
		return nil, err
	}
	return rules.Load(s.Run.Settings.Checks, files, s.Run.Spec.Text)
}

// readRules takes the project's rules from a commit of the default branch. A plan that is not adopted yet must face them anew.
func (s *Session) readRules(ctx context.Context, commit git.ID) error {
	book, err := s.loadRules(ctx, commit)
	if err != nil {
		return err
	}
	r := s.Run
	r.Rules = run.Rulebook{
		Commit: commit, Designs: book.DesignDocuments(), OfSpec: book.BeforePlan(), EachWave: book.WaveCommands(), FinishedStack: book.StackCommands(),
	}
	if !r.Planning.Adopted {
		r.Planning.Review = nil
	}
	return nil
}

// reviewPlan holds the draft against the project's rules. Their questions are answered in maintainers' comments.
func (s *Session) reviewPlan(ctx context.Context) error {
	r := s.Run
	book, err := s.loadRules(ctx, r.Rules.Commit)
	if err != nil {
		return err
	}
	var tasks []plan.Task
	for _, leaf := range r.Planning.Draft.Leaves() {
		tasks = append(tasks, leaf.Task)
	}
	var answers []string
	for _, note := range r.Notes {
		answers = append(answers, note.Text)
	}
	r.Planning.Review = &run.PlanReview{}
	r.Planning.Review.Results, r.Planning.Review.Wires = book.AfterPlan(tasks, r.Criteria(), strings.Join(answers, "\n"))
	return nil
}

// rulesBroken parks the run for each of the project's checks that blocks its spec or its plan.
func (c *conductor) rulesBroken() bool {
	broken := rules.Blocking(c.EarlyResults())
	for _, result := range broken {
		if i := slices.IndexFunc(c.parks, func(p run.Park) bool { return p.Subject == string(result.Check) }); i >= 0 {
			c.parks[i].Detail += "\n" + result.Reason
		} else {
			c.park(run.RuleBroken, string(result.Check), result.Reason)
		}
	}
	return len(broken) > 0
}

// wire puts each navigation file in the scope of the task that must link from it. That can move tasks to later waves.
func wire(draft *run.Draft, wires []rules.Wire) {
	for i, task := range draft.Tasks {
		for _, w := range wires {
			if w.Task == task.ID && w.Parent != "" && !plan.Covers(draft.Tasks[i].Files, w.Parent) {
				draft.Tasks[i].Files = append(draft.Tasks[i].Files, w.Parent)
			}
		}
	}
}
