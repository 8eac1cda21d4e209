package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// blockParser finds GFM's blocks. It has no inline parsers, which take quadratic time on unclosed spans.
var blockParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(Shallow{parser.NewListParser()}, 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(Shallow{parser.NewBlockquoteParser()}, 8),
		util.Prioritized(parser.NewHTMLBlockParser(), 9),
		util.Prioritized(Shallow{extension.NewFootnoteBlockParser()}, 10),
		util.Prioritized(parser.NewParagraphParser(), 11),
	),
	parser.WithParagraphTransformers(util.Prioritized(DenseTables{}, 1)),
)

// Shallow leaves as text what is nested deeper than anyone writes. Goldmark
// reads the line again at each level, which would take quadratic time.
type Shallow struct{ parser.BlockParser }

// MaxNesting is how deep blocks are read. A list and its item each count.
const MaxNesting = 32

// TooDeep reports whether a text nests as far as the limit, past which nothing hidden in it would be found.
func TooDeep(markdown string) bool {
	return height(blockParser.Parse(text.NewReader(withPlainLineEnds(markdown)))) > MaxNesting
}

func height(node ast.Node) (levels int) {
	for child := node.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
		levels = max(levels, 1+height(child))
	}
	return levels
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
func (p Shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > MaxNesting {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, pc)
}

// DenseTables leaves as text a table with more cells than bytes. Goldmark pads
// short rows, so a very wide header over many rows would take gigabytes.
type DenseTables struct{}

// Transform makes a table of a paragraph that is one.
func (DenseTables) Transform(p *ast.Paragraph, r text.Reader, pc parser.Context) {
	widest, size := 0, 0
	for _, s := range p.Lines().Sliced(0, p.Lines().Len()) {
		widest, size = max(widest, bytes.Count(s.Value(r.Source()), []byte("|"))), size+s.Len()
	}
	if widest*p.Lines().Len() <= size {
		extension.NewTableParagraphTransformer().Transform(p, r, pc)
	}
}
