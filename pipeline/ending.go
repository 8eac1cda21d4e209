package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

func (s *Session) finishRun(context.Context) error {
	r := s.Run
	if r.Ending = run.Shipped; r.DraftsSpec {
		key, body := report.ProposalKey(r), report.Proposal(r)
		r.Ending, s.Thread.Proposals = run.Proposed, append(s.Thread.Proposals, run.DigestOf(key.Mark(body)))
		s.Reply(r.Issue.Number, string(key), body)
	}
	return nil
}

func (s *Session) endRun(ctx context.Context) error {
	r := s.Run
	err := errors.Join(s.Display(ctx, func() error { return s.showLabels(ctx) }), s.closeTickets(ctx))
	if err == nil && r.Ending == run.Cancelled {
		err = s.closeUnfinished(ctx)
	} else if err == nil {
		err = s.resolve(ctx)
	}
	if err != nil {
		return err
	}
	r.Ended = time.Now()
	return s.dropCache(r.ID)
}

// closeUnfinished leaves the branches.
func (s *Session) closeUnfinished(ctx context.Context) error {
	r := s.Run
	if err := errors.Join(s.FindLostTickets(ctx), s.findLostPull(ctx)); err != nil {
		return err
	}
	for _, l := range r.Stack.Layers {
		if l.Pull.State != forge.PullOpen {
			continue
		}
		if err := s.closeWith(ctx, l.Pull.Number, forge.NotPlanned, report.Cancelled(r)); err != nil {
			return err
		}
		l.Pull.State = forge.PullClosed
	}
	if err := s.closeObsolete(ctx); err != nil {
		return err
	}
	for _, t := range r.Planned() {
		if t.Ticket == 0 || t.Ticket == r.Issue.Number || t.TicketClosed {
			continue
		}
		if err := s.closeWith(ctx, t.Ticket, forge.NotPlanned, report.Cancelled(r)); err != nil {
			return err
		}
		t.TicketClosed = true
	}
	return nil
}

// resolve posts the Resolution, and closes the issue if the run has shipped all of it.
func (s *Session) resolve(ctx context.Context) error {
	r := s.Run
	if r.DraftsSpec || (len(r.Gaps()) > 0 && !r.Started()) { // the draft or the refusal has said all there is
		return nil
	}
	issue, err := s.Issue(ctx, r.Issue.Number)
	if err != nil {
		return s.unlessDeleted(ctx, err)
	}
	for _, t := range r.Deferred { // a follow-up blocks nothing
		if t.Ticket != 0 {
			if err := s.unlessDeleted(ctx, s.Unblock(ctx, t.Ticket)); err != nil {
				return err
			}
		}
	}
	resolution := run.Notice{On: issue.Number, Key: fmt.Sprintf("%s:resolution:%d", r.ID, r.Revivals), Body: report.Resolution(r, time.Now())}
	if _, err := s.post(ctx, resolution); err != nil {
		return err
	}
	if r.Ending != run.Shipped || len(r.Deferred) > 0 || issue.HasLabel(string(r.Settings.Labels.Recurring)) {
		return nil
	}
	return s.Close(ctx, issue.Number, forge.Completed)
}
