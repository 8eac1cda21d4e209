package spec

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"wavestack/internal/markdown"
)

// blockParser finds GFM's blocks. It has no inline parsers: criteria keep their
// Markdown, and those parsers take quadratic time on unclosed spans.
var blockParser = parser.New(
	parser.WithDefaultParsers(false),
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized[parser.BlockParser](markdown.Shallow{BlockParser: parser.NewListParser()}, 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized[parser.BlockParser](markdown.Shallow{BlockParser: parser.NewBlockquoteParser()}, 8),
		util.Prioritized[parser.BlockParser](opaqueHTML{parser.NewHTMLBlockParser()}, 9),
	),
	parser.WithExtensions(markdown.Paragraphs{}),
)

// opaqueHTML opens an HTML block only for a comment or <pre>, so that a list
// right under a <summary> is still a list.
type opaqueHTML struct{ parser.BlockParser }

func (p opaqueHTML) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := r.PeekLine()
	line = bytes.TrimSpace(line)
	if !bytes.HasPrefix(line, []byte("<!--")) && !bytes.HasPrefix(line, []byte("<pre")) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, pc)
}
