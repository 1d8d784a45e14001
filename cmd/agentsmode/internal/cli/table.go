package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

const gap = "  "

// table prints rows in aligned columns. Where a terminal is too narrow, cells are wrapped,
// or else each row is printed as a block. A first row in capitals is the heading.
func (s *stream) table(rows [][]string) {
	widths, fits := s.columns(rows, text.StringWidth)
	if !fits {
		widths, fits = s.narrowed(rows, widths)
	}
	if !fits {
		s.blocks(rows)
		return
	}
	for i, row := range rows {
		cells := make([]string, len(row))
		for column, cell := range row {
			cells[column] = diag.Printable(cell)
		}
		s.row(cells, widths, i == 0 && isHeading(row))
	}
}

// facts prints names beside their values, and leaves out those that have none.
func (s *stream) facts(rows [][]string) {
	s.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

func isHeading(row []string) bool { return len(row) > 1 && row[0] == strings.ToUpper(row[0]) }

// columns returns the greatest measure of each column's cells, and whether those fit side by side.
func (s *stream) columns(rows [][]string, measure func(string) int) (widths []int, fits bool) {
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], measure(diag.Printable(cell)))
		}
	}
	return widths, s.width() == 0 || span(widths) <= s.width()
}

func span(widths []int) int {
	total := -len(gap)
	for _, width := range widths {
		total += width + len(gap)
	}
	return total
}

// narrowed takes room from the widest columns. It breaks no word, and leaves a sentence room to be read.
func (s *stream) narrowed(rows [][]string, widths []int) ([]int, bool) {
	const readable = 20
	least, fits := s.columns(rows, func(cell string) int {
		width := min(text.StringWidth(cell), readable)
		for word := range strings.FieldsSeq(cell) {
			width = max(width, text.StringWidth(word))
		}
		return width
	})
	for fits && span(widths) > s.width() {
		slack := slices.Clone(widths)
		for i := range slack {
			slack[i] -= least[i]
		}
		widths[slices.Index(slack, slices.Max(slack))]--
	}
	return widths, fits
}

// row prints cells that are harmless already, each wrapped to its column.
func (s *stream) row(cells []string, widths []int, isBold bool) {
	lines := []string{""}
	start := 0
	for i, cell := range cells {
		if text.StringWidth(cell) > widths[i] {
			cell = text.WrapSoft(cell, widths[i])
		}
		for n, piece := range strings.Split(cell, "\n") {
			if n == len(lines) {
				lines = append(lines, "")
			}
			lines[n] = strings.TrimRight(text.Pad(lines[n], start, ' ')+piece, " ")
		}
		start += widths[i] + len(gap)
	}
	for _, line := range lines {
		if isBold {
			line = s.paint(line, bold)
		}
		fmt.Fprintln(s, line)
	}
}

// blocks prints each row's first cell, and the others below it.
func (s *stream) blocks(rows [][]string) {
	var heading []string
	if isHeading(rows[0]) {
		heading, rows = rows[0], rows[1:]
	}
	for _, row := range slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return len(row) == 0 }) {
		var cells []string
		for i, cell := range row {
			switch {
			case i == 0 || cell == "" || cell == "-":
			case i < len(heading):
				cells = append(cells, strings.ToLower(heading[i])+": "+cell)
			default:
				cells = append(cells, cell)
			}
		}
		s.headed("", row[0], bold, "")
		s.wrapped("  ", diag.Printable(strings.Join(cells, "; ")))
	}
}
