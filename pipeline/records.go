package pipeline

import (
	"context"
	"fmt"
	"time"

	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

func recordsKey(r *run.Run) stack.ChangeKey {
	return stack.ChangeKey(fmt.Sprint("records-", r.Spec.Version))
}

// addRecords commits the spec with its trace, and the plan's decision, to the top layer.
func (s *Session) addRecords(ctx context.Context) error {
	r, tip := s.Run, s.Run.Stack.Tip()
	repo, err := s.commits(ctx, r.ID)
	if err != nil {
		return err
	}
	files := map[string]string{"docs/specs/" + r.Stack.Slug + ".md": s.Leaks.Redact(report.SpecRecord(r, time.Now()))}
	if r.Planning.Draft.Decision != nil {
		files["docs/decisions/"+r.Stack.Slug+".md"] = report.DecisionRecord(r, time.Now())
	}
	tree, err := repo.TreeWithTexts(ctx, tip, files)
	if err != nil {
		return err
	}
	title := r.Title("docs", "record the spec")
	commit, err := s.commit(ctx, repo, tree, tip, report.CommitMessage(title, ""))
	if err != nil {
		return err
	}
	top := r.Stack.Layers[len(r.Stack.Layers)-1]
	r.Stack.Add(top, title, stack.Change{Key: recordsKey(r), Commit: commit})
	r.Verifying.Recorded = true
	return nil
}
