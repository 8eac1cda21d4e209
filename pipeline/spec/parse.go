package spec

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/text"

	"wavestack/internal/markdown"
)

// parse returns the blocks of a spec in order.
func parse(spec string) []*block {
	f := flattener{source: clean(spec)}
	f.document(place{})
	return f.blocks
}

type flattener struct {
	source  []byte
	blocks  []*block
	marker  string // of the list item whose first block is yet to come
	picture bool   // an <img> has come since the last block

	offset, breaks int  // line breaks before offset, so that none is counted twice
	reparsing      bool // the source is part of another, and is not to be parsed a third time
}

func (f *flattener) document(at place) {
	f.children(blockParser.Parse(f.source), at)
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
		case *ast.Paragraph:
			f.paragraph(n.Source(), at)
		case *ast.HTMLBlock:
			f.html(n, at)
		case *ast.CodeBlock:
			if n.CodeBlockKind == ast.CodeBlockKindIndented {
				f.indented(n, at)
			} else {
				opener, _, _ := bytes.Cut(f.source[n.Pos():], []byte("\n"))
				f.code(n, string(opener), markdown.Language(n, f.source), at)
			}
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
	lines := n.Value.Str(f.source)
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
	last := len(n.Source()) - 1
	if last < 0 {
		return
	}
	// An underline takes the whole paragraph above it; its author meant one line.
	f.paragraph(n.Source()[:last], at)
	segment := n.Source()[last]
	b := &block{kind: heading, level: n.Level, line: f.lineAt(segment.Start), place: at}
	b.text, b.prose = trim(inline(f.value(segment)))
	b.lead = leadOf(b.text)
	f.add(b)
}

// html keeps the text that follows a comment on its last line.
func (f *flattener) html(n *ast.HTMLBlock, at place) {
	lines := n.Value.Segments()
	last := lines[len(lines)-1]
	if i := bytes.Index(last.Bytes(f.source), []byte("-->")); i >= 0 && n.HTMLBlockKind == ast.HTMLBlockKind2 {
		f.paragraph([]text.Segment{text.NewSegment(last.Start+i+len("-->"), last.Stop)}, at)
	}
}

func (f *flattener) code(n *ast.CodeBlock, opener, lang string, at place) {
	line := f.lineAt(n.Pos())
	lang = strings.ToLower(lang)
	f.add(&block{kind: fence, line: line, text: opener, place: at})
	for _, segment := range n.Value.Segments() {
		line = f.lineAt(segment.Start)
		s := strings.TrimRight(segment.Str(f.source), "\n")
		f.add(&block{kind: code, line: line, text: s, lang: lang, place: at})
	}
	closer := strings.TrimSuffix(opener, strings.TrimLeft(opener, "`~"))
	f.add(&block{kind: fence, line: line, text: closer, place: at})
}

func (f *flattener) table(table *gfm.Table, at place) {
	rows := []ast.Node{table.FirstChild()}
	if body, ok := table.LastChild().(*gfm.TableBody); ok {
		rows = slices.AppendSeq(rows, body.Children())
	}
	for _, r := range rows {
		b := &block{kind: row, place: at}
		var cells []string
		for cell := range r.Children() {
			lines := cell.(*gfm.TableCell).Source()
			if len(lines) == 0 { // it only pads a short row
				break
			}
			b.line = f.lineAt(lines[0].Start)
			cells = append(cells, f.value(lines[0]))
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
	b.belowPicture, f.picture = f.picture, false
	f.blocks = append(f.blocks, b)
}

func (f *flattener) value(s text.Segment) string {
	return string(bytes.TrimSpace(s.Bytes(f.source)))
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
