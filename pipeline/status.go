package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// workingPhases are those that pass by themselves.
var workingPhases = []run.Phase{run.Judging, run.Drafting, run.Proposing, run.Building, run.Checking, run.Closing}

// showStatus edits the run's one status comment. Mere progress waits until the last edit is some way back, so
// that edits merge. The plan's first showing does not, and neither does a run that stops or goes on again.
func (s *Session) showStatus(ctx context.Context) error {
	r := s.Run
	notice := run.Notice{On: r.Issue.Number, Key: fmt.Sprintf("%s:status", r.ID), Body: report.Status(r)}
	body := report.Key(notice.Key).Mark(notice.Body)
	if r.Shown.StatusDigest == run.DigestOf(body) {
		return nil
	}
	var stretch run.Digest
	if slices.Contains(workingPhases, r.Phase) {
		stretch = run.DigestOf(fmt.Sprint(r.Spec.Version, r.Started()))
	}
	if wait := s.editPause() - time.Since(r.Shown.StatusAt).Abs(); wait > 0 && stretch != "" && stretch == r.Shown.Stretch {
		s.Store.WakeAfter(ctx, s.lease, wait)
		return nil
	}
	err := forge.ErrNotFound
	if r.Shown.Status != 0 {
		err = s.EditComment(ctx, r.Shown.Status, body)
	}
	if errors.Is(err, forge.ErrNotFound) {
		var comment forge.Comment
		if comment, err = s.post(ctx, notice); err == nil && comment.Body != body {
			err = s.EditComment(ctx, comment.ID, body)
		}
		r.Shown.Status = comment.ID
	}
	if unlessGone(err) == nil {
		r.Shown.StatusDigest, r.Shown.StatusAt, r.Shown.Stretch = run.DigestOf(body), time.Now().UTC(), stretch
	}
	return err
}

// editPause gives one run's progress a sixtieth of the writes that a forge takes, where those are spaced.
func (s *Session) editPause() time.Duration {
	return max(60*s.WriteInterval, time.Second)
}
