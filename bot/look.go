package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/trust"
	"wavestack/pipeline"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// look is one reading of a thread on the forge.
type look struct {
	*pipeline.Session
	repo     *repository
	self     forge.User
	judge    *trust.Judge
	issue    forge.Issue
	comments []forge.Comment
	settings config.Repository
	// held is a label, set by a person, that stops all work.
	held config.Label
}

// look reads the thread if it may have news, and advances its run.
func (r *repository) look(ctx context.Context, lease store.Lease) error {
	session, err := r.Open(ctx, lease)
	if err != nil {
		return err
	}
	// A write that was refused has often raced with a person, so a second try looks first too.
	if session.Hints > session.HintsRead || lease.Failures > 0 {
		if err := (&look{Session: session, repo: r}).read(ctx, lease.Number); err != nil {
			return err
		}
		session.HintsRead = session.Hints
	}
	return session.Advance(ctx)
}

// settings gives the defaults in place of a file with faults. A run that starts then parks, and says why.
func (r *repository) settings(ctx context.Context) (config.Repository, error) {
	content, err := r.File(ctx, config.RepositoryFile)
	if err != nil && !errors.Is(err, forge.ErrNotFound) {
		return config.Repository{}, err
	}
	settings, _ := r.Settings.Repository(content)
	return settings, nil
}

func (l *look) read(ctx context.Context, n forge.Number) error {
	self, err := l.Self(ctx)
	if err != nil {
		return err
	}
	l.self, l.judge = self, trust.NewJudge(l.Repo, self, l.repo.trusted)
	if l.issue, err = l.Issue(ctx, n); errors.Is(err, forge.ErrNotFound) {
		// The issue was deleted, unless it is the whole repository that the bot cannot see.
		if _, err = l.Describe(ctx); err == nil {
			l.abandon()
		}
		return err
	} else if err != nil {
		return err
	}
	if l.comments, err = l.Comments(ctx, n); err != nil {
		return err
	}
	l.removeDoubledComments(ctx)
	if l.issue.IsPull || l.marked().IsTicket() {
		return l.eachCommand(ctx, n, l.comments, l.redirect)
	}
	if l.settings, err = l.repo.settings(ctx); err != nil {
		return err
	}
	l.held = l.heldBy()
	for _, part := range []func(context.Context) error{l.Observe, l.readEvents, l.readPulls, l.readBlockers} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	l.followIssue()
	return nil
}

// marked returns the issue's key, if the bot filed it.
func (l *look) marked() report.Key {
	if l.issue.Author.Login.Is(l.self.Login) {
		return report.KeyOf(l.issue.Body)
	}
	return ""
}

// wrote reports whether a comment is the bot's own. On an account that a person shares, only the marker tells.
func (l *look) wrote(author forge.User, body string) bool {
	return author.Login.Is(l.self.Login) && (!l.self.Shared || report.KeyOf(body) != "")
}

func (l *look) heldBy() config.Label {
	names := l.settings.Labels
	for _, name := range []config.Label{names.Frozen, names.WontFix, names.Parked} {
		if _, own := l.Thread.Labels[string(name)]; !own && l.issue.HasLabel(string(name)) {
			return name
		}
	}
	return ""
}

// followIssue passes on to the run what its issue's state and labels ask for.
func (l *look) followIssue() {
	r, names := l.Run, l.settings.Labels
	if !r.Live() {
		return
	}
	if !l.issue.Open && !r.AllLanded() { // the last merge may close it by a keyword
		l.abandon()
	}
	r.Hold = nil
	switch {
	case len(r.Gaps()) > 0 && !r.Started(): // nothing runs, so there is nothing to stop
	case l.held != "":
		r.Hold = &run.Park{Cause: run.HeldByLabel, Subject: string(l.held)}
	case r.ByLabel && !l.issue.HasLabel(string(names.Ready)):
		r.Hold = &run.Park{Cause: run.LabelRemoved, Subject: string(names.Ready)}
	}
	urgency := slices.IndexFunc([]config.Label{names.P0, names.P1, names.P2, names.P3}, func(name config.Label) bool {
		return l.issue.HasLabel(string(name))
	})
	r.Priority = cmp.Or(urgency+1, 3)
}

func (l *look) abandon() {
	if r := l.Run; r.Live() && r.Ending == "" {
		r.Ending, r.Fault = run.Abandoned, ""
	}
}

// readEvents acts on the new comments and the starting label, in the order in which they came.
func (l *look) readEvents(ctx context.Context) error {
	labelling, err := l.newLabelling(ctx)
	if err != nil {
		return err
	}
	n, split := l.issue.Number, len(l.comments)
	if labelling != nil {
		split, _ = slices.BinarySearchFunc(l.comments, labelling, func(c forge.Comment, at *forge.Labelling) int {
			return cmp.Or(c.Created.Compare(at.At), cmp.Compare(int64(c.ID), at.ID))
		})
	}
	if err := l.eachCommand(ctx, n, l.comments[:split], l.obey); err != nil || labelling == nil {
		return err
	}
	if err := l.labelled(ctx, *labelling); err != nil {
		return err
	}
	return l.eachCommand(ctx, n, l.comments[split:], l.obey)
}

