package rules

import (
	"regexp"
	"strings"

	"wavestack/internal/markdown"
)

// infrastructureOnly is followed by the reason, on its line or on the next.
var infrastructureOnly = regexp.MustCompile(`(?i)(\bnot (?:an? )?)?\binfra(?:structure)?[ -]only\b[*_)\]]*(?:[ \t]*[:,.(—–-][*_]*| because| since| as|[ \t]*\n)\s*([^#\s].*)?`)

// unticked is a box of a template that does not apply.
var unticked = regexp.MustCompile(`.*\[ \].*`)

func (r *Rules) journeys() []Result {
	demand, folder := r.checks.Journeys, r.checks.JourneysFolder()
	if !demand.Asked() {
		return nil
	}
	for _, file := range mentioned(r.spec, r.paths) {
		if strings.HasPrefix(strings.ToLower(file), strings.ToLower(folder)+"/") {
			return Journeys.says(Pass, "The spec links the journey %s.", file)
		}
	}
	for _, match := range infrastructureOnly.FindAllStringSubmatch(unticked.ReplaceAllString(r.spec, ""), -1) {
		if match[1] == "" && saysSomething(match[2]) && len(strings.Fields(match[2])) > 1 {
			return Journeys.says(Pass, "The work is infrastructure only: \"%s\"", markdown.Clip(300, markdown.Flatten(match[2])))
		}
	}
	return Journeys.says(unmet(demand), "The spec links no journey that is in %s/. Link one, or add a line `Infrastructure only: REASON`.", folder)
}
