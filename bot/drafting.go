package bot

import (
	"context"
	"errors"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/pipeline"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// draft starts a run that writes a spec. It takes the place of one that has built nothing and waits for a better spec.
func (l *look) draft(ctx context.Context, req request) error {
	r := l.Run
	switch {
	case r.Stopped():
		l.answer(req, report.Stopped, "")
		return nil
	case !l.issue.Open:
		l.answer(req, report.IssueClosed, "")
		return nil
	case l.held != "":
		l.answer(req, report.Held, string(l.held))
		return nil
	case r.Live() && (r.Started() || (r.Phase != run.Refused && !l.parkedBy(run.Advised))):
		l.answer(req, report.AlreadyRunning, "")
		return nil
	}
	t := req.trigger("")
	t.cancels = true
	started, err := l.start(ctx, t)
	if started {
		l.Run.DraftsSpec, l.Run.Planning.Feedback = true, req.text
		l.Run.Verdict, l.Run.Spec.Document.Gaps = nil, nil
	}
	return err
}

// proposed takes a spec that the bot has posted, provided that it is still as the bot wrote it.
func (l *look) proposed(comment forge.Comment) (run.Spec, error) {
	if comment.Created.After(l.trigger.At) || (l.trigger.Comment != 0 && l.trigger.Comment < comment.ID) {
		return run.Spec{}, pipeline.StartError{Cause: errors.New("the bot posted a draft of the spec after you had asked. Read it, and ask again")}
	}
	body := strings.TrimSpace(lineEnds.Replace(comment.Body))
	if !slices.Contains(l.Thread.Proposals, run.DigestOf(body)) {
		return run.Spec{}, pipeline.StartError{
			Cause: errors.New("the bot's draft of the spec has been edited, and the forge does not say by whom. Post your version as a new comment of your own"),
		}
	}
	return run.Spec{Text: report.ProposedSpec(body), URL: comment.URL}, nil
}

func (l *look) drafting() bool { return l.Run.Live() && l.Run.DraftsSpec }
