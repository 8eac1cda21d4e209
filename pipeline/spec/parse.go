package spec

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// parse returns the blocks of a spec in order.
func parse(markdown string) []*block {
	f := flattener{source: clean(markdown)}
	f.document(place{})
	return f.blocks
}

type flattener struct {
	source []byte
	blocks []*block
	marker string // of the list item whose first block is yet to come

	offset, breaks int  // line breaks before offset, so that none is counted twice
	reparsing      bool // the source is part of another, and is not to be parsed a third time
}

func (f *flattener) document(at place) {
	f.children(blockParser.Parse(text.NewReader(f.source)), at)
}

func (f *flattener) children(parent ast.Node, at place) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.List:
			f.list(n, at)
		case *ast.Blockquote:
			f.children(n, place{at.depth, at.indent, true})
		case *ast.Heading:
			f.heading(n, at)
		case *ast.Paragraph, *ast.TextBlock:
			f.paragraph(n.Lines().Sliced(0, n.Lines().Len()), at)
		case *ast.HTMLBlock:
			f.html(n, at)
		case *ast.FencedCodeBlock:
			opener, _, _ := bytes.Cut(f.source[n.Pos():], []byte("\n"))
			f.code(n, string(opener), string(n.Language(f.source)), at)
		case *ast.CodeBlock:
			f.indented(n, at)
		case *ast.ThematicBreak:
			f.add(&block{kind: rule, line: f.lineAt(n.Pos()), text: "---", place: at})
		case *gfm.Table:
			f.table(n, at)
		}
	}
}

func (f *flattener) list(list *ast.List, at place) {
	// Under "1." Markdown wants three spaces, where people type two.
	if above, ok := list.PreviousSibling().(*ast.List); ok && above.IsOrdered() && !list.IsOrdered() && f.column(list) > f.column(above) {
		at.depth, at.indent = at.depth+1, at.indent+len("1. ")
	}
	i := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		f.marker = string(list.Marker)
		if list.IsOrdered() {
			f.marker = strconv.Itoa(i) + f.marker
			i++
		}
		f.children(item, place{at.depth + 1, at.indent + len(f.marker) + 1, at.quoted})
		f.marker = ""
	}
}

// indented adds an indented code block. Right under a title, one that opens
// with a list marker is a list that its author indented too far.
func (f *flattener) indented(n *ast.CodeBlock, at place) {
	lines := string(n.Lines().Value(f.source))
	rest := strings.TrimLeft(lines, " ")
	if f.reparsing || !f.underTitle() || markerOf(rest) == "" {
		f.code(n, "```", "", at)
		return
	}
	margin := lines[:len(lines)-len(rest)]
	inner := flattener{
		source: []byte(strings.ReplaceAll(rest, "\n"+margin, "\n")),
		blocks: f.blocks, breaks: f.lineAt(n.Pos()) - 1, reparsing: true,
	}
	inner.document(at)
	f.blocks = inner.blocks
}

func (f *flattener) underTitle() bool {
	if len(f.blocks) == 0 {
		return false
	}
	last := f.blocks[len(f.blocks)-1]
	return last.kind == heading || last.label.alone() && (last.label.topic == criteria || last.label.topic == blockers)
}

func (f *flattener) heading(n *ast.Heading, at place) {
	last := n.Lines().Len() - 1
	if last < 0 {
		return
	}
	// An underline takes the whole paragraph above it; its author meant one line.
	f.paragraph(n.Lines().Sliced(0, last), at)
	segment := n.Lines().At(last)
	b := &block{kind: heading, level: n.Level, line: f.lineAt(segment.Start), place: at}
	b.text, b.prose = trim(inline(f.value(segment)))
	b.lead = leadOf(b.text)
	f.add(b)
}

// html keeps the text that follows a comment on its last line.
func (f *flattener) html(n *ast.HTMLBlock, at place) {
	last := n.ClosureLine
	if !n.HasClosure() {
		last = n.Lines().At(n.Lines().Len() - 1)
	}
	if i := bytes.Index(last.Value(f.source), []byte("-->")); i >= 0 && n.HTMLBlockType == ast.HTMLBlockType2 {
		f.paragraph([]text.Segment{text.NewSegment(last.Start+i+len("-->"), last.Stop)}, at)
	}
}

func (f *flattener) code(n ast.Node, opener, lang string, at place) {
	line := f.lineAt(n.Pos())
	lang = strings.ToLower(lang)
	f.add(&block{kind: fence, line: line, text: opener, place: at})
	for _, segment := range n.Lines().Sliced(0, n.Lines().Len()) {
		line = f.lineAt(segment.Start)
		s := strings.TrimRight(string(segment.Value(f.source)), "\n")
		f.add(&block{kind: code, line: line, text: s, lang: lang, place: at})
	}
	closer := strings.TrimSuffix(opener, strings.TrimLeft(opener, "`~"))
	f.add(&block{kind: fence, line: line, text: closer, place: at})
}

func (f *flattener) table(table *gfm.Table, at place) {
	for r := table.FirstChild(); r != nil; r = r.NextSibling() {
		b := &block{kind: row, place: at}
		var cells []string
		for cell := r.FirstChild(); cell != nil && cell.Lines().Len() > 0; cell = cell.NextSibling() {
			b.line = f.lineAt(cell.Lines().At(0).Start)
			cells = append(cells, f.value(cell.Lines().At(0)))
		}
		b.text, b.prose = inline("| " + strings.Join(cells, " | ") + " |")
		if r == table.FirstChild() {
			b.kind = headerRow
			b.text += "\n" + strings.Repeat("|---", len(cells)) + "|"
		}
		f.add(b)
	}
}

func (f *flattener) add(b *block) {
	if f.marker != "" {
		b.marker, f.marker = f.marker, ""
	}
	f.blocks = append(f.blocks, b)
}

func (f *flattener) value(s text.Segment) string {
	return string(bytes.TrimSpace(s.Value(f.source)))
}

func (f *flattener) column(n ast.Node) int {
	return n.Pos() - bytes.LastIndexByte(f.source[:n.Pos()], '\n')
}

// lineAt is asked for offsets in order.
func (f *flattener) lineAt(offset int) int {
	if offset > f.offset {
		f.breaks += bytes.Count(f.source[f.offset:offset], []byte("\n"))
		f.offset = offset
	}
	return f.breaks + 1
}
