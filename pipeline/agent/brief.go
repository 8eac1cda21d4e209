package agent

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"wavestack/internal/markdown"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/pipeline/tamper"
)

//go:embed prompts/*.md
var promptFiles embed.FS

var prompts = template.Must(template.New("").Funcs(template.FuncMap{
	"fence": markdown.Fence, "indent": markdown.Indent, "numbered": numbered, "join": strings.Join, "inc": func(n int) int { return n + 1 },
	"code": markdown.Code, "tampering": tampering,
}).ParseFS(promptFiles, "prompts/*.md"))

// Brief is what the prompt for one step is filled in from.
type Brief struct {
	*run.Run
	Step    run.Step
	Casting run.Casting
	// Setup is the set-up command's result in this checkout.
	Setup run.Check
	// Previous is the patch of an earlier try, and Diff that of the change at hand.
	Previous, Diff []byte

	// These are set as the brief is written.
	SpecPath, PreviousPath, DiffPath, Schema string
	Handoffs                                 []Handoff
}

// Handoff is an artifact in a brief: its text, or else the path at which it can be read.
type Handoff struct {
	Name       flow.Artifact
	From       flow.Name
	Text, Path string
}

// Stage is the step's row in the flow. It is nil for a step that is the bot's own.
func (b *Brief) Stage() *flow.Stage { return b.Flow.Stage(b.Step.Stage) }

// Work is the course that the step belongs to.
func (b *Brief) Work() *run.Course { return b.CourseOf(b.Step) }

// Role is who the agent is told to be.
func (b *Brief) Role() flow.Role {
	role, _ := b.Team.Roles.Get(b.Casting.Role)
	return role
}

// Writes reports whether the agent may change the checkout.
func (b *Brief) Writes() bool {
	if stage := b.Stage(); stage != nil {
		return stage.Job == flow.Writing && b.Role().Access == flow.Writes
	}
	return b.Step.Stage == flow.Fix || b.Step.Stage == flow.Resolve
}

// BeforeRed reports whether the tests are meant to fail after this stage.
func (b *Brief) BeforeRed() bool { return b.Flow.BeforeRed(b.Step.Stage) }

// Specialists lists the repository's own roles that describe themselves to the planner.
func (b *Brief) Specialists() flow.Roles {
	roles := maps.Clone(b.Team.Roles)
	maps.DeleteFunc(roles, func(name plan.Role, role flow.Role) bool {
		return role.Description == "" || role.Access != flow.Writes || name == plan.Developer
	})
	return roles
}

// Own is the task at hand.
func (b *Brief) Own() *run.Task { return b.Task(plan.ID(b.Step.Subject)) }

// Neighbours lists the tasks that the one at hand must fit: those beside it, those that it needs, and those that need it.
func (b *Brief) Neighbours() []*run.Task {
	own := b.Own()
	return slices.DeleteFunc(slices.Clone(b.Tasks), func(t *run.Task) bool {
		return t == own || (t.Wave != own.Wave && !slices.Contains(own.Needs, t.ID) && !slices.Contains(t.Needs, own.ID))
	})
}

// WaveNumber is that of the wave at hand.
func (b *Brief) WaveNumber() int {
	number, _ := strconv.Atoi(b.Step.Subject) // the conductor wrote it
	return number
}

// Whole is the task to be split.
func (b *Brief) Whole() plan.Task { return b.Planning.Draft.Task(plan.ID(b.Step.Subject)) }

// Item is this call's part of a for_each stage.
func (b *Brief) Item() string {
	return b.Stage().Items(b.Artifact(b.Work(), b.Stage().ForEach))[b.Step.Item-1]
}

// Demands lists the criteria whose proofs the agent is told of.
func (b *Brief) Demands() []run.Demand { return b.Briefed(b.Step) }

// TamperedFiles lists the changes to tests that a reviewer is to rule on.
func (b *Brief) TamperedFiles() [][]tamper.Item {
	return tamper.ByFile(b.Unseen(b.Exam(b.Step.Subject)).Tampering)
}

// Feedback lists what maintainers asked for in the fixes that are on their way to the forge.
func (b *Brief) Feedback() []run.Point {
	var points []run.Point
	for _, f := range b.Fixes {
		if f.Kind == run.ForFeedback && !f.Answered {
			points = append(points, f.Points...)
		}
	}
	return points
}

// Tried is what went wrong the last time.
func (b *Brief) Tried() string {
	switch stage := b.Stage(); {
	case stage == nil:
		return b.Attempts(b.Step).Failure
	case stage.Job != flow.Reviewing:
		return b.Work().Failure
	}
	if misses := b.Work().Misses(b.Step.Call); len(misses) > 0 {
		return misses[0].Failure
	}
	return ""
}

// write puts the brief's files in the box, and returns its text.
func (b *Brief) write(box Box, schema string) (text string, err error) {
	give := func(name string, content []byte) (path string) {
		if err == nil && len(content) > 0 {
			path, err = box.Give(name, content)
		}
		return path
	}
	b.Schema, b.SpecPath = schema, give("spec.md", []byte(b.Spec.Text))
	b.PreviousPath, b.DiffPath = give("previous.patch", b.Previous), give("change.patch", b.Diff)
	name := string(b.Step.Stage)
	if stage := b.Stage(); stage != nil {
		if name = string(stage.Job); stage.Job == flow.Judging && b.Extension != nil {
			name = "extend"
		}
		for _, artifact := range slices.Concat(stage.Includes, stage.Offered, stage.Names) {
			handoff := Handoff{Name: artifact, From: b.Flow.Producer(artifact).Name, Text: b.Artifact(b.Work(), artifact)}
			if slices.Contains(stage.Names, artifact) {
				handoff.Text, handoff.Path = "", give(string(artifact)+".artifact.md", []byte(handoff.Text))
			}
			if handoff.Text+handoff.Path != "" {
				b.Handoffs = append(b.Handoffs, handoff)
			}
		}
	}
	if err != nil {
		return "", err
	}
	return fill(name+".md", b)
}

// ownTokens estimates the size of what is particular to the step, without the role, the rules and the report's format.
func (b *Brief) ownTokens() int {
	const bytesPerToken = 4
	if b.Stage() == nil {
		return 0
	}
	text, _ := fill("assignment", b) // the whole brief has been filled in from the same parts
	return len(text) / bytesPerToken
}

func fill[Data any](name string, data Data) (string, error) {
	var text strings.Builder
	err := prompts.ExecuteTemplate(&text, name, data)
	return markdown.Tidy(text.String()), err
}

// Design is the artifact that a plan produces.
func Design(draft *run.Draft) string {
	text, _ := fill("design", draft) // the golden tests show that the template fits
	return strings.TrimSpace(text)
}

func tampering(file []tamper.Item) string {
	var lines []string
	for _, item := range file {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", item.Path, item.Line, item.Message))
	}
	return strings.Join(lines, "\n")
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
