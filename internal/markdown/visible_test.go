package markdown_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestack/internal/markdown"
	"wavestack/internal/markdown/markdowntest"
	"wavestack/internal/seeded"
)

func TestWhatNoReaderSeesIsRemoved(t *testing.T) {
	for text, want := range map[string]string{
		"https://a.test/7`<!-- x -->`":               "https://a.test/7``",
		"a <!-- x --> b":                             "a  b",
		"a\r\n<!-- x\r\n\r\nx -->b\r\nc":             "a\r\n\r\n\r\nb\r\nc",
		"a\n\n<!-- x\n\n```\nx\n```":                 "a\n\n\n\n\n\n",
		"- a <!-- x\n  x --> b":                      "- a \n b",
		"# a <!-- x -->":                             "# a ",
		"a <!-- ` --> b <!-- ` -->":                  "a  b ",
		"\\`<!-- x -->`":                             "\\``",
		"`a\n\n<!-- x -->\n\n`":                      "`a\n\n\n\n`",
		"`a\r\r<!-- x -->\r\r`":                      "`a\r\r\r\r`",
		"`\u200b``\n<!-- x -->\n":                    "```\n\n",
		"<div>\n`<!-- x -->`\n</div>":                "<div>\n``\n</div>",
		"<div><!-- x\n\nx":                           "<div>\n\n",
		"<div title=\"x\n\nx":                        "\n\n",
		"<div></ x><!x></div x>":                     "<div></div>",
		"a <?x?><![CDATA[x]]><!X x> b":               "a  b",
		"<!a\n<!-- > x -->":                          "<!a\n",
		"<style>\nx\n</style>\na":                    "\n\n\na",
		`<img alt="x" src="a.png" title='x'>`:        `<img src="a.png">`,
		"> a <b\n> title='x'>c</b>":                  "> a <b\n>c</b>",
		"a <do as x says> b":                         "a <do> b",
		"[//]: # (x)\n[c]: <> \"x\nx\"\na":           "\n\n\na",
		"> [//]: # (x)":                              "> ",
		"[a]\n\n[A]: /b 'x'\n[a]: /x":                "[a]\n\n[A]: /b\n",
		"<!-- [a] -->\n\n[a]: <x x>":                 "\n\n",
		"a[^1]\n\n[^1]: b\n\n[^2]: x x\n\n    x\n":   "a[^1]\n\n[^1]: b\n\n\n\n\n",
		`[a](b(c(d)) "x") ![x [x]](c) [](x) ![x][r]`: `[a](b(c(d))) ![](c)  ![][r]`,
		"[^1]: [^2]: x\n\na":                         "\n\na",
		"- a\n\t[^1]: x":                             "- a\n\t",
		"|a|\n|-|\n|b|x|x\n|c|":                      "|a|\n|-|\n|b|\n|c|",
		"|a|b|\n|-|-|\n|`|<!-- x -->`|":              "|a|b|\n|-|-|\n|`|`|",
		"```go x x\na\n```":                          "```go\na\n```",
		"a\u200b\u2060\ufeff\u00ad\u202e\u2066\u3164\x1bb&#x200b;&shy;": "ab",
		"a\U000e0078\U000e0100\ufe0f\u200db":                            "ab",
		"🏴\U000e0078\U000e007f 👍\ufe0f\ufe0f\ufe01\u200d\u200d":         "🏴 👍\ufe0f",
		"```\na\U000e0078\n```":                                         "```\na\n```",
	} {
		if got := markdown.Visible(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestWhatAReaderSeesIsKept(t *testing.T) {
	for _, text := range []string{
		"```html\n<!-- a -->\n[//]: # (b)\n```",
		"- a\n\n  ~~~\n  <!-- b -->\n  ~~~\n\n> ```\n> <!-- c -->",
		"a\n\n    <!-- b -->\n",
		"|a|\n    |-|\n|b|c|",
		"|a|a|a|a|a|a|a|a|\n|-|-|-|-|-|-|-|-|\n" + strings.Repeat("b\n", 50) + "|c|c|c|c|c|c|c|c|too sparse for a table|",
		"`<!-- a -->` and `` ` <b c> `` and \\<!-- d --> and &lt;!-- e -->",
		"a <!-- b, and 1 < 2 > 0, List<T>, Map<K, V>, <https://example.test/a>",
		"- [ ] a\n- [x] b (c)\n\n[Note]: this is prose\n\na[i](j k)",
		"see [the docs][d]\n\n[d]: https://example.test",
		"<details><summary>a</summary>\n\nb\n\n</details>",
		"| a | b |\n|---|---|\n| c \\| d | e |\n| f |\n| | |\n",
		"👩\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 🧑🏽\u200d💻 1\ufe0f\u20e3 ℹ\ufe0f 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
		"می\u200cخواهم क्\u200dष ශ්\u200dරී 葛\U000e0100 \u0600١ a\u00a0b\tc",
	} {
		if got := markdown.Visible(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

// Goldmark's own renderer leaves raw HTML out, so it shows what is left of a comment for a reader.
func TestAWordInACommentStaysOnlyIfItIsRendered(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := markdowntest.Awkward().Draw(t, "before") + "<!-- needle -->" + markdowntest.Awkward().Draw(t, "after")
		got := markdown.Visible(text)
		if strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q became %q, with other lines", text, got)
		}
		rendered := markdowntest.HTML(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
		if strings.Contains(got, "needle") && !strings.Contains(rendered, "needle") {
			t.Fatalf("%q became %q, and shows as %q", text, got, rendered)
		}
	})
}

// BenchmarkUnclosedMarks would take minutes if the reading were quadratic.
func BenchmarkUnclosedMarks(b *testing.B) {
	for _, piece := range []string{
		"a <!--", "a <?", "[a](", "[", "![", "[a](b '", "a <b c='", "<p><b ", "> ", "- ", "[^a]: ", "[a]: b\n", "[a]: b '\n", "` `` ", "|a\n|-\n", "&a", "\u200d",
	} {
		text := strings.Repeat(piece, 512<<10/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				markdown.Visible(text)
			}
		})
	}
}
