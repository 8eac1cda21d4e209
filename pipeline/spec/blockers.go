package spec

import (
	"regexp"
	"slices"
	"strings"
)

// phrases put the references after them among the blockers.
var phrases = []string{
	"blocked by", "blocked on", "blocked until", "on hold until",
	"depends on", "depends upon", "depend on", "dependent on", "dependent upon",
	"waits on", "waits for", "waiting on", "waiting for",
	"cannot start until", "can't start until", "can’t start until", "do not start until", "don't start until",
	"blockiert durch", "abhängig von", "bloqué par", "dépend de", "bloqueado por", "depende de",
}

// weakPhrases are so common that the reference must come next.
var weakPhrases = []string{"requires", "needs"}

var (
	anyPhrase     = `(` + strings.Join(phrases, "|") + `)`
	endsInPhrase  = regexp.MustCompile(`\b` + anyPhrase + `(?: (?:the following|these)(?: \w+)?)?[* :]*$`)
	opensInPhrase = regexp.MustCompile(`^[* ]*(?:(?:this|it)(?: \w+)? )?(?:is )?` + anyPhrase)
	// denial ends the text before a phrase that is negated, past, or about another issue.
	denial = regexp.MustCompile(`(?:\b(?:not|never|nothing|nor|no|no longer|was|were|previously|formerly|used to|nicht|nicht mehr)|n['’]t|(?:^|[.;(] ?)#\d+(?: is)?)` +
		`(?:[* ]+(?:be|been|being|yet|\w+ly))*[* ]*$`)
	// issueBefore ends the text before a phrase with a reference, and has the words on both sides of that.
	issueBefore = regexp.MustCompile(`(?i)(\b(?:to|of|for|from|with|after|this)\s(?:(?:issue|pr)\s)?[*_]*)?(?:[\w.-]+/[\w.-]+#|#|https?://\S+/)\d+[*_ ]*` +
		`(,? which)?(\s(?:is|are))?(?: (?:also|still|now|\w+ly))*[*_ ]*$`)
	// participle needs "is" to have a subject: "Parent #2 blocked by #7" is two statements.
	participle = regexp.MustCompile(`^(?:blocked|dependent|waiting|on hold)`)
	// selfBefore ends the text before a phrase that has this issue as its subject, or none.
	selfBefore = regexp.MustCompile(`(?i)(?:^|[\n.,;:(|—–]|\b(?:it|we|and|but|this(?: \w+)?))[*_ ]*(?: (?:also|still|first))?[*_ ]*$`)
	colourTalk = regexp.MustCompile(`(?i)\bcolou?rs?\b[^.\n]*$`)
)

// findBlockers returns the issues that the spec waits for, each once.
func findBlockers(blocks []*block) []Ref {
	var refs []Ref
	seen := map[Ref]bool{}
	listing := false // among the entries of a blockers section
	for i, b := range blocks {
		switch {
		case b.opens:
			listing = b.section.topic == blockers
		case b.section.topic != blockers:
			listing = false
		case b.kind == paragraph && b.depth <= b.section.depth && !blocks[i-1].opens:
			// Prose after the entries is free to mention other issues.
			listing = listing && blocks[i-1].depth == b.depth && opensWithRef(b.prose)
		}
		if !mayHoldRef(b.prose) || b.section.topic == aside && b.depth > 0 {
			continue
		}
		prose := withoutLinks(b.prose)
		found := inlineBlockers(prose)
		switch {
		case b.label.topic == blockers && b.label.value > 0:
			found = append(entry(withoutLinks(b.prose[b.label.value:])), found...)
		case listing && !b.opens && (b.label.topic == unknown || b.label.value == 0):
			found = append(entry(prose), found...)
		}
		for _, ref := range found {
			same := Ref{strings.ToLower(ref.Host), strings.ToLower(ref.Repo), ref.Number}
			if !seen[same] {
				seen[same] = true
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// inlineBlockers returns the references after each "blocked by" and its kin.
func inlineBlockers(prose string) []Ref {
	var refs []Ref
	folded := fold(prose)
	// Going backwards ends each search at the next phrase, which keeps this linear.
	end := len(prose)
	for i := len(prose) - 1; i >= 0; i-- {
		if !isWordByte(folded[i]) || i > 0 && isWordByte(folded[i-1]) {
			continue
		}
		length, reach := phraseLength(folded[i:end], phrases), phraseReach
		if length == 0 {
			length, reach = phraseLength(folded[i:end], weakPhrases), 0
		}
		if length == 0 {
			continue
		}
		before, after := prose[max(i-lookBack, 0):i], prose[i+length:end]
		if found := enumeration(tokenize(after), reach); found != nil && !denied(before, prose[i:i+length]) {
			if speaksOfColour(before, after, reach == 0) {
				found = slices.DeleteFunc(found, Ref.mayBeColour)
			}
			slices.Reverse(found)
			refs = append(refs, found...)
		}
		end = i
	}
	slices.Reverse(refs)
	return refs
}

// phraseLength returns the length of the phrase that s opens with, or zero.
func phraseLength(s string, phrases []string) int {
	for _, p := range phrases {
		if s[0] == p[0] && strings.HasPrefix(s, p) && (len(s) == len(p) || !isWordByte(s[len(p)])) {
			return len(p)
		}
	}
	return 0
}

func isWordByte(c byte) bool { return 'a' <= c && c <= 'z' }

// fold spells s as phrases are spelled, and unlike ToLower keeps every offset.
func fold(s string) string {
	folded := []byte(s)
	for i, c := range folded {
		switch {
		case 'A' <= c && c <= 'Z':
			folded[i] += 'a' - 'A'
		case c == '\n' || c == '-' || c == '_':
			folded[i] = ' '
		}
	}
	return string(folded)
}

// lookBack is how many bytes before a phrase can change its sense. An issue's address must fit.
const lookBack = 120

// denied reports whether a phrase is negated, past, or about another issue.
func denied(before, phrase string) bool {
	const window = 32 // bytes; enough for the longest denial
	if denial.MatchString(fold(before[max(len(before)-window, 0):])) {
		return true
	}
	// A capital starts a statement of its own, and "the follow-up to #2" is this issue.
	m := issueBefore.FindStringSubmatch(before)
	return m != nil && isWordByte(phrase[0]) && (m[1] == "" || m[2] != "") && (m[3] != "" || !participle.MatchString(phrase))
}

// speaksOfColour tells "The border needs #333" and "Its colour depends on the state: #888" from "It needs #333".
func speaksOfColour(before, after string, weak bool) bool {
	direct := strings.HasPrefix(strings.TrimLeft(after, "*_: \n"), "#")
	if weak {
		return direct && !selfBefore.MatchString(before)
	}
	return !direct && colourTalk.MatchString(before)
}

// announcesBlockers reports whether a title reads like "This work depends on:".
func announcesBlockers(title string) bool {
	title = title[max(len(title)-maxLabel, 0):]
	m := endsInPhrase.FindStringIndex(fold(title))
	return m != nil && !denied(title[:m[0]], title[m[0]:])
}

// statesBlocker reports whether a paragraph is there to name a blocker.
func statesBlocker(prose string) bool {
	return mayHoldRef(prose) && opensInPhrase.MatchString(fold(prose))
}
