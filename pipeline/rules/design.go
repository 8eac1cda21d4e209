package rules

import (
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/markdown"
	"wavestack/pipeline/plan"
)

var (
	designLabel = regexp.MustCompile(`^(technical )?design( docs?| documents?)?$`)
	designPath  = regexp.MustCompile(`(?i)(^|[/_. -])(designs?|rfcs?|adrs?)[/_. -]`)
	prosePath   = regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc|txt|org)$`)
	docsPath    = regexp.MustCompile(`(?i)^(\./)?(docs?|documentation)(/|$)|(^|/)(readme|license|changelog|notice|authors)$`)
	buildList   = regexp.MustCompile(`(?i)(requirements[^/]*|constraints|CMakeLists)\.txt$`)
)

// DesignDocument is a design that the spec names and the trunk has.
type DesignDocument struct {
	Path string `json:"path"`
	// Text is cut short if the designs are long. The whole is in an agent's checkout.
	Text string `json:"text"`
}

// maxDesigns is how many bytes of designs go into a brief.
const maxDesigns = 32 << 10

// DesignDocuments returns the designs for agents to read.
func (r *Rules) DesignDocuments() []DesignDocument {
	var docs []DesignDocument
	for _, doc := range r.designs {
		docs = append(docs, DesignDocument{doc.path, markdown.Clip(max(maxDesigns/len(r.designs), 100), doc.text)})
	}
	return docs
}

func (r *Rules) designPaths() []string {
	declared := mentioned(labelled(r.spec, designLabel), r.paths)
	return slices.DeleteFunc(mentioned(r.spec, r.paths), func(file string) bool {
		return !prosePath.MatchString(file) || !slices.Contains(declared, file) && !designPath.MatchString(file)
	})
}

// isEngineering reports whether a task changes more than documents.
func isEngineering(task plan.Task) bool {
	return slices.ContainsFunc(task.Files, func(entry string) bool {
		return buildList.MatchString(entry) || !prosePath.MatchString(entry) && !docsPath.MatchString(entry)
	})
}

func (r *Rules) design(tasks []plan.Task) []Result {
	demand := r.checks.Design
	if !demand.Asked() {
		return nil
	}
	var usable []string
	for _, doc := range r.designs {
		if doc.fault != nil {
			return Design.says(unmet(demand), "%s.", doc.fault)
		}
		if saysSomething(doc.text) {
			usable = append(usable, doc.path)
		}
	}
	switch {
	case len(usable) > 0:
		return Design.says(Pass, "The spec names %s.", strings.Join(usable, " and "))
	case !slices.ContainsFunc(tasks, isEngineering):
		return Design.says(Pass, "The plan changes only documents, and needs no design.")
	case len(r.designs) > 0:
		return Design.says(unmet(demand), "The design document %s is empty.", r.designs[0].path)
	}
	return Design.says(unmet(demand), "The plan changes code, and the spec names no design document that is on the trunk. Add a line such as `Design: docs/design/export.md`.")
}
