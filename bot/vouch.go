package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wavestack/forge"
	"wavestack/internal/trust"
	"wavestack/pipeline"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// webhookLag is how long after a trigger its webhook is waited for. Gitea's stock queues take up to two seconds.
const webhookLag = 6 * time.Second

func (l *look) evidence(ctx context.Context, on forge.Number) (trust.Evidence, error) {
	if _, read := l.acts[on]; !read {
		acts, err := l.Store.Acts(ctx, run.ThreadKey{Repo: l.Key, Number: on})
		if err != nil {
			return trust.Evidence{}, err
		}
		l.acts[on] = acts
	}
	return trust.Evidence{Judge: l.judge, Forge: l.Repo, Acts: l.acts[on]}, nil
}

func (l *look) origin(ctx context.Context, on forge.Number, text trust.Text) (trust.Origin, error) {
	evidence, err := l.evidence(ctx, on)
	if err != nil {
		return trust.FromStranger, err
	}
	return evidence.Origin(ctx, text)
}

func (l *look) originOfIssue(ctx context.Context) (trust.Origin, error) {
	return l.origin(ctx, l.issue.Number, trust.Text{Author: l.issue.Author, Parts: []string{l.issue.Title, l.issue.Body}, History: l.issue.History})
}

func (l *look) originOfComment(ctx context.Context, comment forge.Comment) (trust.Origin, error) {
	edited, err := l.edited(ctx, comment)
	if err != nil {
		return trust.FromStranger, err
	}
	text := trust.Text{Author: comment.Author}
	if edited {
		text = trust.Text{Author: comment.Author, Parts: []string{comment.Body}, History: comment.History, Edited: true}
	}
	return l.origin(ctx, l.issue.Number, text)
}

// edited goes by the comment's webhook if there was one, because the forge's times miss a quick edit.
func (l *look) edited(ctx context.Context, comment forge.Comment) (bool, error) {
	first, known, err := l.Store.FirstWritten(ctx, l.Key, comment.ID)
	if known {
		return strings.TrimSpace(first) != strings.TrimSpace(comment.Body), err
	}
	return comment.Edited, err
}

// doubt says why no trusted user is known to have seen the spec. comment holds it, or is nil if the issue does.
func (l *look) doubt(ctx context.Context, frozen run.Spec, comment *forge.Comment) (run.Cause, error) {
	var cause run.Cause
	var err error
	if comment == nil {
		cause, err = l.doubtIssue(ctx)
	} else {
		cause, err = l.doubtComment(ctx, *comment)
	}
	if r := l.Run; cause != run.IssueEdited && r != nil && r.Spec.Doubt == "" && r.Spec.Text == frozen.Text { // it was vouched for before
		return "", err
	}
	return cause, err
}

// awaitWebhook puts off a fresh trigger whose spec is in doubt only for want of a webhook, which may be on its way.
func (l *look) awaitWebhook(ctx context.Context) error {
	if l.issue.History != "" || !isRecent(l.trigger.At, webhookLag) {
		return nil
	}
	if found, _ := l.governing(ctx, ""); found.Doubt == run.NoCopy || found.Doubt == run.SpecEdited { // an error is met again when the spec is frozen
		return lookAgain("a webhook that shows the spec may be on its way")
	}
	return nil
}

func (l *look) doubtComment(ctx context.Context, comment forge.Comment) (run.Cause, error) {
	if origin, err := l.originOfComment(ctx, comment); err != nil || origin == trust.FromTrusted {
		return "", err
	}
	return run.SpecEdited, nil
}

func (l *look) doubtIssue(ctx context.Context) (run.Cause, error) {
	if origin, err := l.originOfIssue(ctx); err != nil || origin == trust.FromTrusted {
		return "", err
	}
	evidence, err := l.evidence(ctx, l.issue.Number)
	if err != nil {
		return "", err
	}
	sameness, err := evidence.Since(ctx, l.trigger, l.issue)
	return map[trust.Sameness]run.Cause{trust.NoCopy: run.NoCopy, trust.Changed: run.IssueEdited}[sameness], err
}

// holdForDoubt parks the run, and quotes its spec: the author could change the original again before it is approved.
func (l *look) holdForDoubt() {
	r := l.Run
	r.Hold = &run.Park{Cause: r.Spec.Doubt}
	l.sayOnce(l.issue.Number, quotationTopic(r), report.Quotation(r.Spec.Text))
}

func quotationTopic(r *run.Run) string { return fmt.Sprintf("%s:quotation:%d", r.ID, r.Spec.Version) }

// quotedBefore reports whether the thread shows the quotation of the run's spec above a comment.
func (l *look) quotedBefore(comment forge.Comment) bool {
	key := report.Key(onceKey(quotationTopic(l.Run), l.issue.Number))
	return slices.ContainsFunc(l.comments, func(c forge.Comment) bool {
		return c.ID < comment.ID && l.wrote(c.Author, c.Body) && report.KeyOf(c.Body) == key
	})
}

// vouch takes an approval as a trusted user's word for the spec, if the quotation and the original both showed them that text.
func (l *look) vouch(ctx context.Context, req request) error {
	r := l.Run
	now, _, err := l.specInThread(ctx)
	_, unusable := errors.AsType[pipeline.StartError](err)
	switch {
	case err != nil && !unusable:
		return err
	case !l.quotedBefore(req.comment):
		l.Reply(l.issue.Number, onceKey(quotationTopic(r), l.issue.Number), report.Quotation(r.Spec.Text)) // in case it was deleted
		l.answer(req, report.Declined, "this approval came before the bot had quoted the spec. Read the quotation, and approve again")
	case now.Text != r.Spec.Text:
		l.answer(req, report.Declined, "the spec has changed since it was quoted. `/build replan` takes it as it reads now")
	default:
		r.Spec.Doubt = ""
		l.answer(req, report.Vouched, "")
	}
	return nil
}
