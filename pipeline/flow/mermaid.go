package flow

import (
	"fmt"
	"slices"
	"strings"
)

// Mermaid draws the flow. Solid edges are successes, and dotted ones failures.
func (f *Flow) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	for i, point := range Points {
		if f.Entry(point) == Done {
			continue
		}
		fmt.Fprintf(&out, "  subgraph %s\n", point)
		for _, s := range f.Stages {
			if s.Point == point && s.Beside == "" {
				f.draw(&out, s, i)
			}
		}
		out.WriteString("  end\n")
	}
	points := slices.DeleteFunc(slices.Clone(Points), func(p Point) bool { return f.Entry(p) == Done })
	for i := range len(points) - 1 {
		fmt.Fprintf(&out, "  %s ==> %s\n", points[i], points[i+1])
	}
	return out.String()
}

func (f *Flow) draw(out *strings.Builder, s *Stage, point int) {
	// A stage's name could be a word that Mermaid keeps for itself.
	node := func(name Name) string {
		if name == Done || name == Escalate {
			return fmt.Sprintf("%s%d([%s])", name, point, name)
		}
		return fmt.Sprint("s", slices.Index(f.Stages, f.Stage(name))+1)
	}
	var labels []string
	for _, member := range f.Group(s.Name) {
		label := fmt.Sprintf("%s: %s%s", member.Name, member.Role, member.Gate)
		if member.Produces != "" {
			label += " → " + string(member.Produces)
		}
		labels = append(labels, label)
	}
	shape := `%s["%s"]`
	if s.Gate != "" {
		shape = `%s{{"%s"}}`
	}
	fmt.Fprintf(out, "    "+shape+" --> %s\n", node(s.Name), strings.Join(labels, "<br>"), node(s.OnSuccess))
	if s.Retries > 0 {
		fmt.Fprintf(out, "    %s -. \"fails, ≤ %d\" .-> %s\n", node(s.Name), s.Retries, node(s.OnFailure))
	}
	if s.Retries == 0 || s.OnExhausted != Escalate {
		fmt.Fprintf(out, "    %s -. \"no try left\" .-> %s\n", node(s.Name), node(s.OnExhausted))
	}
}
