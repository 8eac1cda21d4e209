package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"wavestack/forge"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// show brings what people see up to date with the state: the status comment,
// the pull requests' bodies, the labels and, last, a call for a person.
func (s *Session) show(ctx context.Context) error {
	if err := s.flush(ctx); err != nil {
		return err
	}
	if s.Run == nil {
		return s.planRetry(ctx)
	}
	for _, part := range []action{(*Session).showStatus, (*Session).showPulls, (*Session).showLabels, (*Session).callForPerson} {
		if err := s.Display(ctx, func() error { return part(s, ctx) }); err != nil {
			return err
		}
	}
	if err := s.flush(ctx); err != nil {
		return err
	}
	return s.planRetry(ctx)
}

// unlessGone takes it as no error that a person has deleted what was to be written to.
func unlessGone(err error) error {
	if errors.Is(err, forge.ErrNotFound) {
		return nil
	}
	return err
}

// Reply queues a comment. It is posted once, whatever happens, if the session saves at all.
func (s *Session) Reply(on forge.Number, key, body string) {
	s.Thread.Outbox = append(s.Thread.Outbox, run.Notice{On: on, Key: key, Body: body})
}

// flush saves the state, and then posts the comments that it holds.
func (s *Session) flush(ctx context.Context) error {
	if err := s.save(ctx); err != nil || len(s.Thread.Outbox) == 0 {
		return err
	}
	pending := s.Thread.Outbox
	s.Thread.Outbox = nil
	for _, notice := range pending {
		if err := s.tell(ctx, notice); err != nil {
			return err
		}
	}
	return s.save(ctx)
}

// tell posts a comment. One that the forge refuses waits in the outbox for another session.
func (s *Session) tell(ctx context.Context, notice run.Notice) (err error) {
	if !slices.Contains(s.unposted, notice) {
		err = s.Display(ctx, func() error {
			_, err := s.post(ctx, notice)
			if unlessGone(err) != nil {
				s.unposted = append(s.unposted, notice)
			}
			return err
		})
	}
	if slices.Contains(s.unposted, notice) {
		s.Thread.Outbox = append(s.Thread.Outbox, notice)
	}
	return err
}

// post makes a comment, unless the bot has made it before.
func (s *Session) post(ctx context.Context, notice run.Notice) (forge.Comment, error) {
	self, err := s.Self(ctx)
	if err != nil {
		return forge.Comment{}, err
	}
	comments, err := s.Comments(ctx, notice.On)
	if err != nil {
		return forge.Comment{}, err
	}
	key := report.Key(notice.Key)
	for _, comment := range comments {
		if comment.Author.Login.Is(self.Login) && report.KeyOf(comment.Body) == key {
			return comment, nil
		}
	}
	return s.CreateComment(ctx, notice.On, key.Mark(notice.Body))
}

func (s *Session) showPulls(ctx context.Context) error {
	r := s.Run
	for _, l := range r.Stack.Layers {
		// A body describes what is pushed. That of a merged layer is edited once more, when the run ends.
		if l.Pull.Number == 0 || (!l.Retired() && l.Outdated()) || (l.Landed != "" && r.Live()) {
			continue
		}
		review, body := r.Review(l.Number), report.PullKey(r, l).Mark(report.Pull(r, l))
		if review.BodyDigest == run.DigestOf(body) {
			continue
		}
		if err := s.unlessDeleted(ctx, s.SetPullBody(ctx, l.Pull.Number, body)); err != nil {
			return err
		}
		review.BodyDigest = run.DigestOf(body)
	}
	return nil
}

// callForPerson posts a new comment, which notifies people as an edit does not, when the run starts to need one.
func (s *Session) callForPerson(context.Context) error {
	r, shown := s.Run, &s.Run.Shown
	var parks []run.Digest
	var news []run.Park
	for _, park := range r.Parks {
		digest := run.DigestOf(string(park.Cause), string(park.Stage), park.Subject)
		if park.Cause == run.OverBudget || park.Cause == run.OverDailyCap { // the sum still grows while agents finish
			digest = run.DigestOf(string(park.Cause))
		}
		if parks = append(parks, digest); !slices.Contains(shown.Parks, digest) {
			news = append(news, park)
		}
	}
	shown.Parks = parks
	needsPerson := slices.Contains([]run.Phase{run.Refused, run.AwaitingApproval, run.InReview}, r.Phase)
	if needsPerson && (shown.Phase != r.Phase || shown.Version != r.Spec.Version) {
		shown.Phase, shown.Version = r.Phase, r.Spec.Version
	} else if len(news) == 0 {
		return nil
	}
	shown.Calls++
	s.Reply(r.Issue.Number, fmt.Sprintf("%s:call:%d", r.ID, shown.Calls), report.Call(r, news))
	return nil
}
