package spec

import "strings"

// codeLength counts the blocks from an opening fence to its closing one.
func codeLength(blocks []*block) int {
	return len(span(blocks, func(_, b *block) bool { return b.kind == code })) + 1
}

// scenariosIn returns the scenarios of a code block, if it is Gherkin. Outside
// a criteria section it must say so, or it is taken for an example.
func scenariosIn(lines []*block, inCriteria bool) []draft {
	if len(lines) == 0 {
		return nil
	}
	switch lines[0].lang {
	case "gherkin", "feature", "cucumber":
	case "", "text", "txt":
		if !inCriteria {
			return nil
		}
	default:
		return nil
	}

	var (
		drafts  []draft
		started bool
		part    lead // what opened the lines being read
	)
	for _, line := range lines {
		b := &block{line: line.line, text: strings.TrimSpace(line.text), section: line.section}
		if b.text == "" || b.text[0] == '#' {
			continue
		}
		b.prose, b.lead = b.text, leadOf(b.text)
		if strings.HasPrefix(b.text, "Example:") { // Gherkin's other name for a scenario
			b.lead = scenario
		}
		switch {
		case !started && b.lead == noLead:
			return nil
		case b.lead == gherkinTop:
			part = gherkinTop
		case b.lead == scenario || b.lead == numbered,
			b.lead == firstStep && (part == noLead || part == firstStep),
			b.lead == laterStep && part == noLead && inCriteria:
			drafts, part = append(drafts, draft{b}), b.lead
		case part != noLead && part != gherkinTop:
			drafts[len(drafts)-1] = append(drafts[len(drafts)-1], b)
		}
		started = true
	}
	return drafts
}
