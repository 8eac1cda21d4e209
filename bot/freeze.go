package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/pipeline"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
)

// freeze picks the governing spec: the file at path, else the newest trusted spec comment, else the issue itself.
func (l *look) freeze(ctx context.Context, path string) (frozen run.Spec, err error) {
	if path != "" {
		frozen, err = l.SpecFile(ctx, path)
	} else {
		frozen, err = l.specInThread(ctx)
	}
	if err != nil {
		return frozen, err
	}
	if frozen.Context, err = l.notes(ctx, 0); err != nil {
		return frozen, err
	}
	if frozen.URL != l.issue.URL && strings.TrimSpace(l.issue.Body) != "" {
		trusted, err := l.judge.Trusts(ctx, l.issue.Author)
		if err != nil {
			return frozen, err
		}
		if trusted {
			frozen.Context = slices.Insert(frozen.Context, 0, run.Note{Author: l.issue.Author.Login, Text: l.issue.Body})
		}
	}
	size := len(frozen.Text)
	for _, note := range frozen.Context {
		size += len(note.Text)
	}
	if size > run.MaxSpec {
		return frozen, pipeline.SpecError{
			Cause: fmt.Errorf("the spec and the maintainers' comments come to %d KiB, and the limit is %d", size>>10, run.MaxSpec>>10),
		}
	}
	if len(l.comments) > 0 {
		frozen.LastComment = l.comments[len(l.comments)-1].ID
	}
	frozen.Document = spec.Read(frozen.Text)
	if n := len(frozen.Document.Criteria); n > run.MaxCriteria {
		return frozen, pipeline.SpecError{Cause: fmt.Errorf("the spec has %d criteria, and the limit is %d", n, run.MaxCriteria)}
	}
	return frozen, nil
}

func (l *look) specInThread(ctx context.Context) (run.Spec, error) {
	for _, comment := range slices.Backward(l.comments) {
		if l.wrote(comment.Author, comment.Body) && report.KeyOf(comment.Body).IsProposal() {
			return l.proposed(comment)
		}
		if l.wrote(comment.Author, comment.Body) || !spec.IsSpecComment(comment.Body) {
			continue
		}
		if trusted, err := l.judge.Trusts(ctx, comment.Author); err != nil || trusted {
			_, text := parse(comment.Body)
			return run.Spec{Text: text, URL: comment.URL}, err
		}
	}
	// "Title:" keeps a title such as "Acceptance criteria are lost" from being read as a section.
	return run.Spec{Text: "Title: " + l.issue.Title + "\n\n" + l.issue.Body, URL: l.issue.URL, TitleLines: 2}, nil
}

// notes collects what trusted users wrote after some comment, quotations included, without commands and specs.
func (l *look) notes(ctx context.Context, after forge.CommentID) ([]run.Note, error) {
	var notes []run.Note
	for _, comment := range l.comments {
		if comment.ID <= after || l.wrote(comment.Author, comment.Body) {
			continue
		}
		trusted, err := l.judge.Trusts(ctx, comment.Author)
		if err != nil {
			return nil, err
		}
		if _, text := parse(comment.Body); trusted && text != "" && !spec.IsSpecComment(text) {
			notes = append(notes, run.Note{Author: comment.Author.Login, Text: text})
		}
	}
	return notes, nil
}
