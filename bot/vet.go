package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"wavestack/forge"
	"wavestack/internal/markdown"
	"wavestack/internal/trust"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// maxAnswers is how many commands a thread has answered in an hour. It ends a loop with a program that passes for a person.
const maxAnswers = 30

const replyKey = "reply:"

// request is a command from a trusted user, and where it was given.
type request struct {
	*command
	on      forge.Number
	comment forge.Comment
	// order takes the comment's place if an operator gave the command.
	order *run.Order
}

// eachCommand passes on each command that is new, unedited and from a trusted user.
func (l *look) eachCommand(ctx context.Context, on forge.Number, comments []forge.Comment, do func(context.Context, request) error) error {
	for _, comment := range comments {
		if comment.ID <= l.Thread.Comments[on] {
			continue
		}
		if err := l.heed(ctx, on, comment, comments, do); err != nil {
			return err
		}
		if l.Thread.Comments == nil {
			l.Thread.Comments = map[forge.Number]forge.CommentID{}
		}
		l.Thread.Comments[on] = comment.ID // only now, since the state may be saved on the way to a command's answer
	}
	return nil
}

func (l *look) heed(ctx context.Context, on forge.Number, comment forge.Comment, thread []forge.Comment, do func(context.Context, request) error) error {
	if l.isMachineMade(comment.Author, comment.Body) || comment.Created.Before(l.repo.firstSeen) {
		return nil
	}
	l.trigger = trust.Trigger{By: comment.Author.Login, At: comment.Created, Comment: comment.ID}
	return l.Try(ctx, func() error {
		if cmd := commandIn(comment.Body); cmd != nil {
			return l.vet(ctx, request{command: cmd, on: on, comment: comment}, thread, do)
		} else if on == l.issue.Number {
			return l.noticeSpec(ctx, comment)
		}
		return nil
	}, func(cause string) {
		if req := (request{on: on, comment: comment}); !l.isLooping(req, thread) { // it may be a stranger's
			l.answer(req, report.Failed, cause)
		}
	})
}

// isMachineMade reports whether a comment is the bot's own, or another wavestack's on an account that passes for a person's.
func (l *look) isMachineMade(author forge.User, body string) bool {
	return l.wrote(author, body) || report.KeyOf(body) != ""
}

// commandIn reads a command as it was shown. It must be one as it was written too, so that taking out hidden text makes none.
func commandIn(comment string) *command {
	cmd, _ := parse(comment)
	if cmd != nil && len(comment) <= maxCommandComment {
		cmd, _ = parse(markdown.Visible(comment))
	}
	return cmd
}

func (l *look) vet(ctx context.Context, req request, thread []forge.Comment, do func(context.Context, request) error) error {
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
	if stopsRun := req.verb == cancel && l.Run.Live(); !stopsRun && l.isLooping(req, thread) {
		l.tellOnce(req.on, "loop-"+req.comment.Created.UTC().Format(time.DateOnly), report.TooManyCommands, strconv.Itoa(maxAnswers))
		return nil
	}
	if edited, err := l.edited(ctx, req.comment); err != nil {
		return err
	} else if edited {
		l.answer(req, report.EditedCommand, "")
		return nil
	}
	if slices.Contains([]verb{build, replan, draft}, req.verb) {
		if err := l.awaitWebhook(ctx); err != nil {
			return err
		}
	}
	l.Log.Info("command", "issue", fmt.Sprint(l.Key, req.on), "verb", req.verb, "by", req.comment.Author.Login)
	if err := l.Display(ctx, func() error { return l.Acknowledge(ctx, req.comment.ID) }); err != nil {
		return err
	}
	return do(ctx, req)
}

// isLooping reports whether the bot has given all its answers for the hour before a request.
func (l *look) isLooping(req request, thread []forge.Comment) bool {
	answers := 0
	for _, c := range thread {
		if l.wrote(c.Author, c.Body) && strings.HasPrefix(string(report.KeyOf(c.Body)), replyKey) && req.comment.Created.Sub(c.Created) < time.Hour {
			answers++
		}
	}
	return answers >= maxAnswers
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
		l.tellUnproven(on, user)
	case trust.Bot, trust.Trusted:
	}
	return standing == trust.Trusted, nil
}

func (l *look) tellUnproven(on forge.Number, user forge.User) {
	l.tellOnce(on, "unproven-"+string(run.DigestOf(string(user.Login))), report.Unproven, string(user.Login))
}

func (l *look) tellLeftOut(on forge.Number, url string) {
	l.tellOnce(on, "left-out-"+string(run.DigestOf(url)), report.LeftOut, url)
}

func (l *look) tellOnce(on forge.Number, topic string, reply report.Reply, detail string) {
	l.sayOnce(on, topic, reply.Text(l.Run, detail))
}

func onceKey(topic string, on forge.Number) string { return fmt.Sprintf("%s:%d", topic, on) }

func (l *look) sayOnce(on forge.Number, topic, text string) {
	if key := onceKey(topic, on); !slices.Contains(l.Thread.Told, key) {
		l.Thread.Told = append(l.Thread.Told, key)
		l.Reply(on, key, text)
	}
}

func (l *look) answer(req request, reply report.Reply, detail string) {
	if req.order != nil {
		l.answerOrder(req.order, reply, detail)
		return
	}
	l.Reply(req.on, req.key(), reply.Text(l.Run, detail))
}

func (req request) key() string { return replyTo(req.comment) }

func replyTo(comment forge.Comment) string { return fmt.Sprint(replyKey, comment.ID) }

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
