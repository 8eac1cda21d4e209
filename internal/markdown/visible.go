package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/text"
)

// Visible removes what a reader of the rendered text does not see, and keeps each line's number.
//
// That is HTML comments and their kin, attributes, the titles of links, the alternative text of images,
// definitions and footnotes that nothing refers to, surplus table cells, and a fence's words after its
// language. Code loses only its invisible characters. The addresses of links and what is folded in <details> stay.
func Visible(markdown string) string {
	p := &page{source: withPlainLineEnds(markdown), hidden: make([]int32, len(markdown)+1), swallowed: len(markdown)}
	p.block(parse(blockParser, p.source))
	p.hide(p.swallowed, len(markdown))
	p.hideUnused(markdown)
	// Last, because a character that is dropped could turn what was prose into a fence.
	return withoutInvisible(p.shown(markdown))
}

// page is a text, and the stretches of it that are hidden.
type page struct {
	source []byte
	// hidden holds, for each byte, the stretches that start there less those that end, so that nested ones cost nothing more.
	hidden      []int32
	definitions []definition
	// swallowed is where HTML starts that is left open.
	swallowed int
}

// definition is a link's or a footnote's, which shows only if the text names its label.
type definition struct {
	label      string
	start, end int
}

func (p *page) hide(start, end int) {
	if start < end {
		p.hidden[start]++
		p.hidden[end]--
	}
}

func (p *page) shown(markdown string) string {
	out := make([]byte, 0, len(markdown))
	var depth int32
	for i, c := range []byte(markdown) {
		if depth += p.hidden[i]; depth == 0 || c == '\n' || c == '\r' {
			out = append(out, c)
		}
	}
	return string(out)
}

func (p *page) lineEnd(from int) int {
	if i := bytes.IndexByte(p.source[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(p.source)
}

// block marks what is hidden in a block, and returns where its text ends.
func (p *page) block(node ast.Node) (end int) {
	for child := node.FirstChild(); isBlock(child); child = child.NextSibling() {
		end = max(end, p.block(child))
	}
	lines := linesOf(node)
	if len(lines) > 0 {
		end = max(end, lines[len(lines)-1].Stop)
	}
	switch node := node.(type) {
	case *ast.Paragraph, *ast.Heading:
		p.spanOf(lines).prose(true)
	case *gfm.TableCell:
		p.spanOf(lines).prose(false)
	case *ast.HTMLBlock:
		p.spanOf(lines).html()
	case *ast.CodeBlock:
		info := node.Info.Index()
		p.hide(info.Start+len(Language(node, p.source)), info.Stop)
	case *gfm.TableRow: // cells past the header's last are dropped
		if rest := p.source[end:p.lineEnd(end)]; end > 0 && bytes.Contains(rest, []byte("|")) {
			p.hide(end+bytes.IndexByte(rest, '|')+1, end+len(rest))
		}
	case *gfm.FootnoteDefinition:
		p.definitions = append(p.definitions, definition{"^" + node.Label.Str(p.source), node.Pos(), max(end, p.lineEnd(node.Pos()))})
	}
	return end
}

func linesOf(block ast.Node) []text.Segment {
	switch block := block.(type) {
	case *ast.CodeBlock:
		return block.Value.Segments()
	case *ast.HTMLBlock:
		return block.Value.Segments()
	}
	return block.(ast.BlockNode).Source()
}

var reference = regexp.MustCompile(`\[([^\[\]]+)\]`)

// hideUnused hides the definitions that nothing names, and those that repeat a label.
func (p *page) hideUnused(markdown string) {
	if len(p.definitions) == 0 {
		return
	}
	rest := page{hidden: slices.Clone(p.hidden)}
	for _, d := range p.definitions {
		rest.hide(d.start, d.end)
	}
	normal := func(label string) string { return strings.ToLower(strings.Join(strings.Fields(label), " ")) }
	named := map[string]bool{}
	for _, found := range reference.FindAllStringSubmatch(rest.shown(markdown), -1) {
		named[normal(found[1])] = true
	}
	for _, d := range p.definitions {
		if !named[normal(d.label)] {
			p.hide(d.start, d.end)
		}
		delete(named, normal(d.label))
	}
}
