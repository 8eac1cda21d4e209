package rules

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/pipeline/plan"
	"wavestack/pipeline/spec"
)

// Wire is a new screen, and the navigation file that must lead to it.
type Wire struct {
	Task      plan.ID          `json:"task"`
	Criterion spec.CriterionID `json:"criterion"`
	Screen    string           `json:"screen"`
	// Parent is empty if a person chose to leave the screen unwired, which defers the link.
	Parent string `json:"parent,omitempty"`
}

var (
	navigates    = regexp.MustCompile(`(?is)\b(navigat\w+|reach\w*|get|go|open\w*|access\w*|tap\w*|click\w*)\b.*?\bfrom (.*)`)
	userStory    = regexp.MustCompile(`(?i)\bas an? |\bnavigat`)
	leaveUnwired = regexp.MustCompile(`(?i)(n't |not |never )?\bleave (\S+ )?unwired\b`)
	criterionID  = regexp.MustCompile(`(?i)\bAC-\d+\b`)
)

func (r *Rules) wiring(tasks []plan.Task, criteria []spec.Criterion, answers string) (results []Result, wires []Wire) {
	if !r.checks.Wiring {
		return nil, nil
	}
	for _, task := range tasks {
		for _, c := range criteria {
			from := navigates.FindStringSubmatch(c.Text)
			if from == nil || !userStory.MatchString(c.Text) || !slices.Contains(task.Criteria, c.ID) {
				continue
			}
			if screen := r.newScreen(task, c); screen != "" {
				wire, result := r.wire(Wire{Task: task.ID, Criterion: c.ID, Screen: screen}, task, from[2], about(c.ID, c.Text+"\n"+answers))
				if results = append(results, result); result.Status != Block {
					wires = append(wires, wire)
				}
			}
		}
	}
	if len(results) == 0 {
		return Wiring.says(Pass, "No task adds a screen that a criterion navigates to."), nil
	}
	return results, wires
}

// about keeps the lines that name the criterion, or name none.
func about(id spec.CriterionID, text string) (kept string) {
	for line := range strings.Lines(text) {
		ids := criterionID.FindAllString(strings.ToUpper(line), -1)
		if len(ids) == 0 || slices.Contains(ids, string(id)) {
			kept += line
		}
	}
	return kept
}

// newScreen returns the screen that the task adds. Of several, it is the one that the criterion speaks of.
func (r *Rules) newScreen(task plan.Task, c spec.Criterion) string {
	var screens []string
	for _, entry := range task.Files {
		if entry = path.Clean(entry); isScreen(entry) && !slices.Contains(r.paths, entry) {
			screens = append(screens, entry)
		}
	}
	if len(screens) == 0 {
		return ""
	}
	return screens[max(0, slices.IndexFunc(screens, func(file string) bool { return speaksOf(c.Text, screenName(file)) }))]
}

func (r *Rules) wire(w Wire, task plan.Task, origin, answers string) (Wire, Result) {
	if match := leaveUnwired.FindStringSubmatch(answers); match != nil && match[1] == "" {
		return w, w.deferred()
	}
	candidates := slices.DeleteFunc(mentioned(answers, r.paths), func(file string) bool { return !interfaceFile.MatchString(file) })
	if len(candidates) != 1 {
		candidates = parents(w.Screen, origin, task, r.paths)
	}
	const ask = "Name the file that must link to it, or answer \"leave unwired\"."
	switch len(candidates) {
	case 0:
		return w, Result{Wiring, Block, fmt.Sprintf("Found no navigation file for %s (%s). %s", w.Screen, w.Criterion, ask)}
	case 1:
		w.Parent = candidates[0]
		return w, Result{Wiring, Pass, fmt.Sprintf("Task %s links %s from %s.", w.Task, w.Screen, w.Parent)}
	}
	return w, Result{Wiring, Block, fmt.Sprintf("%s (%s) could be reached from %s. %s",
		w.Screen, w.Criterion, strings.Join(candidates[:min(len(candidates), 5)], " or "), ask)}
}

func (w Wire) deferred() Result {
	return Result{Wiring, Warn, fmt.Sprintf("Deferred: %s is left unwired for %s, as asked.", w.Screen, w.Criterion)}
}

var commentOrImport = regexp.MustCompile(`(?s:/\*.*?\*/|<!--.*?-->)|(?m:(^|\s)//.*|^\s*import\b[^(\n]*$)`)

// Judge says whether the parent links to the screen, given its content without the change and with it.
// A comment or an import alone leads nobody there.
func (w Wire) Judge(before, after []byte) Result {
	if w.Parent == "" {
		return w.deferred()
	}
	links := func(content []byte) int {
		return strings.Count(squeezed(commentOrImport.ReplaceAllString(string(content), "")), screenName(w.Screen))
	}
	if links(after) > links(before) {
		return Result{Wiring, Pass, fmt.Sprintf("%s links to %s.", w.Parent, w.Screen)}
	}
	return Result{Wiring, Block, fmt.Sprintf("%s has no new link to %s, so nobody can navigate to it as %s asks.", w.Parent, w.Screen, w.Criterion)}
}
