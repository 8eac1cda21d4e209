package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// A zero-width space after the @ keeps a mention's look, and notifies nobody.
const zeroWidth = "\u200b"

var (
	// An @ after a letter is in an address or a version. A forge decodes entities before it looks.
	atSign  = regexp.MustCompile(`(?i)\B@|_@|&(#0*64|#x0*40|commat);`)
	skipsCI = regexp.MustCompile(`(?i)\[((?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]`)
)

// Plain makes text inert in a title or a commit message, where nothing can
// be escaped: it mentions nobody, and does not tell CI to skip the commit.
func Plain(text string) string {
	return skipsCI.ReplaceAllString(atSign.ReplaceAllString(text, "${0}"+zeroWidth), "($1)")
}

// Unmention keeps Markdown that continues a paragraph from notifying anyone. Its code is left as it is.
func Unmention(markdown string) string {
	const paragraph = "text "
	if !atSign.MatchString(markdown) {
		return markdown
	}
	source := paragraph + markdown
	// Forges differ on where a table or a bare address ends code, so it must be code in both readings.
	plain, extended := codeIn(commonMark, source), codeIn(flavoured, source)
	var out strings.Builder
	done := len(paragraph)
	for _, found := range atSign.FindAllStringIndex(source, -1) {
		end := found[1]
		if holds := func(s text.Index) bool { return s.Start < end && end <= s.Stop }; !slices.ContainsFunc(plain, holds) || !slices.ContainsFunc(extended, holds) {
			out.WriteString(source[done:end] + zeroWidth)
			done = end
		}
	}
	return out.String() + source[done:]
}

var flavoured = parser.New(parser.WithExtensions(paragraphs{}, extension.NewLinkifyParser()))

func codeIn(p parser.Parser, markdown string) (code []text.Index) {
	document := parse(p, withPlainLineEnds(markdown))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // this walker gives no error
		if span, ok := node.(*ast.CodeSpan); ok && entering {
			code = append(code, span.Value.Indices()...)
		} else if block, ok := node.(*ast.CodeBlock); ok && entering && block.CodeBlockKind == ast.CodeBlockKindFenced {
			for _, line := range block.Value.Segments() {
				code = append(code, text.NewIndexFromSegment(line))
			}
		}
		return ast.WalkContinue, nil
	})
	return code
}
