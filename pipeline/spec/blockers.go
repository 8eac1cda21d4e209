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
		if found := enumeration(tokenize(prose[i+length:end]), reach); found != nil && !denied(folded[:i]) {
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

func denied(before string) bool {
	const window = 32 // bytes; enough for the longest denial
	return denial.MatchString(before[max(len(before)-window, 0):])
}

// announcesBlockers reports whether a title reads like "This work depends on:".
func announcesBlockers(title string) bool {
	title = fold(title[max(len(title)-maxLabel, 0):])
	m := endsInPhrase.FindStringIndex(title)
	return m != nil && !denied(title[:m[0]])
}

// statesBlocker reports whether a paragraph is there to name a blocker.
func statesBlocker(prose string) bool {
	return mayHoldRef(prose) && opensInPhrase.MatchString(fold(prose))
}
