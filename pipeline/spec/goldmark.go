package spec

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"wavestack/internal/markdown"
)

// blockParser leaves a block's text unparsed, so criteria keep their Markdown.
var blockParser = markdown.NewBlockParser(opaqueHTML{parser.NewHTMLBlockParser()})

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
