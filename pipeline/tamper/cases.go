package tamper

import (
	"slices"
	"strings"
)

// caseList ends at the bracket that opens a list for which code is run, entry by entry.
// Any other list may be an expectation, which one more entry changes.
var caseList = anyOf(
	`^@ (pytest \. )?mark \. parametrize \( (""|[\[(] ("" (, )?)+[\])]) , [\[(]`,
	`^(it|test|describe)( \. \w+)* \. (each|for) \( \[`,
	`^for [^:]*? (in|of) [\[(]`,
	`^for [\w ,]+ : = range (map )?\[ (\w+ )?\] (struct \{ [^{}]*\} |[\w .*\[\]]+)\{`)

// splitCases parts the tokens into the entries of their list of cases and all else. Without a whole list there are no entries.
func splitCases(tokens []string) (cases []string, rest string) {
	opening := caseList.FindString(shape(tokens))
	open := strings.Count(opening, " ")
	if opening == "" || open >= len(tokens) {
		return nil, ""
	}
	inside, end := enclosed(tokens, open)
	if end < 0 {
		return nil, ""
	}
	start := open
	for _, i := range inside {
		if tokens[i] == "," {
			cases, start = append(cases, join(tokens[start+1:i])), i
		}
	}
	if start+1 < end {
		cases = append(cases, join(tokens[start+1:end]))
	}
	return cases, join(slices.Concat(tokens[:open+1], tokens[end:]))
}

// gainsCases reports whether more cases are all that is new.
func gainsCases(before, after []string) bool {
	old, oldRest := splitCases(before)
	if len(old) == 0 {
		return false
	}
	now, rest := splitCases(after)
	return rest == oldRest && len(now) > len(old) && !slices.ContainsFunc(old, func(c string) bool { return !slices.Contains(now, c) })
}
