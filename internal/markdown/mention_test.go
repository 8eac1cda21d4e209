package markdown_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestack/internal/markdown"
	"wavestack/internal/markdown/markdowntest"
	"wavestack/internal/seeded"
)

func TestPlainTextMentionsNobodyAndSkipsNoChecks(t *testing.T) {
	for text, want := range map[string]string{
		"@ann, thank (@org/team)":      "@\u200bann, thank (@\u200borg/team)",
		"tidy up [Skip CI] [ci skip]":  "tidy up (Skip CI) (ci skip)",
		"pin greet@1.2 for ann@a.test": "pin greet@1.2 for ann@a.test",
		"read [section]":               "read [section]",
	} {
		if got := markdown.Plain(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestNoMentionSurvivesAndNothingElseChanges(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := markdowntest.Awkward().Draw(t, "before") + rapid.SampledFrom([]string{" ", " *", " _", " \\", "`"}).Draw(t, "mark") +
			rapid.SampledFrom([]string{"@bob", "&#64;bob", "&#x40;bob", "&commat;bob", "@&#98;ob"}).Draw(t, "mention") + " " + markdowntest.Awkward().Draw(t, "after")
		text = strings.ReplaceAll(text, "\r", "\n") // as a forge reads it
		got := markdown.Unmention(text)
		if slices.Contains(markdowntest.Shape("AC-1: "+got), "@bob") || strings.ReplaceAll(got, "\u200b", "") != strings.ReplaceAll(text, "\u200b", "") {
			t.Fatalf("%q gave %q", text, got)
		}
	})
	for _, split := range []string{"\na|b\n-|-\n`c|@bob`", "https://a.test/7` @bob`"} {
		if got := markdown.Unmention(split); strings.Contains(got, "@bob") {
			t.Errorf("%q gave %q", split, got)
		}
	}
	const harmless = "Mail ann@example.test about `@types/node`:\n```java\n@Test\n```"
	if got := markdown.Unmention(harmless); got != harmless {
		t.Errorf("got %q", got)
	}
}

func TestNestingIsTooDeepWhereHiddenTextWouldBeMissed(t *testing.T) {
	for _, mark := range []string{"> ", "- ", "> - ", "[^a]: "} {
		for depth := range 40 {
			text := "Text\r" + strings.Repeat(mark, depth) + "\r\r" + strings.Repeat(mark, depth) + "[unused]: concealed"
			missed, deep := strings.Contains(markdown.Visible(text), "concealed"), markdown.TooDeep(text)
			if (missed && !deep) || (deep && depth < 10) {
				t.Errorf("%d times %q: hidden text is missed: %t, too deep: %t", depth, mark, missed, deep)
			}
		}
	}
}
