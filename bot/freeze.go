package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/internal/markdown"
	"wavestack/internal/trust"
	"wavestack/pipeline"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
)

// maxBlockers bounds the calls to the forge that one spec causes at each look.
const maxBlockers = 50

// freeze picks the governing spec: the file at path, else the newest trusted spec comment, else the issue itself.
// It and its context hold only what a reader of the forge's pages sees.
func (l *look) freeze(ctx context.Context, path string) (run.Spec, error) {
	frozen, err := l.governing(ctx, path)
	if err != nil {
		return frozen, err
	}
	if frozen.Context, err = l.notes(ctx, 0); err != nil {
		return frozen, err
	}
	if body := markdown.Visible(l.issue.Body); frozen.URL != l.issue.URL && strings.TrimSpace(body) != "" {
		origin, err := l.originOfIssue(ctx)
		if err != nil {
			return frozen, err
		}
		if origin == trust.FromTrusted {
			frozen.Context = slices.Insert(frozen.Context, 0, run.Note{Author: l.issue.Author.Login, Text: body})
		}
	}
	size := len(frozen.Text)
	for _, note := range frozen.Context {
		size += len(note.Text)
	}
	if size > run.MaxSpec {
		return frozen, pastLimit("the spec and the maintainers' comments come to %d KiB", size>>10, run.MaxSpec>>10)
	}
	if err := checkQuotable(frozen); err != nil {
		return frozen, err
	}
	if markdown.TooDeep(frozen.Text) {
		return frozen, pipeline.StartError{Cause: fmt.Errorf("the spec nests %d quotations or %d lists, which is too deep to read", markdown.MaxNesting, markdown.MaxNesting/2)}
	}
	if len(l.comments) > 0 {
		frozen.LastComment = l.comments[len(l.comments)-1].ID
	}
	frozen.Document = spec.Read(frozen.Text)
	if n := len(frozen.Document.Criteria); n > run.MaxCriteria {
		return frozen, pastLimit("the spec has %d criteria", n, run.MaxCriteria)
	}
	if n := len(frozen.Document.BlockedBy) + len(frozen.Document.BlockedByRefs); n > maxBlockers {
		return frozen, pastLimit("the spec names %d blockers", n, maxBlockers)
	}
	return frozen, nil
}

// checkQuotable refuses a doubted spec that one comment cannot show, since an approval covers only what was shown.
func checkQuotable(frozen run.Spec) error {
	if frozen.Doubt == "" {
		return nil
	}
	if quoted := len(markdown.Fence(frozen.Text)); quoted > report.MaxQuotation {
		return pastLimit("the spec is not known to be a maintainer's own, so it must be quoted for approval. A spec comment or a file "+
			"of your own needs none. The quotation would take %d KiB", (quoted+1023)>>10, report.MaxQuotation>>10)
	}
	return nil
}

func pastLimit(format string, found, limit int) error {
	return pipeline.StartError{Cause: fmt.Errorf(format+", and the limit is %d", found, limit)}
}

func (l *look) governing(ctx context.Context, path string) (run.Spec, error) {
	if path != "" {
		file, err := l.SpecFile(ctx, path)
		file.Text = markdown.Visible(file.Text)
		return file, err
	}
	found, comment, err := l.specInThread(ctx)
	if err == nil && (comment == nil || !l.wrote(comment.Author, comment.Body)) { // the bot's own is known by its digest
		found.Doubt, err = l.doubt(ctx, found, comment)
	}
	return found, err
}

// specInThread also returns the comment that holds the spec, if one does.
func (l *look) specInThread(ctx context.Context) (run.Spec, *forge.Comment, error) {
	for _, comment := range slices.Backward(l.comments) {
		if l.wrote(comment.Author, comment.Body) {
			if !report.KeyOf(comment.Body).IsProposal() {
				continue
			}
			proposal, err := l.proposed(comment)
			return proposal, &comment, err
		}
		trusted, err := l.judge.Trusts(ctx, comment.Author)
		if err != nil || (trusted && spec.IsSpecComment(comment.Body)) {
			return run.Spec{Text: proseOf(comment), URL: comment.URL}, &comment, err
		}
	}
	// "Title:" keeps a title such as "Acceptance criteria are lost" from being read as a section.
	text := "Title: " + l.title() + "\n\n" + markdown.Visible(l.issue.Body)
	return run.Spec{Text: text, URL: l.issue.URL, TitleLines: 2}, nil, nil
}

// title keeps what looks like markup, because a forge shows a title as plain text.
func (l *look) title() string { return markdown.Flatten(l.issue.Title) }

// proseOf returns what a reader sees of a comment, without its command.
func proseOf(comment forge.Comment) string {
	_, text := parse(markdown.Visible(comment.Body))
	return text
}

// notes collects what trusted users wrote after some comment, quotations included, without commands and specs.
func (l *look) notes(ctx context.Context, after forge.CommentID) ([]run.Note, error) {
	var notes []run.Note
	for _, comment := range l.comments {
		if comment.ID <= after || l.isMachineMade(comment.Author, comment.Body) {
			continue
		}
		origin, err := l.originOfComment(ctx, comment)
		if err != nil {
			return nil, err
		}
		if origin == trust.FromStranger {
			continue
		}
		switch text := proseOf(comment); {
		case text == "" || spec.IsSpecComment(text):
		case origin == trust.FromTrusted:
			notes = append(notes, run.Note{Author: comment.Author.Login, Text: text})
		default:
			l.tellLeftOut(l.issue.Number, comment.URL)
		}
	}
	return notes, nil
}
