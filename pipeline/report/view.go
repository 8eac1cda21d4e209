package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// largeLayer is the number of changed lines past which a pull request warns of its size.
const largeLayer = 500

func (v view) Large() bool { return v.Layer.Lines > largeLayer }

// Trigger is the command that starts the run again as it was asked for.
func (v view) Trigger() string {
	words := []string{"/build", v.Spec.Path}
	if v.Unattended {
		words = append(words, "--autonomous")
	}
	if v.FlowName != "" {
		words = append(words, "--flow", v.FlowName)
	}
	if v.Goal.MaxTurns != 0 {
		words = append(words, fmt.Sprint("--max-turns ", v.Goal.MaxTurns))
	}
	if v.Goal.Condition != "" {
		words = append(words, `--goal-condition "`+v.Goal.Condition+`"`)
	}
	if v.SinglePR {
		words = append(words, "--single-pr")
	}
	return strings.Join(words, " ")
}

// State says in a few words where a task or a layer stands.
type State string

// The states that a page tells apart. A commit or a pull request may follow the words.
const (
	TaskLanded  State = "landed in "
	TaskInPull  State = "in "
	TaskBuilt   State = "built"
	TaskBlocked State = "blocked"
	TaskFailed  State = "failed"
	TaskRunning State = "running"
	LayerOpen   State = "open"
	LayerMerged State = "merged"
	LayerClosed State = "closed"
)

// Is reports whether the state is of that kind, whatever follows its words.
func (s State) Is(kind State) bool { return strings.HasPrefix(string(s), string(kind)) }

// StateOf says where a task stands.
func (v view) StateOf(t *run.Task) State {
	running := slices.ContainsFunc(v.Running, func(s run.Step) bool { return v.CourseOf(s) == &t.Course })
	switch {
	case t.Deferral != nil:
		return "deferred"
	case v.Idle(t):
		return "changed nothing"
	case v.Landed(t) != "":
		return TaskLanded + State(v.Landed(t).Short())
	case v.Ending == run.Cancelled:
		return "cancelled"
	case v.Built(t) && v.Stack.Holding(t.Wave).Pull.Number != 0:
		return TaskInPull + State(v.Stack.Holding(t.Wave).Pull.Number.String())
	case t.Done():
		return TaskBuilt
	case t.Blocked != "":
		return TaskBlocked
	case t.Stuck():
		return TaskFailed
	case running:
		return TaskRunning
	}
	return "to do"
}

// Node is a task's name in the graph. Its ID could be a word that Mermaid keeps for itself.
func (v view) Node(id plan.ID) string { return fmt.Sprint("t", slices.Index(v.Tasks, v.Task(id))+1) }

// WaveNumbers counts from 1 to the last wave.
func (v view) WaveNumbers() []int {
	var numbers []int
	for n := range v.LastWave() {
		numbers = append(numbers, n+1)
	}
	return numbers
}

// Unbuilt counts the waves that are not in the stack yet.
func (v view) Unbuilt() int {
	if v.CurrentWave() != nil {
		return v.LastWave() - len(v.Waves) + 1
	}
	return v.LastWave() - len(v.Waves)
}

// LayerTasks lists the tasks whose work is in the layer.
func (v view) LayerTasks() []*run.Task {
	return slices.DeleteFunc(v.TasksOf(v.Layer.Waves...), v.Idle)
}

// FateOf says what has become of a layer, if anything.
func (v view) FateOf(l *stack.Layer) State {
	switch {
	case l.Landed != "":
		return LayerMerged
	case l.Into != 0:
		return LayerMerged + State(" into "+v.Stack.Layer(l.Into).Name())
	case l.Pull.State == forge.PullClosed:
		return LayerClosed
	}
	return ""
}

// OpenPulls names the pull requests that wait to be merged.
func (v view) OpenPulls() string { return pulls(v.Stack.Open()) }

// MergedPulls names the pull requests whose work is on the trunk.
func (v view) MergedPulls() string {
	return pulls(slices.DeleteFunc(slices.Clone(v.Stack.Layers), func(l *stack.Layer) bool { return v.Stack.Home(l.Number).Landed == "" }))
}

func pulls(layers []*stack.Layer) string {
	var numbers []forge.Number
	for _, l := range layers {
		if l.Pull.Number != 0 {
			numbers = append(numbers, l.Pull.Number)
		}
	}
	switch len(numbers) {
	case 0:
		return ""
	case 1:
		return "pull request " + list(numbers)
	}
	return "pull requests " + list(numbers)
}

// Tickets names the tickets of the tasks that are finished, or of those that are not.
func (v view) Tickets(finished bool) string {
	return v.tickets(slices.DeleteFunc(slices.Clone(v.Tasks), func(t *run.Task) bool { return v.Finished(t) != finished }))
}

func (v view) tickets(tasks []*run.Task) string {
	var numbers []forge.Number
	for _, t := range tasks {
		if t.Ticket != 0 && t.Ticket != v.Issue.Number {
			numbers = append(numbers, t.Ticket)
		}
	}
	return list(numbers)
}

// Landings names each commit on the trunk, with its tickets.
func (v view) Landings() string {
	var commits []git.ID
	for _, l := range v.Stack.Layers {
		if l.Landed != "" && !slices.Contains(commits, l.Landed) {
			commits = append(commits, l.Landed)
		}
	}
	var words []string
	for _, commit := range commits {
		word := commit.Short()
		if tickets := v.tickets(slices.DeleteFunc(slices.Clone(v.Tasks), func(t *run.Task) bool { return v.Landed(t) != commit })); tickets != "" {
			word += " (" + strings.ReplaceAll(tickets, " and ", ", ") + ")"
		}
		words = append(words, word)
	}
	switch len(words) {
	case 0:
		return ""
	case 1:
		return "Commit " + words[0] + " is"
	}
	return "Commits " + and(words) + " are"
}

// BlockerNames names the issues that the run waits for.
func (v view) BlockerNames() string { return list(v.Blockers) }

// Pushed is the commit of the fix, if it has one.
func (v view) Pushed() git.ID {
	commit, _ := v.Delivered(v.Work)
	return commit
}

// SpecBody is the spec without the title that was put before it.
func (v view) SpecBody() string {
	lines := strings.SplitN(v.Spec.Text, "\n", v.Spec.TitleLines+1)
	return strings.TrimSpace(strings.ReplaceAll(lines[len(lines)-1], "\r\n", "\n"))
}

// Elapsed is the time since the run was asked for.
func (v view) Elapsed() time.Duration { return v.Now.Sub(v.Since).Round(time.Second) }
