package spec_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"wavestack/internal/markdown"
	"wavestack/pipeline/spec"
)

var fuzzPieces = []string{
	"\n", "\n", "\n\n", "\r\n", "\r", " ", "  ", "    ", "\t", "\x00", "\xff", "\u200b", "é", "word", "TBD", ":", "：", "**", "`", "\\",
	"# Title\n", "## Acceptance criteria\n", "**Acceptance criteria:**", "## Out of scope\n", "## Open questions\n", "## Spec\n", "Blocked by ",
	"#7", "o/r#8", "https://example.test/o/r/issues/9", "#99999999999999999999", "AC-1: ", "Scenario: ", "Given a\n", "When b\n", "Then c\n",
	"- ", "- [ ] ", "1. ", "• ", "> ", "---\n", "===\n", "```", "```gherkin\n", "~~~\n", "| a | b |\n", "|---|---|\n", "|", "key: value\n",
	"<!--", "-->", "<pre>", "<details>", "<b a='", "[", "](", ")", "![", "[a]: ", "[^1]: ", "&#8203;",
}

// FuzzRead has seeds of mixed pieces, which make a plain go test a short run that is the same each time.
func FuzzRead(f *testing.F) {
	f.Add("# Export\n\nBlocked by #7\n\n## Acceptance criteria\n\n- [ ] Commas are quoted\n  - also in headers\n- [ ] TBD\n")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		var text strings.Builder
		if i%2 == 0 {
			text.WriteString("## Acceptance criteria\n\n- ")
		}
		for range random.IntN(40) {
			text.WriteString(fuzzPieces[random.IntN(len(fuzzPieces))])
		}
		f.Add(text.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		visible := markdown.Visible(text)
		if strings.Count(visible, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q has other lines than %q", visible, text)
		}
		checkDocument(t, text)
		checkDocument(t, visible)
	})
}

func checkDocument(t *testing.T, text string) {
	t.Helper()
	doc, lines := spec.Read(text), strings.Count(text, "\n")+strings.Count(text, "\r")+1
	for i, c := range doc.Criteria {
		if string(c.ID) != fmt.Sprint("AC-", i+1) || c.Line < 1 || c.Line > lines || c.Text == "" {
			t.Errorf("%q has the criterion %+v", text, c)
		}
	}
	for _, gap := range doc.Gaps {
		if gap.Line < 1 || gap.Line > lines || gap.Message == "" {
			t.Errorf("%q has the gap %+v", text, gap)
		}
	}
}
