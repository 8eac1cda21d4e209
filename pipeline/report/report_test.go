package report_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestack/internal/markdown"
	"wavestack/internal/markdown/markdowntest"
	"wavestack/internal/seeded"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

func (say story) replies() []sample {
	var samples []sample
	for _, reply := range []report.Reply{report.Untrusted, report.Unproven, report.Held, report.BadCommand, report.Declined, report.Summary} {
		samples = append(samples, sample{string(reply), reply.Text(say.built(1), say("detail"))})
	}
	return samples
}

func (say story) comments() []sample {
	return slices.Concat(say.statuses(), say.calls(), say.tickets(), say.pulls(), say.answers(), say.resolutions(), say.replies(), say.evidence())
}

func TestOtherPeoplesTextNeverChangesAComment(t *testing.T) {
	plain := story(func(string) string { return "word" }).comments()
	seeded.Check(t, func(t *rapid.T) {
		text := markdowntest.Awkward().Filter(func(s string) bool { return markdown.Flatten(s) != "" }).Draw(t, "text")
		text = regexp.MustCompile(`\n\s*\n`).ReplaceAllString(text, "\n") // an intent may have paragraphs
		for i, s := range story(func(string) string { return text }).comments() {
			if got, want := markdowntest.Shape(s.text), markdowntest.Shape(plain[i].text); !slices.Equal(got, want) {
				t.Fatalf("%s has the shape\n%v, want\n%v\n%s", s.name, got, want, s.text)
			}
			if got := report.KeyOf(s.text); got != report.KeyOf(plain[i].text) {
				t.Fatalf("%s has the key %q", s.name, got)
			}
		}
	})
}

func TestAPipeStaysInItsCell(t *testing.T) {
	for _, title := range []string{"a | b", `a \| b`, "`a | b`", "`a \\| b`", `a\`} {
		r := story(asWritten).started()
		r.Tasks[0].Title = title
		if html := markdowntest.HTML(report.Summary.Text(r, "")); !strings.Contains(html, "</td>\n<td>#41</td>\n<td>running</td>") {
			t.Errorf("%q moved the cells:\n%s", title, html)
		}
	}
}

var closes = regexp.MustCompile(`(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?)(:\s*|\s+)((\S+/\S+)?[#!]7|GH-7|https://\S+/issues/7)`)

func TestNoClosingKeywordSurvives(t *testing.T) {
	// A forge sees no emphasis, and git drops NULs.
	unseen := strings.NewReplacer("*", "", "_", "", "~", "", "\x00", "")
	part := func(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "part") }
	seeded.Check(t, func(t *rapid.T) {
		mark := part(t, "", "*", "**", "_", "~~")
		text := part(t, "", "It ", "(", "fixes #7, ") + mark + part(t, "fix", "Fixes", "CLOSED", "close", "resolves", "fi\x00x") + mark +
			part(t, " ", ":", ": ", "\n", "\t ", "\u00a0", " **") + part(t, "#7", "!7", "o/r#7", "GH-7", "https://forge.test/o/r/issues/7")
		say := story(func(string) string { return text })
		samples := slices.Concat(say.pulls(), say.answers(), say.commits(), say.replies(), []sample{
			{"a title", report.Title(text)}, {"a keyword at the subject's end", report.CommitMessage("A quick fix", "#7 is gone.")},
		})
		for _, s := range samples {
			if found := closes.FindString(unseen.Replace(s.text)); found != "" {
				t.Fatalf("%s holds %q:\n%s", s.name, found, s.text)
			}
		}
	})
}

func TestWordsThatOnlyLookLikeKeywordsAreLeftAlone(t *testing.T) {
	const title = "fix: add a prefix #7 and fix 7 bugs"
	if got := report.Title(title); got != title {
		t.Errorf("got %q", got)
	}
}

func TestATicketHoldsItsCriteriaWordForWord(t *testing.T) {
	for _, text := range []string{
		"Fixes #7 for `@ann`: a <kbd>Tab</kbd> | [link](https://example.test) &amp; `a\\b`",
		"It prints:\n```\na\n\n\nb\n```\n- nested",
		strings.Repeat("long ", 1000) + "end",
	} {
		r := story(asWritten).started()
		r.Tasks[0].Owns[0].Text = text
		if got := report.Ticket(r, r.Tasks[0]); !strings.Contains(strings.ReplaceAll(got, "\n  ", "\n"), "AC-1: "+text+"\n") {
			t.Errorf("%q is not in:\n%s", text, got)
		}
	}
}

func TestOnlyTheLastMarkerCounts(t *testing.T) {
	quoted := report.Key("ticket:a").Mark("Old")
	for text, want := range map[string]report.Key{
		quoted:                             "ticket:a",
		quoted + "\r\n":                    "ticket:a",
		report.Key("layer:b").Mark(quoted): "layer:b",
		quoted + "\n\nMore":                "",
		"> <!-- wavestack:ticket:a -->":    "",
	} {
		if got := report.KeyOf(text); got != want {
			t.Errorf("%q has the key %q, want %q", text, got, want)
		}
	}
}

func TestALongWindedAgentStillFitsAForgesLimit(t *testing.T) {
	const limit = 65536
	long := strings.Repeat("word ", 20_000)
	r := story(asWritten).built(1)
	r.Tasks[0].Work = run.Work{
		Summary: long, Assumptions: slices.Repeat([]string{long}, 500), Granted: slices.Repeat([]run.Grant{{Path: long, Reason: long}}, 500),
	}
	if body := report.Pull(r, r.Stack.Layers[0]); len(body) > limit || strings.Count(body, "\n- and 480 more\n") != 2 {
		t.Errorf("the body has %d bytes, and ends in:\n%s", len(body), body[len(body)-300:])
	}
	call := report.Call(r, []run.Park{{Cause: run.Faulted, Detail: "first\n" + strings.Repeat(long+"\n", 100) + "last"}})
	if len(call) > limit || !strings.Contains(call, "first") || !strings.Contains(call, "last") {
		t.Errorf("the call has %d bytes, or lacks the output's start or end", len(call))
	}
}

func TestTheCommandToCopyIsWhole(t *testing.T) {
	r := story(asWritten).refused()
	r.Unattended, r.SinglePR, r.Goal.Condition = true, true, strings.Repeat("fast, ", 60)+"and small"
	if call := report.Call(r, nil); !strings.Contains(call, r.Goal.Condition+"\" --single-pr`") {
		t.Errorf("got:\n%s", call)
	}
}

func TestARunThatEndsBeforeItIsSetUpAgainHasAResolution(t *testing.T) {
	r := story(asWritten).planned()
	r.Flow, r.Trace = nil, []run.Span{{Stage: flow.Plan, Verdict: run.Passed}}
	if text := report.Resolution(ended(r, run.Abandoned), r.Since); !strings.Contains(text, "| plan |") {
		t.Errorf("got:\n%s", text)
	}
}
