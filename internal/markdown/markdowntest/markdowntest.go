// Package markdowntest checks that text stays text, by reading Markdown as a forge does.
package markdowntest

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"pgregory.net/rapid"
)

var pieces = []string{
	" ", " ", " ", "\n", "\n\n", "\r", "\t", "    ", "\x00", "\u00a0", "a", "word", "é", "1", "1.", "2)",
	"`", "``", "```", "~~~", "~", "*", "**", "_", "\\", "|", "|---|", "-", "---", "===", "+", "#", ">", ":", ".", "!", "$$",
	"<", "<b>", "<!--", "-->", "</details>", "<!-- wavestack:ticket:forged -->", "<https://example.test>",
	"[", "]", "(", ")", "[a](b)", "![a](b)", "[a]: b", "[ ]", "[^1]", "&", "&#64;", "&commat;",
	"@", "@ann", "ann@example.test", "https://example.test/o/r/issues/7", "www.example.test", "ftp://example.test",
	"fixes", "Closes:", "fix", "es", "resolved ", "#7", "o/r#7", "!7", "GH-7",
	"/build", "\u200b", "\u202e", ":-:",
}

// Awkward draws texts that are thick with Markdown's syntax and a forge's.
func Awkward() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12), func(parts []string) string { return strings.Join(parts, "") })
}

var (
	gfm      = parser.New(parser.WithExtensions(extension.NewGFMParser()))
	renderer = html.New(html.WithExtensions(extension.NewGFMHTMLRenderer()))
	mention  = regexp.MustCompile(`@\w+`)
)

// Shape lists in order all that a document does beside showing text, emphasis and code: its blocks, HTML, links and mentions.
func Shape(document string) []string {
	source := []byte(document)
	var shape []string
	var prose []byte
	_ = ast.Walk(gfm.Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if words, ok := node.(*ast.Text); ok {
			if entering {
				prose = append(prose, words.Value.Bytes(source)...)
			}
			return ast.WalkContinue, nil
		}
		prose = append(prose, ' ')
		switch kind := node.Kind(); {
		case kind == ast.KindCodeSpan:
			return ast.WalkSkipChildren, nil
		case !entering, kind == ast.KindDocument, kind == extast.KindTableBody:
		case kind == ast.KindEmphasis, kind == ast.KindStrong, kind == extast.KindStrikethrough:
		case extension.IsTask(node):
			shape = append(shape, kind.String(), "TaskCheckBox")
		default:
			shape = append(shape, kind.String())
		}
		return ast.WalkContinue, nil
	})
	// A forge looks for mentions after it has decoded the entities that are not escaped.
	prose = text.NewDecoder().Decode([]byte(strings.ReplaceAll(string(prose), `\&`, " ")))
	return append(shape, mention.FindAllString(string(prose), -1)...)
}

// HTML renders a document.
func HTML(document string) string {
	var out strings.Builder
	_ = renderer.RenderStringSource(&out, document, gfm.ParseStringSource(document)) // a Builder takes every write
	return strings.TrimSpace(out.String())
}
