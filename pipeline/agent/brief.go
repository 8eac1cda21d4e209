package agent

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"wavestack/internal/markdown"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

//go:embed prompts/*.md
var promptFiles embed.FS

var prompts = template.Must(template.New("").Funcs(template.FuncMap{
	"fence": markdown.Fence, "indent": markdown.Indent, "numbered": numbered, "inc": func(n int) int { return n + 1 },
}).ParseFS(promptFiles, "prompts/*.md"))

// Brief is what the prompt for one step is filled in from.
type Brief struct {
	*run.Run
	Step run.Step
	// Setup is the set-up command's result in this checkout.
	Setup run.Check
	// Previous is the patch of an earlier try, and Diff that of the layer to be fixed.
	Previous, Diff []byte

	// These are set as the brief is written.
	SpecPath, PreviousPath, DiffPath, Schema string
}

// Writes reports whether the agent may change the checkout.
func (b *Brief) Writes() bool {
	return slices.Contains([]run.Stage{run.StageTask, run.StageFix, run.StageResolve}, b.Step.Stage)
}

// Own is the task to be built.
func (b *Brief) Own() *run.Task { return b.Task(plan.ID(b.Step.Subject)) }

// Whole is the task to be split.
func (b *Brief) Whole() plan.Task { return b.Planning.Draft.Task(plan.ID(b.Step.Subject)) }

// Tried is what went wrong the last time that the step was tried.
func (b *Brief) Tried() string { return b.Attempts(b.Step).Failure }

// write puts the brief's files in the box, and returns its text.
func (b *Brief) write(box Box, schema string) (string, error) {
	b.Schema = schema
	for _, file := range []struct {
		name    string
		content []byte
		path    *string
	}{{"spec.md", []byte(b.Spec.Text), &b.SpecPath}, {"previous.patch", b.Previous, &b.PreviousPath}, {"layer.patch", b.Diff, &b.DiffPath}} {
		if len(file.content) == 0 {
			continue
		}
		var err error
		if *file.path, err = box.Give(file.name, file.content); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	err := prompts.ExecuteTemplate(&text, string(b.Step.Stage)+".md", b)
	return markdown.Tidy(text.String()), err
}

// numbered shows line numbers, so that a gap can name its line.
func numbered(spec run.Spec) string {
	var out strings.Builder
	n := -spec.TitleLines
	for line := range strings.Lines(spec.Text) {
		if n++; n > 0 {
			fmt.Fprintf(&out, "%3d  ", n)
		}
		out.WriteString(line)
	}
	return out.String()
}
