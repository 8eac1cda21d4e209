package rules

import (
	"fmt"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/internal/markdown"
	"wavestack/pipeline/plan"
)

// layer is a part of the project's architecture, and not of a stack.
type layer struct {
	Name      string     `yaml:"name"`
	Paths     []string   `yaml:"paths"`
	Questions []question `yaml:"questions"`
}

type question struct {
	ID       string `yaml:"id"`
	Text     string `yaml:"question"`
	Severity string `yaml:"severity"`
}

var severities = []string{"critical", "high", "medium", "low"}

func (l layer) check() error {
	if plain(l.Name) == "" || len(l.Paths) == 0 {
		return fmt.Errorf("the layer %q needs a name and paths", l.Name)
	}
	for _, q := range l.Questions {
		if plain(q.Text) == "" || !slices.Contains(severities, plain(q.Severity)) {
			return fmt.Errorf("each entry of the layer %q needs a question and a severity, one of %s", l.Name, strings.Join(severities, ", "))
		}
	}
	return nil
}

// touchedBy goes by the files that are there too, as a task may name a folder that holds the layer.
func (l layer) touchedBy(task plan.Task, paths []string) bool {
	return slices.ContainsFunc(task.Files, func(entry string) bool { return plan.Covers(l.Paths, entry) }) ||
		slices.ContainsFunc(paths, func(file string) bool { return plan.Covers(l.Paths, file) && plan.Covers(task.Files, file) })
}

func (r *Rules) layerImpact(tasks []plan.Task) []Result {
	demand := r.checks.LayerImpact
	switch {
	case demand == config.Off || r.layers.path == "" && !demand.Asked():
		return nil
	case r.layers.path == "":
		return LayerImpact.says(unmet(demand), "The settings ask for this check, and there is no .wavestack/layers.yaml.")
	}
	var file struct {
		Layers []layer `yaml:"layers"`
	}
	if err := decode(r.layers, &file); err != nil {
		return LayerImpact.says(unmet(demand), "%s.", err)
	}
	var touched []layer
	var questions []question
	for _, l := range file.Layers {
		if err := l.check(); err != nil {
			return LayerImpact.says(unmet(demand), "%s is malformed: %s.", r.layers.path, err)
		}
		questions = append(questions, l.Questions...)
		if slices.ContainsFunc(tasks, func(task plan.Task) bool { return l.touchedBy(task, r.paths) }) {
			touched = append(touched, l)
		}
	}
	if len(touched) == 0 {
		return LayerImpact.says(Pass, "The plan touches none of the layers.")
	}
	var results []Result
	for _, l := range touched {
		results = append(results, r.answersFor(l, questions)...)
	}
	return results
}

func (r *Rules) answersFor(l layer, all []question) []Result {
	status, open := Warn, []string{}
	for _, q := range l.Questions {
		if slices.ContainsFunc(r.designs, func(doc document) bool { return q.answeredIn(withoutAsides(doc.text), all) }) {
			continue
		}
		open = append(open, fmt.Sprintf("%s (%s)", markdown.Flatten(q.ID+" "+q.Text), plain(q.Severity)))
		if plain(q.Severity) == "critical" {
			status = unmet(r.checks.LayerImpact)
		}
	}
	if len(open) == 0 {
		return LayerImpact.says(Pass, "No question of the layer %s is open.", l.Name)
	}
	return LayerImpact.says(status, "The plan touches the layer %s, and no design document answers: %s.", l.Name, strings.Join(open, "; "))
}

// after returns the words of a line that follow the question, if it is asked there by its words or its id.
func (q question) after(line string) (rest string, asked bool) {
	words := " " + plain(lead.ReplaceAllString(line, "")) + " "
	if _, rest, asked = strings.Cut(words, " "+plain(q.Text)+" "); !asked && plain(q.ID) != "" {
		rest, asked = strings.CutPrefix(words, " "+plain(q.ID)+" ")
	}
	return strings.TrimPrefix(rest, plain(q.Severity)+" "), asked
}

// answeredIn looks for an answer beside the question or right below it. Whether it is a good one is for people to say.
func (q question) answeredIn(design string, all []question) bool {
	waiting := false
	for line := range strings.Lines(design) {
		rest, asked := q.after(line)
		switch {
		case asked && saysSomething(rest):
			return true
		case asked:
			waiting = plain(rest) == ""
		case !waiting || plain(line) == "":
		case strings.HasPrefix(line, "#") || slices.ContainsFunc(all, func(other question) bool { _, is := other.after(line); return is }):
			waiting = false
		case saysSomething(strings.TrimPrefix(plain(line), "answer ")):
			return true
		default:
			waiting = plain(line) == "answer"
		}
	}
	return false
}
