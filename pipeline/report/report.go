// Package report words all that the bot writes on a forge, from a run's state.
//
// The wording is in templates/. Text from people, models and programs goes
// through one of the template functions, which keep it from acting as Markdown.
package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"wavestack/forge"
	"wavestack/internal/markdown"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// view is what a template is filled in from: the run, and the part of it that the text is about.
type view struct {
	*run.Run
	Own   *run.Task
	Layer *stack.Layer
	Work  *run.Fix
	Index int
	News  []run.Park
	Now   time.Time
	Point run.Checkpoint
}

// A forge looks for keywords in the rendered text, so emphasis does not hide one.
var closingKeyword = regexp.MustCompile(`(?i)((?:\b|_)(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)[*_~]*[:\s][:\s*_~]*)` +
	`((?:[\w.-]+/[\w.-]+)?[#!]\d|GH-\d|https?://\S+/(?:issues|pulls?)/\d)`)

// defuse keeps a forge from closing an issue by a keyword, before the work is on the trunk.
func defuse(text string) string { return closingKeyword.ReplaceAllString(text, "${1}issue $2") }

// Status is the run's one comment that is edited in place.
func Status(r *run.Run) string { return render("status.md", view{Run: r}) }

// Call asks for a person: for the parks that are new, or else for what the run's phase needs.
func Call(r *run.Run, news []run.Park) string { return render("call.md", view{Run: r, News: news}) }

// Ticket is the body of a task's ticket.
func Ticket(r *run.Run, t *run.Task) string { return render("ticket.md", view{Run: r, Own: t}) }

// TicketClosed says why a finished task's ticket is closed.
func TicketClosed(r *run.Run, t *run.Task) string {
	return render("ticket-closed", view{Run: r, Own: t})
}

// Replaced says why a ticket of an old plan is closed.
func Replaced(r *run.Run) string { return render("replaced", view{Run: r}) }

// Cancelled says why an unfinished ticket or pull request is closed.
func Cancelled(r *run.Run) string { return render("cancelled", view{Run: r}) }

// Emptied says why a pull request that has nothing left to merge is closed.
func Emptied(r *run.Run, l *stack.Layer) string {
	return fit(defuse, "emptied", view{Run: r, Layer: l})
}

// Pull is the body of a layer's pull request.
func Pull(r *run.Run, l *stack.Layer) string {
	return fit(defuse, "pull.md", view{Run: r, Layer: l})
}

// Answers says what a fix did about each of its points.
func Answers(r *run.Run, f *run.Fix) string {
	return fit(defuse, "answers.md", view{Run: r, Work: f})
}

// Answer is what a fix did about the point at one index, for that point's thread.
func Answer(r *run.Run, f *run.Fix, index int) string {
	return fit(defuse, "answer", view{Run: r, Work: f, Index: index})
}

// Resolution is the closing comment.
func Resolution(r *run.Run, now time.Time) string {
	return render("resolution.md", view{Run: r, Now: now})
}

// Title fits text to be the title of an issue or a pull request, or the subject of a commit.
func Title(text string) string {
	return defuse(markdown.Plain(markdown.Clip(200, markdown.Flatten(text))))
}

// CommitMessage joins a subject and a body.
func CommitMessage(subject, body string) string {
	body = strings.ReplaceAll(body, "\x00", "") // git takes none, and one could hide a keyword until it is dropped
	return defuse(Title(subject) + "\n\n" + markdown.Plain(markdown.Clip(2000, body)))
}

// WaveMessage is the message of a wave's commit.
func WaveMessage(r *run.Run, title string, wave *run.Wave) string {
	var body strings.Builder
	for _, merge := range wave.Merges {
		if t := r.Task(merge.Task); t.Ticket != r.Issue.Number {
			fmt.Fprintf(&body, "- %s (%s)\n", Title(t.Title), t.Ticket)
		}
	}
	return Title(title) + "\n\n" + strings.TrimSpace(fmt.Sprintf("%s\nPart of %s.", body.String(), r.Issue.Number))
}

// GateLine describes a gate in the few words that a commit status holds.
func GateLine(gate *run.Gate) string {
	if failed := gate.Failed(); failed != nil {
		return markdown.Clip(120, Title(failed.Command)) + " failed"
	}
	if gate.Flaky != nil {
		return "Passed on the second run: flaky"
	}
	return "The repository's checks passed"
}

// GateSummary is the longer account of a layer's gate that a check run holds.
func GateSummary(r *run.Run, l *stack.Layer) string { return render("gate", view{Run: r, Layer: l}) }

// Findings lists the files in a layer that deserve a reviewer's second look.
func Findings(r *run.Run, l *stack.Layer) []forge.Finding {
	var findings []forge.Finding
	v := view{Run: r, Layer: l}
	for _, f := range v.FindingsIn(v.LayerCourses()) {
		if f.Path != "" && f.Severity != run.Suggestion {
			findings = append(findings, forge.Finding{Path: f.Path, Line: f.Line, Title: "A model's " + string(f.Severity), Message: markdown.Clip(600, f.Text)})
		}
	}
	for _, course := range v.LayerCourses() {
		for _, grant := range course.Work.Granted {
			findings = append(findings, forge.Finding{Path: grant.Path, Title: "Outside the plan", Message: "The agent's reason: " + markdown.Clip(600, grant.Reason)})
		}
	}
	for _, resolved := range r.Review(l.Number).Resolved {
		for _, file := range resolved.Files {
			findings = append(findings, forge.Finding{Path: file, Title: "A conflict was resolved", Message: "The agent's account: " + markdown.Clip(600, resolved.Summary)})
		}
	}
	return findings[:min(len(findings), 50)]
}
