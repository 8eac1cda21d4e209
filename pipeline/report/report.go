// Package report words all that the bot writes on a forge, from a run's state.
//
// The wording is in templates/. Text from people, models and programs goes
// through one of the template functions, which keep it from acting as Markdown.
package report

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"time"

	"wavestack/internal/markdown"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

//go:embed templates/*.md
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"line":       line,
	"cell":       func(text string) string { return inCell(line(text)) },
	"inCell":     inCell,
	"paragraphs": paragraphs,
	"code":       code,
	"clip":       markdown.Clip,
	"shown":      func(items int) int { return min(items, longestList) },
	"more":       more,
	"output":     output,
	"indent":     markdown.Indent,
	"count":      count,
	"gate":       gateSentence,
	"graphLabel": graphLabel,
	"size":       plan.SizeOf,
}).ParseFS(files, "templates/*.md"))

// view is what a template is filled in from: the run, and the part of it that the text is about.
type view struct {
	*run.Run
	Own   *run.Task
	Layer *stack.Layer
	Work  *run.Fix
	News  []run.Park
	Now   time.Time
}

// render panics if a template does not fit its data, which the golden tests would show.
func render[Data any](name string, data Data) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return markdown.Tidy(text.String())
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
	return defuse(render("emptied", view{Run: r, Layer: l}))
}

// Pull is the body of a layer's pull request.
func Pull(r *run.Run, l *stack.Layer) string {
	return defuse(render("pull.md", view{Run: r, Layer: l}))
}

// Answers says what a fix did about each of its points.
func Answers(r *run.Run, f *run.Fix) string {
	return defuse(render("answers.md", view{Run: r, Work: f}))
}

// Resolution is the closing comment.
func Resolution(r *run.Run, now time.Time) string {
	return render("resolution.md", view{Run: r, Now: now})
}

// Title fits text to be the title of an issue or a pull request, or the subject of a commit.
func Title(text string) string {
	return defuse(markdown.Clip(200, markdown.Flatten(text)))
}

// CommitMessage joins a subject and a body.
func CommitMessage(subject, body string) string {
	body = strings.ReplaceAll(body, "\x00", "") // git takes none, and one could hide a keyword until it is dropped
	return defuse(Title(subject) + "\n\n" + markdown.Clip(2000, body))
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
