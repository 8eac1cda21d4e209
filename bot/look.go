package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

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
	// labellings and linked read the issue's label events and blockers, once.
	labellings func() ([]forge.Labelling, error)
	linked     func() ([]forge.Issue, error)
	// held is a label, set by a person, that stops all work.
	held config.Label
	// trigger is the comment or the label that is being acted on.
	trigger trust.Trigger
	acts    map[forge.Number][]forge.Act
	// unreached is what the last look could not get past. Commands are judged without it, since this one may.
	unreached string
	// early is set if the forge shows the starting label, and not yet who added it.
	early bool
}

// lookAgain ends a look that came too soon. It is tried again in a few seconds, as if the forge had been down.
type lookAgain string

func (e lookAgain) Error() string    { return string(e) }
func (lookAgain) Is(kind error) bool { return kind == forge.ErrUnavailable }

// isRecent bounds a wait, also if the forge's clock is ahead.
func isRecent(at time.Time, within time.Duration) bool { return time.Since(at).Abs() < within }

// look reads the thread if it may have news, and advances its run.
func (r *repository) look(ctx context.Context, lease store.Lease) error {
	session, err := r.Open(ctx, lease)
	if err != nil {
		return err
	}
	// A write that was refused has often raced with a person, so a second try looks first too.
	if session.Hints <= session.HintsRead && lease.Failures == 0 {
		return advance(ctx, session)
	}
	l := &look{Session: session, repo: r, acts: map[forge.Number][]forge.Act{}}
	if l.Run != nil {
		l.unreached, l.Run.Unreached = l.Run.Unreached, ""
	}
	if err := l.Read(ctx, func(ctx context.Context) error { return l.read(ctx, lease.Number) }); err != nil {
		return err
	}
	if l.early { // the hint stays unread
		return cmp.Or(advance(ctx, session), error(lookAgain("the forge does not yet list who added the label")))
	}
	session.HintsRead = session.Hints
	return advance(ctx, session)
}

func advance(ctx context.Context, session *pipeline.Session) error {
	if err := session.Advance(ctx); err != nil {
		return err
	}
	return session.Unfinished
}

// settings gives the defaults in place of a file that has faults or cannot be read. A run that starts then parks, and says why.
func (r *repository) settings(ctx context.Context) (config.Repository, error) {
	content, err := r.SettingsFile(ctx)
	settings, _ := r.Settings.Repository(content)
	return settings, err
}

func (l *look) read(ctx context.Context, n forge.Number) error {
	self, err := l.Self(ctx)
	if err != nil {
		return err
	}
	l.self, l.judge = self, trust.NewJudge(l.Repo, self, l.repo.trusted)
	if l.issue, err = l.Issue(ctx, n); errors.Is(err, forge.ErrNotFound) {
		// The issue was deleted, unless it is the whole repository that the bot cannot see.
		if _, err = l.Describe(ctx); err != nil {
			return err
		}
		l.issue.Number = n
		l.abandon()
		return l.onlyCancel(ctx, "the issue has been deleted")
	} else if err != nil {
		return err
	}
	buildable := !l.issue.IsPull && !l.marked().IsTicket()
	noSettings, noComments := l.readTogether(ctx, buildable)
	if err := l.Read(ctx, func(context.Context) error { return cmp.Or(noComments, noSettings) }); err != nil {
		return err
	}
	if noSettings != nil && l.Run.Live() {
		l.settings = l.Run.Settings
	}
	l.held = l.heldBy()
	if noComments != nil { // people can still stop the run: by a label, by closing the issue, or by an order
		l.followIssue()
		return l.onlyCancel(ctx, "the bot cannot read the issue's comments")
	}
	if l.removeDoubledComments(ctx); !buildable {
		return l.eachCommand(ctx, n, l.comments, l.redirect)
	}
	for _, part := range []func(context.Context) error{l.Observe, l.readEvents, l.readPulls, l.readOrders, l.readBlockers} {
		if err := l.Read(ctx, part); err != nil {
			return err
		}
	}
	l.followIssue()
	return nil
}

// readTogether makes side by side the reads that follow the issue's own. Where a run is
// likely to start, it also makes those that the start will need, whose errors show then.
func (l *look) readTogether(ctx context.Context, buildable bool) (noSettings, noComments error) {
	n := l.issue.Number
	l.labellings = sync.OnceValues(func() ([]forge.Labelling, error) { return l.Labellings(ctx, n) })
	l.linked = sync.OnceValues(func() ([]forge.Issue, error) { return l.Blockers(ctx, n) })
	var reads sync.WaitGroup
	if buildable && l.Run == nil && l.issue.HasLabel(string(l.Settings.Labels.Ready)) {
		reads.Go(func() { _, _ = l.judge.Trusts(ctx, l.issue.Author) })
		reads.Go(func() { _, _ = l.labellings(); _, _ = l.linked() })
	}
	if buildable {
		reads.Go(func() { l.settings, noSettings = l.repo.settings(ctx) })
	}
	l.comments, noComments = l.Comments(ctx, n)
	reads.Wait()
	return noSettings, noComments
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
	case r.Spec.Doubt != "" && r.Ending == "":
		l.holdForDoubt()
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
	var labelling *forge.Labelling
	if err := l.Read(ctx, func(ctx context.Context) (err error) { labelling, err = l.newLabelling(ctx); return err }); err != nil {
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
	l.trigger = trust.Trigger{By: labelling.By.Login, At: labelling.At}
	if err := l.awaitWebhook(ctx); err != nil {
		return err
	}
	err := l.Try(ctx, func() error { return l.labelled(ctx, *labelling) }, func(cause string) {
		l.Thread.Labelling = labelling.ID
		l.Reply(n, labelKey(*labelling), report.Failed.Text(l.Run, cause))
	})
	if err != nil {
		return err
	}
	return l.eachCommand(ctx, n, l.comments[split:], l.obey)
}

func (l *look) newLabelling(ctx context.Context) (*forge.Labelling, error) {
	ready := l.settings.Labels.Ready
	if !l.issue.HasLabel(string(ready)) {
		return nil, nil
	}
	labellings, err := l.labellings()
	if err != nil {
		return nil, err
	}
	var last forge.Labelling
	for _, labelling := range labellings {
		if ready.Is(labelling.Label) {
			last = labelling
		}
	}
	if last.ID > l.Thread.Labelling && !last.At.Before(l.repo.firstSeen) {
		return &last, nil
	}
	l.early, err = l.awaitsLabelling(ctx, last)
	return nil, err
}

// eventLag is how long a label's event is waited for. One that was renamed, or came with a moved issue, never has any.
const eventLag = time.Minute

// awaitsLabelling reports whether the starting label was just added by an event that comes after the last one listed.
func (l *look) awaitsLabelling(ctx context.Context, last forge.Labelling) (bool, error) {
	if last.ID == 0 {
		return isRecent(l.issue.Updated, eventLag), nil
	}
	evidence, err := l.evidence(ctx, l.issue.Number)
	return slices.ContainsFunc(evidence.Acts, func(act forge.Act) bool {
		return l.settings.Labels.Ready.Is(act.Label) && act.At.Sub(last.At) > time.Second && isRecent(act.At, eventLag)
	}), err
}
