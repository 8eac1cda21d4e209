package spec

import "strings"

// A section is what lies under one heading, label or summary.
type section struct {
	parent *section
	topic  topic
	rank   int  // a title of this rank or a lower one ends the section
	depth  int  // of the list item that holds the title
	group  bool // the topic comes from the parent
	filled bool // something stands under the title
	// caption marks a label such as "Example:" that covers only the code, picture, table or paragraph after it.
	caption bool
}

// outline puts each block in its section.
func outline(blocks []*block) {
	s := &section{}
	for i, b := range blocks {
		for b.depth < s.depth || b.depth == s.depth && b.marker != "" && s.depth > 0 {
			s = s.parent
		}
		if s.caption && b.kind != fence && b.kind != code && b.kind != row && (!blocks[i-1].opens || !b.shows()) {
			s = s.parent
		}
		next := &block{kind: rule}
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		beforeCode := next.kind == fence
		illustrates := s.topic == criteria && b.label.rank != 0 && illustrations[b.labelName()]
		switch {
		case b.quoted:
		case b.kind == heading && b.depth == 0:
			s = s.heading(b)
		case b.kind == summary:
			s = s.open(b, topicOf(b.text), 0)
		case b.kind == detailsEnd:
			s = s.closeDetails()
		case b.kind == rule && s.filled:
			s = s.close(boldRank)
		case b.label.rank == 0 || b.lead != noLead:
		case b.depth > s.depth:
			s = s.itemLabel(b)
		case beforeCode && b.label.topic == unknown: // "It prints:" is a sentence
		case illustrates && !b.label.alone():
		case beforeCode && b.label.topic != criteria && b.label.alone(), illustrates && (next.belowPicture || next.shows()):
			s = s.open(b, b.label.topic, plainRank)
			s.caption = true
		case s.topic == criteria && s.rank >= boldRank && s.filled && blocks[i-1].depth > s.depth && b.leadsIn():
			if s.group {
				s = s.parent
			}
			s = s.open(b, unknown, b.label.rank)
		default:
			above := s
			s = s.label(b)
			b.unclear = above.topic == criteria && s.topic != criteria && next.marker != "" && b.mayOnlyInterrupt()
		}
		b.section = s
		s.filled = s.filled || !b.opens || b.label.value > 0
	}
}

var (
	illustrations = wordSet("example sample screenshot screenshots mockup mockups beispiel exemple ejemplo exemplo пример")
	leadIns       = wordSet("for if on in as with without while unless after before once also additionally plus")
)

func (b *block) labelName() string {
	if b.label.alone() {
		return key(b.text)
	}
	return key(b.text[:b.label.value])
}

// shows reports whether the block can be what a caption announces.
func (b *block) shows() bool {
	return !b.belowPicture && b.marker == "" && b.lead == noLead &&
		(b.kind == headerRow || b.kind == paragraph && b.label.rank == 0)
}

// leadsIn reports whether a label reads like "For admins:", which goes on with the list above it.
func (b *block) leadsIn() bool {
	first, rest := cutWord(undecorated(b.text))
	return b.label.alone() && b.label.topic == unknown && leadIns[strings.ToLower(first)] && !strings.HasPrefix(rest, "-")
}

// mayOnlyInterrupt reports whether a label that ends the criteria may as well be a group or a remark among them.
func (b *block) mayOnlyInterrupt() bool {
	if b.label.alone() {
		return b.label.topic == unknown && b.label.rank == plainRank
	}
	return b.label.topic == unknown || b.label.topic == other
}

func (s *section) heading(b *block) *section {
	if b.lead == scenario || b.lead == numbered {
		// Such a heading is a criterion, even under a label that it outranks.
		if s.topic == criteria && s.rank >= boldRank {
			return s.open(b, unknown, b.level)
		}
		return s.close(b.level).open(b, unknown, b.level)
	}
	t := topicOf(b.text)
	if b.level == 1 && t != criteria {
		t = topics[key(b.text)] // "Dependencies: bump the linter" is only a title
	}
	return s.close(b.level).open(b, t, b.level)
}

func (s *section) label(b *block) *section {
	l := b.label
	if s.topic == criteria && !s.filled && !s.group && s.rank >= boldRank && l.topic == unknown {
		// A label right under another starts the first of several groups.
		// From here on, only a heading or a known name ends the section.
		s.rank = boldRank - 1
	}
	if l.alone() || l.topic == criteria {
		if l.topic != unknown && s.rank >= boldRank {
			s = s.close(s.rank)
		}
		return s.close(l.rank).open(b, l.topic, l.rank)
	}
	// "Name: value" holds its own content, and only ends what came before.
	if s.filled && !s.group {
		return s.close(l.rank)
	}
	return s
}

// itemLabel opens a section that lasts as long as the list item of its label.
func (s *section) itemLabel(b *block) *section {
	t := b.label.topic
	if s.topic == criteria || s.topic == aside {
		return s
	}
	if t == criteria || t != unknown && b.label.alone() {
		s = s.open(b, t, b.label.rank)
		s.depth = b.depth
	}
	return s
}

func (s *section) open(title *block, t topic, rank int) *section {
	title.opens = true
	child := &section{parent: s, topic: t, rank: rank, depth: s.depth}
	// The document's title says nothing about the sections under it.
	if t == unknown && (s.rank != 1 || s.topic == criteria) {
		child.topic, child.group = s.topic, true
	}
	return child
}

// close ends the sections that a title of this rank ends. The document and
// each <details> element have rank zero, which no title ends.
func (s *section) close(rank int) *section {
	for s.rank >= rank {
		s = s.parent
	}
	return s
}

func (s *section) closeDetails() *section {
	if details := s.close(1); details.parent != nil {
		return details.parent
	}
	return s
}
