package markdown

import (
	"bytes"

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

const maxNesting = 32 // a list and its item each count

// Open opens a block, unless it would be too deep.
func (p Shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxNesting {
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
