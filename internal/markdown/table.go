package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// paragraphs reads paragraphs, and the tables that are made of them.
type paragraphs struct{}

// ParserOptions puts a step on each side of goldmark's table transformer, which is private and has the priority 200.
func (paragraphs) ParserOptions(config *parser.Config) []parser.Option {
	return append(extension.NewTableParser().ParserOptions(config),
		parser.WithBlockParsers(util.Prioritized[parser.BlockParser](keepIndent{parser.NewParagraphParser()}, 1000)),
		parser.WithParagraphTransformers(
			util.Prioritized[parser.ParagraphTransformer](beforeTable{}, 199),
			util.Prioritized[parser.ParagraphTransformer](afterTable{}, 201),
		),
	)
}

// keepIndent leaves a paragraph's lines untrimmed until afterTable, since an indented row of dashes makes no table.
type keepIndent struct{ parser.BlockParser }

func (keepIndent) Continue(node ast.Node, r text.Reader, _ parser.Context) parser.State {
	line, segment := r.PeekLine()
	if util.IsBlank(line) {
		return parser.Close
	}
	node.(*ast.Paragraph).AppendSource(segment)
	r.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

var heldLines = parser.NewContextKey()

// beforeTable holds back the lines of a table with more cells than bytes, which so stays text.
// Goldmark pads short rows, so a very wide header over many rows would take gigabytes.
type beforeTable struct{}

func (beforeTable) Transform(p *ast.Paragraph, r text.Reader, pc parser.Context) {
	widest, size := 0, 0
	for _, s := range p.Source() {
		widest, size = max(widest, bytes.Count(s.Bytes(r.Source()), []byte("|"))), size+s.Len()
	}
	if widest*len(p.Source()) > size {
		pc.Set(heldLines, p.Source())
		p.SetSource(nil)
	}
}

// afterTable finishes what is still a paragraph.
type afterTable struct{}

func (afterTable) Transform(p *ast.Paragraph, r text.Reader, pc parser.Context) {
	if lines, ok := pc.Get(heldLines).([]text.Segment); ok {
		p.SetSource(lines)
		pc.Set(heldLines, nil)
	}
	lines := p.Source()
	for i, line := range lines {
		lines[i] = line.TrimLeftSpace(r.Source())
	}
	// Unless the text above a table is a new node, an underline below the table makes it a heading, and moves it there.
	if _, ok := p.NextSibling().(*gfm.Table); ok {
		lines[len(lines)-1] = lines[len(lines)-1].TrimRightSpace(r.Source())
		above := ast.NewParagraph()
		above.SetSource(lines)
		p.Parent().ReplaceChild(p, above)
	}
}
