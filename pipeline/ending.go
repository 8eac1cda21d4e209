package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

func (s *Session) declareShipped(context.Context) error {
	s.Run.Ending = run.Shipped
	return nil
}

func (s *Session) endRun(ctx context.Context) error {
	r := s.Run
	err := errors.Join(unlessGone(s.showLabels(ctx)), s.closeTickets(ctx))
	if err == nil && r.Ending == run.Cancelled {
		err = s.closeUnfinished(ctx)
	} else if err == nil {
		err = s.resolve(ctx)
	}
	if err != nil {
		return err
	}
	r.Ended = time.Now()
	return os.RemoveAll(s.runDir(r.ID))
}

// closeUnfinished leaves the branches.
func (s *Session) closeUnfinished(ctx context.Context) error {
	r := s.Run
	for _, l := range r.Stack.Layers {
		if l.Pull.State != forge.PullOpen {
			continue
		}
		if err := s.closeWith(ctx, l.Pull.Number, report.Cancelled(r)); err != nil {
			return err
		}
		l.Pull.State = forge.PullClosed
	}
	if err := s.closeObsolete(ctx); err != nil {
		return err
	}
	for _, t := range r.Tasks {
		if t.Ticket == 0 || t.Ticket == r.Issue.Number || t.TicketClosed {
			continue
		}
		if err := s.closeWith(ctx, t.Ticket, report.Cancelled(r)); err != nil {
			return err
		}
		t.TicketClosed = true
	}
	return nil
}

// resolve posts the Resolution, and closes the issue if the run has shipped.
func (s *Session) resolve(ctx context.Context) error {
	r := s.Run
	if len(r.Gaps()) > 0 && !r.Started() { // the refusal has said all there is
		return nil
	}
	issue, err := s.Issue(ctx, r.Issue.Number)
	if err != nil {
		return unlessGone(err)
	}
	resolution := run.Notice{On: issue.Number, Key: fmt.Sprintf("%s:resolution:%d", r.ID, r.Revivals), Body: report.Resolution(r, time.Now())}
	if _, err := s.post(ctx, resolution); err != nil {
		return err
	}
	if r.Ending != run.Shipped || issue.HasLabel(string(r.Settings.Labels.Recurring)) {
		return nil
	}
	return s.Close(ctx, issue.Number)
}
