package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/internal/markdown"
	"wavestack/internal/trust"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// readPulls acts on the commands and the reviews on the run's pull requests.
func (l *look) readPulls(ctx context.Context) error {
	if !l.Run.Live() {
		return nil
	}
	type discussion struct {
		comments []forge.Comment
		reviews  []forge.Review
	}
	layers := slices.DeleteFunc(l.Run.Stack.Open(), func(layer *stack.Layer) bool { return layer.Pull.Number == 0 })
	discussions := forge.ReadEach(forge.ReadsAtOnce, layers, func(layer *stack.Layer) (d discussion, err error) {
		if d.comments, err = l.Comments(ctx, layer.Pull.Number); err == nil && layer.Pull.State == forge.PullOpen {
			d.reviews, err = l.Reviews(ctx, layer.Pull.Number)
		}
		return d, err
	})
	for i, read := range discussions {
		n, err := layers[i].Pull.Number, read.Err
		if errors.Is(err, forge.ErrNotFound) || n == 0 { // it was deleted, which the stack takes as closed, or a resume has let go of it
			continue
		}
		if err == nil {
			err = l.eachCommand(ctx, n, read.Value.comments, l.obey)
		}
		if err == nil && l.layerOf(n) != nil {
			err = l.takeReviews(ctx, l.layerOf(n), read.Value.reviews)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// layerOf returns the live run's layer whose open pull request is n, or nil.
func (l *look) layerOf(n forge.Number) *stack.Layer {
	for _, layer := range l.Run.Stack.Open() {
		if l.Run.Live() && layer.Pull.Number == n && layer.Pull.State == forge.PullOpen {
			return layer
		}
	}
	return nil
}

// takeReviews starts a fix when a trusted user has asked for changes, by a verdict or by the command in a review.
func (l *look) takeReviews(ctx context.Context, layer *stack.Layer, reviews []forge.Review) error {
	asked := false
	var read []int64
	for _, review := range reviews {
		if !review.RequestsChanges || review.Dismissed || slices.Contains(l.Thread.Reviews, review.ID) {
			continue
		}
		standing, err := l.judge.Standing(ctx, review.Author)
		if err != nil {
			return err
		}
		if standing == trust.Unproven { // it stays unread, and counts once the bot can see
			l.tellUnproven(layer.Pull.Number, review.Author)
			continue
		}
		read, asked = append(read, review.ID), asked || standing == trust.Trusted
	}
	if err := l.takeRemarks(ctx, layer, reviews, asked); err != nil {
		return err
	}
	l.Thread.Reviews = append(l.Thread.Reviews, read...)
	return nil
}

// takeRemarks hands the open feedback to a fix, if changes were asked for or a remark holds the command.
func (l *look) takeRemarks(ctx context.Context, layer *stack.Layer, reviews []forge.Review, asked bool) error {
	remarks, err := l.openFeedback(ctx, reviews)
	commands := func(p run.Point) bool {
		return !slices.Contains(l.Run.Review(layer.Number).Taken, p.ID) && asksForFix(p.Text)
	}
	// Asking who edited a remark costs a call, so it waits until there is something to fix.
	if err != nil || (!asked && !slices.ContainsFunc(remarks, func(r remark) bool { return commands(r.Point) })) {
		return err
	}
	points, err := l.unaltered(ctx, layer.Pull.Number, remarks)
	if err == nil && (asked || slices.ContainsFunc(points, commands)) {
		l.Run.Ask(layer.Number, points)
	}
	return err
}

func asksForFix(text string) bool {
	cmd := commandIn(text)
	return cmd != nil && cmd.verb == fix
}

// remark is a point of a review, and the text on the forge that it was taken from.
type remark struct {
	run.Point
	source trust.Text
	url    string
}

// openFeedback collects what trusted users have said in reviews and nobody has resolved. Anyone can reply to an inline comment.
func (l *look) openFeedback(ctx context.Context, reviews []forge.Review) ([]remark, error) {
	var remarks []remark
	var failure error
	add := func(author forge.User, history forge.History, url string, point run.Point) {
		trusted, err := l.judge.Trusts(ctx, author)
		if failure = cmp.Or(failure, err); !trusted || l.isMachineMade(author, point.Text) {
			return
		}
		source := trust.Text{Author: author, Parts: []string{point.Text}, History: history}
		if point.Author, point.Text = author.Login, markdown.Visible(point.Text); strings.TrimSpace(point.Text) != "" {
			remarks = append(remarks, remark{point, source, url})
		}
	}
	for i, review := range reviews {
		if (!review.Approves && stands(review, reviews[i+1:])) || asksForFix(review.Body) {
			add(review.Author, review.History, review.URL, run.Point{ID: fmt.Sprint("review ", review.ID), Text: review.Body})
		}
		for _, c := range review.Comments {
			if !c.Resolved {
				add(c.Author, c.History, c.URL, run.Point{ID: fmt.Sprint("inline ", c.ID), Inline: c.ID, Path: c.Path, Line: c.Line, Text: c.Body})
			}
		}
	}
	return remarks, failure
}

// unaltered leaves out the remarks that someone who is not trusted has edited.
func (l *look) unaltered(ctx context.Context, pull forge.Number, remarks []remark) ([]run.Point, error) {
	var points []run.Point
	for _, r := range remarks {
		switch origin, err := l.origin(ctx, pull, r.source); {
		case err != nil:
			return nil, err
		case origin == trust.FromTrusted:
			points = append(points, r.Point)
		default:
			l.tellLeftOut(pull, r.url)
		}
	}
	return points, nil
}

// stands reports whether a review's words still count: it was not withdrawn, or was replaced only by further requests.
func stands(review forge.Review, later []forge.Review) bool {
	next := slices.IndexFunc(later, func(r forge.Review) bool {
		return r.Author.Login.Is(review.Author.Login) && (r.Approves || r.RequestsChanges)
	})
	return !review.Dismissed || (next >= 0 && later[next].RequestsChanges && stands(later[next], later[next+1:]))
}

func (l *look) fix(ctx context.Context, req request) error {
	r, layer := l.Run, l.layerOf(req.on)
	if layer == nil {
		l.answer(req, report.FixElsewhere, "")
		return nil
	}
	reviews, err := l.Reviews(ctx, req.on)
	if err != nil {
		return err
	}
	remarks, err := l.openFeedback(ctx, reviews)
	if err != nil {
		return err
	}
	points, err := l.unaltered(ctx, req.on, remarks)
	if err != nil {
		return err
	}
	if req.text != "" {
		points = append(points, run.Point{ID: fmt.Sprint("comment ", req.comment.ID), Author: req.comment.Author.Login, Text: req.text})
	}
	if r.Ask(layer.Number, slices.Concat(points, r.Failing(layer), r.GateFailure(layer.Tree))) {
		l.answer(req, report.Fixing, "")
	} else {
		l.answer(req, report.NothingToFix, "")
	}
	return nil
}
