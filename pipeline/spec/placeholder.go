package spec

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// stub is a whole criterion that a template left behind.
	stub = regexp.MustCompile(`(?i)^[*_]*(?:\.{3,}|…|\?+|to ?do|t\.?b\.?[dac]|wip|\{\{[^{}]+\}\}|x{3,}|placeholder|(?:acceptance )?criteri(?:on|a) \d+|\[[^\]]+\]|<[^<>/=]+>)[*_.]*$`)
	// suspect may be a placeholder, depending on the words around it. Quotations
	// and addresses are matched only to be passed over.
	suspect = regexp.MustCompile(`"[^"]*"|“[^“”]*”|\B'[^']*'\B|https?://\S+|` +
		`(?i:(tb[dac]|todo|fixme|xxx|to\sbe\s(?:determined|decided|defined|specified|confirmed))|(\?{3,}|？{3,})|(\.{3}|…)|([\[<](?:insert|placeholder|fill in)\b[^\[\]<>]*[\]>]))`)
	// hints spare most criteria the search for suspects, which is far slower.
	hints = []string{"tb", "todo", "fixme", "xxx", "to be", "to\nbe", "???", "？", "...", "…", "insert", "placeholder", "fill in"}

	partOfWord = regexp.MustCompile(`^(?:_*[A-Za-z0-9]|[-/.][A-Za-z0-9])`)
	endOfWord  = regexp.MustCompile(`[A-Za-z0-9][_/.-]?$`)
	// XXX beside these is part of a format, as in "(XXX) XXX-XXXX".
	maskBefore = regexp.MustCompile(`(?i)(?:\bx{2,}[):]?|\b(?:as|like|format|pattern|mask):?) ?\(?$`)
	maskAfter  = regexp.MustCompile(`(?i)^(?:[) :]+x{2,}\b|\) ?\d)`)
	// stateField has TODO as one of its values.
	stateField = regexp.MustCompile(`(?i)(?:status|state|column|stage|label)[*_]* ?[:=][*_ ]*$`)
	// determiners make the word after them a thing that the product handles.
	determiners = wordSet("a an the no each every any all word text string marked labelled labeled named called contain contains containing")
	// A card moves "to TODO" or is "in TODO".
	columnWords = wordSet("to from in into as status state column and or with new")
	chores      = wordSet("add ask check clarify confirm decide define describe figure fill pick specify write")
	copulas     = wordSet("is are still remains")
)

// findPlaceholder returns the offsets of the block's first placeholder, which
// are equal if it has none.
func findPlaceholder(b *block) (start, end int) {
	if b.quoted || b.kind == headerRow {
		return 0, 0
	}
	if b.lead == numbered {
		start = len(criterionLabel.FindString(b.prose))
	}
	if stub.MatchString(b.prose[start:]) {
		return start, len(b.prose)
	}
	if !containsAny(strings.ToLower(b.prose), hints) {
		return 0, 0
	}
	for _, m := range suspect.FindAllStringSubmatchIndex(b.prose, -1) {
		const window = 32 // bytes; enough for a word on either side
		before, after := b.prose[max(m[0]-window, 0):m[0]], b.prose[m[1]:min(m[1]+window, len(b.prose))]
		if m[2] >= 0 && standsIn(b.prose[m[2]:m[3]], before, after) || m[4] >= 0 ||
			m[6] >= 0 && trailsOff(before, after) || m[8] >= 0 && !strings.HasPrefix(after, "(") {
			return m[0], m[1]
		}
	}
	return 0, 0
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// standsIn reports whether a word such as TODO takes the place of something
// unwritten, and is not itself what the criterion is about.
func standsIn(word, before, after string) bool {
	if endOfWord.MatchString(before) || partOfWord.MatchString(after) ||
		strings.EqualFold(word, "xxx") && (maskBefore.MatchString(before) || maskAfter.MatchString(after)) ||
		strings.EqualFold(word, "todo") && stateField.MatchString(before) {
		return false
	}
	before, after = strings.TrimRight(before, " \n*_"), strings.TrimLeft(after, " \n*_")
	previous := strings.ToLower(before[strings.LastIndexAny(before, " \n")+1:])
	next, _, _ := strings.Cut(strings.ToLower(after), " ")
	opens := before == "" || strings.ContainsAny(before[len(before)-1:], "([<{:|.-") || strings.HasSuffix(before, "—")
	closes := after == "" || strings.ContainsAny(after[:1], ")]>}:|.(-") || strings.HasPrefix(after, "—")
	capitals := word == strings.ToUpper(word)

	switch lower := strings.ToLower(word); {
	case determiners[previous]:
		return false
	case lower == "tbd":
		return true
	case lower == "todo" || lower == "fixme":
		return opens && closes || capitals && !columnWords[previous] && (closes || chores[next])
	case len(word) == len("TBC"):
		return capitals
	}
	return closes && (opens || copulas[previous])
}

// trailsOff tells "The user can ..." from "Loading..." and "1, 2, ...".
func trailsOff(before, after string) bool {
	after = strings.TrimLeft(after, ". ")
	if strings.HasSuffix(before, "[") && strings.HasPrefix(after, "]") {
		return after == "]"
	}
	return (before == "" || strings.HasSuffix(before, " ") && !strings.HasSuffix(before, ", ")) && (after == "" || after[0] == '|')
}
