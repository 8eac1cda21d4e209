package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// idCell leaves out "#333", which is rather a colour.
	idCell   = regexp.MustCompile(`^[*_]*(?:(?i:AC|SC)[-_ ]?#?\d+|#\d{1,2})(?:\.\d+)*[.:]?[*_]*$`)
	boxCell  = regexp.MustCompile(`^(?:(?:- )?\[[ xX]?\]|[☐☑☒⬜]\x{fe0f}?)$`)
	tickCell = regexp.MustCompile(`^[✅✔✓❌✖✗✘]\x{fe0f}?$`)

	// Under another header, 1, 2, 3 are values and ticks are answers. "#" has the empty key.
	numberHeaders   = wordSet("no nr n num number id ac criterion case step")
	progressHeaders = wordSet("done status met complete completed verified tested")
)

// A cell has the text and the prose of its part of a row.
type cell struct{ text, prose string }

// rowsOf returns a table's rows without their bookkeeping: IDs, a column of checkboxes, and empty columns.
func rowsOf(table []*block) []*block {
	header := cellsOf(table[0])
	rows, columns := make([][]cell, len(table)-1), make([][]string, len(header))
	for i, b := range table[1:] {
		rows[i] = cellsOf(b)
		rows[i] = rows[i][:min(len(rows[i]), len(header))]
		for j, c := range rows[i] {
			if c.text != "" {
				columns[j] = append(columns[j], c.text)
			}
		}
	}
	if j := progressColumn(header, columns); j >= 0 {
		columns[j] = nil
	}
	first := slices.IndexFunc(columns, func(column []string) bool { return column != nil })
	if first >= 0 && header[first].among(numberHeaders) && counts(columns[first]) {
		columns[first] = nil
	}

	kept := make([]*block, len(rows))
	for i, cells := range rows {
		var values []cell
		for j, c := range cells {
			if columns[j] != nil && (j != first || !idCell.MatchString(c.text)) {
				values = append(values, c)
			}
		}
		kept[i] = table[i+1].with(values)
	}
	return kept
}

func cellsOf(b *block) (cells []cell) {
	start := len("| ")
	for prose := range strings.SplitSeq(strings.TrimSuffix(b.prose[start:], " |"), " | ") {
		cells = append(cells, cell{b.text[start : start+len(prose)], prose})
		start += len(prose) + len(" | ")
	}
	return cells
}

// among reports whether a header is one of these names, or has no name.
func (c cell) among(names map[string]bool) bool {
	name := key(c.text)
	return name == "" || names[name]
}

// progressColumn returns the column that ticks rows off, or -1. Several columns of ticks are a matrix.
func progressColumn(header []cell, columns [][]string) int {
	isWords := func(text string) bool { return !boxCell.MatchString(text) && !tickCell.MatchString(text) }
	isTicks := func(column []string) bool { return column != nil && !slices.ContainsFunc(column, isWords) }
	j := slices.IndexFunc(columns, isTicks)
	if j < 0 || slices.ContainsFunc(columns[j+1:], isTicks) ||
		!header[j].among(progressHeaders) && !slices.ContainsFunc(columns[j], boxCell.MatchString) {
		return -1
	}
	return j
}

// counts reports whether a column reads 1, 2, 3 and so on.
func counts(column []string) bool {
	for i, text := range column {
		if strings.Trim(text, "*_.:)") != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

// with returns the row with these cells. An empty one stays only between others, to keep them in their places.
func (b *block) with(cells []cell) *block {
	var texts, proses []string
	end := 0
	for _, c := range cells {
		if c.text != "" {
			end = len(texts) + 1
		}
		if end > 0 {
			texts, proses = append(texts, c.text), append(proses, c.prose)
		}
	}
	rest := *b
	rest.text, rest.prose = strings.Join(texts[:end], " | "), strings.Join(proses[:end], " | ")
	rest.lead = leadOf(rest.text)
	return &rest
}
