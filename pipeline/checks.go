package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// takeChecks records the checks that fail on a layer's head, except our own and those that fail on the trunk too.
func (s *Session) takeChecks(ctx context.Context, l *stack.Layer, statuses []forge.Status) (err error) {
	failing := slices.DeleteFunc(statuses, func(c forge.Status) bool { return c.State != forge.StatusFailed || c.Name == gateStatus })
	for _, commit := range slices.Compact([]git.ID{s.Run.Stack.TrunkTip, s.Run.Stack.Floor}) {
		if err != nil || len(failing) == 0 {
			break
		}
		var trunk []forge.Status
		trunk, err = s.Statuses(ctx, commit)
		failing = slices.DeleteFunc(failing, func(check forge.Status) bool {
			return slices.ContainsFunc(trunk, func(c forge.Status) bool { return c.Name == check.Name && c.State == forge.StatusFailed })
		})
	}
	if err != nil {
		return err
	}
	review := s.Run.Review(l.Number)
	known := review.Failing
	review.Failing, review.FailingAt = nil, l.Remote
	for _, check := range failing {
		point := run.Point{ID: fmt.Sprintf("check %s %d %s", check.Name, check.ID, l.Remote)}
		if i := slices.IndexFunc(known, func(p run.Point) bool { return p.ID == point.ID }); i >= 0 {
			point = known[i]
		} else {
			output, err := s.Explain(ctx, check)
			if err != nil {
				return err
			}
			point.Text = s.Leaks.Redact(strings.TrimSpace(fmt.Sprintf("The check %q failed: %s\n%s\n\n%s", check.Name, check.Description, check.URL, output)))
		}
		review.Failing = append(review.Failing, point)
	}
	return nil
}