func (l *look) newLabelling(ctx context.Context) (*forge.Labelling, error) {
	ready := l.settings.Labels.Ready
	if !l.issue.HasLabel(string(ready)) {
		return nil, nil
	}
	labellings, err := l.Labellings(ctx, l.issue.Number)
	for _, labelling := range slices.Backward(labellings) {
		if ready.Is(labelling.Label) {
			if labelling.ID <= l.Thread.Labelling || labelling.At.Before(l.repo.progress.FirstSeen) {
				break
			}
			return &labelling, err
		}
	}
	return nil, err
}

// request is a command from a trusted user, and where it was given.
type request struct {
	*command
	on      forge.Number
	comment forge.Comment
}

// eachCommand passes on each command that is new, unedited and from a trusted user.
func (l *look) eachCommand(ctx context.Context, on forge.Number, comments []forge.Comment, do func(context.Context, request) error) error {
	for _, comment := range comments {
		if comment.ID <= l.Thread.Comments[on] {
			continue
		}
		if l.Thread.Comments == nil {
			l.Thread.Comments = map[forge.Number]forge.CommentID{}
		}
		l.Thread.Comments[on] = comment.ID
		if l.wrote(comment.Author, comment.Body) || comment.Created.Before(l.repo.progress.FirstSeen) {
			continue
		}
		cmd, _ := parse(comment.Body)
		var err error
		if cmd != nil {
			err = l.vet(ctx, request{cmd, on, comment}, do)
		} else if on == l.issue.Number {
			err = l.noticeSpec(ctx, comment)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *look) vet(ctx context.Context, req request, do func(context.Context, request) error) error {
	// A live run reads the comments on its unmerged layers, and answers them itself.
	if l.marked().IsLayer() {
		tended, unknown := l.Store.Watched(ctx, l.Key, store.IssueSubject(req.on))
		pull, err := l.Pull(ctx, req.on)
		if err = cmp.Or(unknown, err); err != nil || (tended && pull.State != forge.PullMerged) {
			return err
		}
	}
	if trusted, err := l.trusts(ctx, req.on, req.comment.Author); err != nil || !trusted {
		return err
	}
	first, known, err := l.Store.FirstWritten(ctx, l.Key, req.comment.ID)
	if err != nil {
		return err
	}
	if (known && strings.TrimSpace(first) != strings.TrimSpace(req.comment.Body)) || (!known && req.comment.Edited) {
		l.answer(req, report.EditedCommand, "")
		return nil
	}
	l.Log.Info("command", "issue", fmt.Sprint(l.Key, req.on), "verb", req.verb, "by", req.comment.Author.Login)
	if err := l.Acknowledge(ctx, req.comment.ID); err != nil {
		return err
	}
	return do(ctx, req)
}

// trusts reports whether the user may steer. If not, it says so, but only once, so that nobody can make the bot flood an issue.
func (l *look) trusts(ctx context.Context, on forge.Number, user forge.User) (bool, error) {
	standing, err := l.judge.Standing(ctx, user)
	if err != nil {
		return false, err
	}
	switch standing {
	case trust.Stranger:
		l.tellOnce(on, "untrusted", report.Untrusted, string(user.Login))
	case trust.Unproven:
		l.tellOnce(on, "unproven-"+string(run.DigestOf(string(user.Login))), report.Unproven, string(user.Login))
	case trust.Bot, trust.Trusted:
	}
	return standing == trust.Trusted, nil
}

func (l *look) tellOnce(on forge.Number, topic string, reply report.Reply, detail string) {
	if key := fmt.Sprintf("%s:%d", topic, on); !slices.Contains(l.Thread.Told, key) {
		l.Thread.Told = append(l.Thread.Told, key)
		l.Reply(on, key, reply.Text(l.Run, detail))
	}
}

func (l *look) answer(req request, reply report.Reply, detail string) {
	l.Reply(req.on, req.key(), reply.Text(l.Run, detail))
}

func (req request) key() string { return fmt.Sprint("reply:", req.comment.ID) }

// redirect answers a command on a ticket or on a pull request that no run is tending.
func (l *look) redirect(_ context.Context, req request) error {
	switch {
	case req.verb == help:
		l.Reply(req.on, req.key(), helpText())
	case l.issue.IsPull:
		l.answer(req, report.OnOtherPull, "")
	default:
		l.answer(req, report.OnTicket, "")
	}
	return nil
}
