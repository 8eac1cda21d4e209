package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// readPulls acts on the commands and the reviews on the run's pull requests.
func (l *look) readPulls(ctx context.Context) error {
	if !l.Run.Live() {
		return nil
	}
	for _, layer := range l.Run.Stack.Open() {
		n := layer.Pull.Number
		if n == 0 {
			continue
		}
		comments, err := l.Comments(ctx, n)
		if errors.Is(err, forge.ErrNotFound) { // it was deleted, which the stack takes as closed
			continue
		}
		if err == nil {
			err = l.eachCommand(ctx, n, comments, l.obey)
		}
		if err == nil && l.layerOf(n) != nil {
			err = l.readReviews(ctx, l.layerOf(n))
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

// readReviews starts a fix when a trusted user has asked for changes, by a verdict or by the command in a review.
func (l *look) readReviews(ctx context.Context, layer *stack.Layer) error {
	reviews, err := l.Reviews(ctx, layer.Pull.Number)
	if err != nil {
		return err
	}
	asked := false
	for _, review := range reviews {
		if !review.RequestsChanges || review.Dismissed || slices.Contains(l.Thread.Reviews, review.ID) {
			continue
		}
		trusted, err := l.judge.Trusts(ctx, review.Author)
		if err != nil {
			return err
		}
		l.Thread.Reviews, asked = append(l.Thread.Reviews, review.ID), asked || trusted
	}
	points, err := l.openFeedback(ctx, reviews)
	taken := l.Run.Review(layer.Number).Taken
	if asked || slices.ContainsFunc(points, func(p run.Point) bool { return asksForFix(p.Text) && !slices.Contains(taken, p.ID) }) {
		l.Run.Ask(layer.Number, points)
	}
	return err
}

func asksForFix(text string) bool {
	cmd, _ := parse(text)
	return cmd != nil && cmd.verb == fix
}

// openFeedback collects what trusted users have said in reviews and nobody has resolved. Anyone can reply to an inline comment.
func (l *look) openFeedback(ctx context.Context, reviews []forge.Review) ([]run.Point, error) {
	var points []run.Point
	var failure error
	add := func(author forge.User, point run.Point) {
		trusted, err := l.judge.Trusts(ctx, author)
		if point.Author = author.Login; err != nil {
			failure = err
		} else if trusted && !l.wrote(author, point.Text) && strings.TrimSpace(point.Text) != "" {
			points = append(points, point)
		}
	}
	for i, review := range reviews {
		if (!review.Approves && stands(review, reviews[i+1:])) || asksForFix(review.Body) {
			add(review.Author, run.Point{ID: fmt.Sprint("review ", review.ID), Text: review.Body})
		}
		for _, comment := range review.Comments {
			if !comment.Resolved {
				add(comment.Author, run.Point{ID: fmt.Sprint("inline ", comment.ID), Inline: comment.ID, Path: comment.Path, Line: comment.Line, Text: comment.Body})
			}
		}
	}
	return points, failure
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
	points, err := l.openFeedback(ctx, reviews)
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
