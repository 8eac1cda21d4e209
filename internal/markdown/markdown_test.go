package markdown_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestack/internal/markdown"
	"wavestack/internal/markdown/markdowntest"
	"wavestack/internal/seeded"
)

func TestALineShowsWhatWasWritten(t *testing.T) {
	for text, want := range map[string]string{
		"two\r\n\tlines":             "two lines",
		"keep *this* and `<a> @b`":   "keep <em>this</em> and <code>&lt;a&gt; @b</code>",
		"a List<T> of [x](y)":        "a List&lt;T&gt; of [x](y)",
		`C:\dir\*`:                   `C:\dir\*`,
		"R&D writes &lt;":            "R&amp;D writes &amp;lt;",
		"ask (@ann), or a@b.test.":   "ask (<code>@ann</code>), or <code>a@b.test</code>.",
		"see https://example.test/.": "see <code>https://example.test/</code>.",
		"[[logo.png]]":               "<code>[[logo.png]]</code>",
		"to`a@b.test <b>`":           "to <code>a@b.test &lt;b&gt;</code>",
		"it`s":                       "it's",
		"1. first":                   "1. first",
		"- item":                     "- item",
		"# title":                    "# title",
		"> quote":                    "&gt; quote",
		"/build approve":             "/build approve",
		"`/build`.":                  "<code>/build</code>.",
		"a \u202eb\u200bc 👩\u200d💻":  "a bc 👩\u200d💻",
		"---":                        "---",
	} {
		if got := markdowntest.HTML(markdown.Line(text)); got != "<p>"+want+"</p>" {
			t.Errorf("%q shows as %q, want %q", text, got, want)
		}
	}
}

func TestPlainProseIsNotEscaped(t *testing.T) {
	for _, text := range []string{"--dry-run stops (see #12) at 1.5 s & more", "#12 is snake_case", "2 @ 3", "**All** of it"} {
		if got := markdown.Line(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestALineIsNoCommand(t *testing.T) {
	command := regexp.MustCompile("^(`|\\*\\*)?[/／]build")
	for _, text := range []string{"/build", " \n/build approve", "\u200b/build", "／build", "**/build**", "`/build cancel`", "`/build`!"} {
		if got := markdown.Line(text); command.MatchString(got) || !strings.Contains(got, "build") {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAnyTextStaysText(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := markdowntest.Awkward().Draw(t, "text")
		expect := func(document string, want ...string) {
			if got := markdowntest.Shape(document); !slices.Equal(got, want) {
				t.Fatalf("%q has the shape %v, want %v", document, got, want)
			}
		}
		if line := markdown.Line(text); line != "" {
			expect(line, "Paragraph")
			expect("- "+line+"\n- next", "List", "ListItem", "Paragraph", "ListItem", "Paragraph")
			expect("a | b\n"+line, "Paragraph")
			expect("| a | b |\n|-|-|\n| "+strings.ReplaceAll(line, "|", `\|`)+" | <b> |",
				"Table", "TableHeader", "TableCell", "TableCell", "TableRow", "TableCell", "TableCell", "RawHTML")
		}
		expect(markdown.Code(text)+" and "+markdown.Code(text)+" and "+markdown.Code("<b>"), "Paragraph")
		expect(markdown.Tidy(markdown.Fence(text)+"\n\n\nafter"), "CodeBlock", "Paragraph")
	})
}

func TestTidyDropsEmptyLinesOnlyOutsideCode(t *testing.T) {
	code := markdown.Fence("a\n\n\n```\n\n\nb") + "\n\n~~~sh\nc\n\n\nd\n~~~"
	if got, want := markdown.Tidy("\n\none\n\n\n\n"+code+"\n\n\ntwo\n\n"), "one\n\n"+code+"\n\ntwo\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClipNeverSplitsACharacter(t *testing.T) {
	for limit, want := range []string{"…", "a…", "a…", "aé…", "aéb"} {
		if got := markdown.Clip(limit, "aéb"); got != want {
			t.Errorf("at %d bytes got %q, want %q", limit, got, want)
		}
	}
}

func TestIndentKeepsLaterLinesInTheListItem(t *testing.T) {
	if got := markdowntest.HTML("- " + markdown.Indent("one\n- two")); strings.Count(got, "<ul>") != 2 {
		t.Errorf("the second line is not nested:\n%s", got)
	}
}
