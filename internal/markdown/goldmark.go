package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// NewBlockParser returns a parser of GFM's blocks, which leaves those of HTML to the given one.
// It has no inline parsers, which take quadratic time on unclosed spans.
func NewBlockParser(html parser.BlockParser, more ...parser.Option) parser.Parser {
	return parser.New(append([]parser.Option{
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized[parser.BlockParser](shallow{parser.NewListParser()}, 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized[parser.BlockParser](shallow{parser.NewBlockquoteParser()}, 8),
			util.Prioritized(html, 9),
		),
		parser.WithExtensions(paragraphs{}),
	}, more...)...)
}

// blockParser finds blocks as a forge does, with footnotes.
var blockParser = NewBlockParser(parser.NewHTMLBlockParser(),
	parser.WithBlockParsers(util.Prioritized[parser.BlockParser](shallowFootnotes{parser.NewParagraphParser()}, 10)),
	extension.NewFootnoteParser().ParserOptions(nil)[0], // its block parser, without its inline one
)

var commonMark = parser.New()

// Parse reads CommonMark as a forge does. It takes quadratic time on some unclosed spans.
func Parse(source []byte) ast.Node { return parse(commonMark, source) }

// parse shows goldmark a digit in place of a small letter after <!, which a forge takes for HTML
// only before a capital. The tree holds only places, so it fits the source too.
func parse(p parser.Parser, source []byte) ast.Node {
	shown := slices.Clone(source)
	for i := 2; i < len(source); i++ {
		if c := source[i]; source[i-2] == '<' && source[i-1] == '!' && 'a' <= c && c <= 'z' {
			shown[i] = '0'
		}
	}
	return p.Parse(shown)
}

// shallow leaves as text what is nested deeper than anyone writes. Goldmark
// reads the line again at each level, which would take quadratic time.
type shallow struct{ parser.BlockParser }

// MaxNesting is how deep blocks are read. A list and its item each count.
const MaxNesting = 32

// TooDeep reports whether a text nests as far as the limit, past which nothing hidden in it would be found.
func TooDeep(markdown string) bool {
	return height(parse(blockParser, withPlainLineEnds(markdown))) > MaxNesting
}

func height(node ast.Node) (levels int) {
	for child := node.FirstChild(); isBlock(child); child = child.NextSibling() {
		levels = max(levels, 1+height(child))
	}
	if node.Kind() == gfm.KindTableBody { // rows are no deeper than their header
		levels--
	}
	return levels
}

func isBlock(node ast.Node) bool {
	_, ok := node.(ast.BlockNode)
	return ok
}

// Language returns a fence's first word as it is written. Goldmark's own is decoded, so its length is not the source's.
func Language(code *ast.CodeBlock, source []byte) string {
	word, _, _ := strings.Cut(code.Info.Str(source), " ")
	return word
}

// withPlainLineEnds keeps every byte's place. A forge ends a line at a lone return too, and goldmark does not.
func withPlainLineEnds(markdown string) []byte {
	source := []byte(markdown)
	for i, c := range source {
		if c == '\r' && !strings.HasPrefix(markdown[i:], "\r\n") {
			source[i] = '\n'
		}
	}
	return source
}

// Open opens a block, unless it would be too deep.
func (p shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if atLimit(parent) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, pc)
}

func atLimit(parent ast.Node) bool {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	return depth > MaxNesting
}

// shallowFootnotes is shallow for the parser of footnotes, which goldmark keeps private.
// It runs before that one, and opens nothing itself.
type shallowFootnotes struct{ parser.BlockParser }

func (shallowFootnotes) Trigger() []byte             { return []byte("[") }
func (shallowFootnotes) CanInterruptParagraph() bool { return true }

func (shallowFootnotes) Open(parent ast.Node, _ text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if atLimit(parent) {
		pc.SetBlockOffset(-1) // no block starts on this line, so it is left to the paragraph
	}
	return nil, parser.NoChildren
}
