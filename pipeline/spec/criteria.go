package spec

import (
	"slices"
	"strings"
)

// A draft is the blocks of one criterion.
type draft []*block

// findCriteria returns the criteria in order.
func findCriteria(blocks []*block) []draft {
	c := collector{listed: map[*section]bool{}}
	for len(blocks) > 0 {
		blocks = blocks[c.take(blocks):]
	}
	c.keepProse()
	return slices.DeleteFunc(c.drafts, draft.void)
}

type collector struct {
	drafts []draft

	// Paragraphs are criteria only in a section that lists none. Otherwise
	// they introduce the list or remark on it.
	section *section
	prose   []draft
	listed  map[*section]bool
	// Once a section has given criteria, "AC-1: …" elsewhere refers to one.
	sawSection bool
}

// take reads what starts at blocks[0] and returns how many blocks that is.
func (c *collector) take(blocks []*block) int {
	b := blocks[0]
	c.enter(b.section)
	inside := b.section.topic == criteria
	switch {
	case b.quoted || b.section.topic == aside:
	case b.kind == fence:
		n := codeLength(blocks)
		for _, d := range scenariosIn(blocks[1:n-1], inside) {
			c.add(d)
		}
		return n
	case b.opens && inside && !b.section.group:
		if b.label.value > 0 {
			c.prose = append(c.prose, draft{b.from(b.label.value)})
		}
	case inside && b.marker != "" && b.depth > b.section.depth:
		if d := listedSteps(blocks); d != nil {
			return c.add(d)
		}
		return c.add(item(blocks))
	case b.lead == numbered && (inside || b.section.topic == unknown && !c.sawSection):
		return c.add(titled(blocks))
	case b.lead == scenario:
		if d := titled(blocks); inside || b.kind == heading || d.hasStep() {
			return c.add(d)
		}
	case !inside || b.opens:
	case b.kind == headerRow:
		table := span(blocks, func(_, b *block) bool { return b.kind == row })
		for _, r := range rowsOf(table) {
			c.add(draft{r})
		}
		return len(table)
	case b.lead == firstStep:
		return c.add(titled(blocks))
	case b.kind == paragraph && b.lead != gherkinTop && b.label.topic == unknown && !statesBlocker(b.prose):
		d := sentences(blocks)
		if !c.listed[c.section] {
			c.prose = append(c.prose, d)
		}
		return len(d)
	}
	return 1
}

func (c *collector) enter(s *section) {
	if s == c.section || s.caption {
		return
	}
	if s.group && s.parent == c.section && !c.section.group {
		c.prose = nil // it introduced the groups
	}
	c.keepProse()
	c.section = s
}

func (c *collector) add(d draft) int {
	c.drafts = append(c.drafts, d)
	c.prose, c.listed[c.section] = nil, true
	c.sawSection = c.sawSection || c.section.topic == criteria
	return len(d)
}

func (c *collector) keepProse() {
	c.drafts, c.prose = append(c.drafts, c.prose...), nil
}

// span returns the first block and those after it that belong with it.
func span(blocks []*block, belongs func(previous, b *block) bool) draft {
	n := 1
	for n < len(blocks) && belongs(blocks[n-1], blocks[n]) {
		n++
	}
	return blocks[:n]
}

// item returns a list item with all that is nested in it.
func item(blocks []*block) draft {
	depth := blocks[0].depth
	return span(blocks, func(_, b *block) bool {
		return b.depth > depth || b.depth == depth && b.marker == ""
	})
}

// listedSteps returns a scenario whose Given, When and Then are items of one list, or nil.
func listedSteps(blocks []*block) draft {
	given := blocks[0]
	if given.lead != firstStep {
		return nil
	}
	d := span(blocks, func(_, b *block) bool {
		return b.depth > given.depth || b.depth == given.depth && (b.marker == "" || b.lead == laterStep)
	})
	if !slices.ContainsFunc(d, func(b *block) bool { return b.depth == given.depth && b.opensWith("then") }) {
		return nil
	}
	return d
}

// sentences returns a paragraph, with the code that it introduces.
func sentences(blocks []*block) draft {
	d := span(blocks, func(_, b *block) bool { return b.tight && b.lead == laterStep && !b.opensWith("when") })
	if rest := blocks[len(d):]; len(rest) > 0 && rest[0].kind == fence && strings.HasSuffix(d[len(d)-1].text, ":") {
		if n := codeLength(rest); scenariosIn(rest[1:n-1], true) == nil {
			return blocks[:len(d)+n]
		}
	}
	return d
}

// titled returns a scenario, a run of steps or an "AC-1:" line with its body.
func titled(blocks []*block) draft {
	title := blocks[0]
	if title.marker != "" {
		return item(blocks)
	}
	return span(blocks, func(previous, b *block) bool {
		switch {
		case b.kind == code || b.kind == fence && previous.kind == code:
			return true
		case endsBody(title, b):
			return false
		case title.kind == heading || b.lead != noLead:
			return true
		case b.marker != "":
			// A list after the steps holds further criteria.
			return previous == title || previous.depth > title.depth
		case b.kind != paragraph || b.depth > title.depth:
			return true
		}
		return !b.opens && (b.tight || previous == title && title.label.alone())
	})
}

// endsBody reports whether b starts something that cannot be part of title's body.
func endsBody(title, b *block) bool {
	switch {
	case b.lead == numbered || b.lead == gherkinTop:
		return true
	case b.kind == heading:
		return title.kind != heading || b.level <= title.level || !b.section.group
	case b.lead == scenario:
		return title.lead != numbered
	case b.lead == firstStep:
		return title.lead == firstStep
	case b.depth != title.depth:
		return b.depth < title.depth
	}
	return b.kind == rule || b.kind == detailsEnd || statesBlocker(b.prose) ||
		b.opens && !b.section.group && !b.section.caption
}

func (d draft) hasStep() bool {
	return slices.ContainsFunc(d, func(b *block) bool { return b.lead.step() || b.kind == code && leadOf(b.text).step() })
}
