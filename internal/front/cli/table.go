package cli

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/text"
)

// tableWidth is what a table fits into, unless the terminal is wider.
const tableWidth = 80

type cell struct {
	text  string
	style style
}

// row is a line of cells, and lines to print below it.
type row struct {
	cells []cell
	notes []string
}

func (p *printer) width() int { return max(tableWidth, p.out.width) }

// table prints rows under a header.
func (p *printer) table(header []string, rows []row) {
	titles := row{cells: api.Each(header, func(title string) cell { return cell{title, bold} })}
	rows = append([]row{titles}, rows...)
	for _, r := range rows {
		for i := range r.cells {
			r.cells[i].text = text.Printable(r.cells[i].text)
		}
	}
	widths := p.columnWidths(rows)
	var out strings.Builder
	for _, r := range rows {
		var line strings.Builder
		for i, c := range r.cells {
			shown := runewidth.Truncate(c.text, widths[i], "…")
			padding := widths[i] + columnGap - runewidth.StringWidth(shown)
			line.WriteString(p.out.paint(c.style, shown) + strings.Repeat(" ", padding))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
		for _, note := range r.notes {
			out.WriteString(note + "\n")
		}
	}
	p.sayRaw(out.String())
}

const columnGap = 2

// columnWidths fits the columns to their cells. If they are too wide together, the widest give way.
func (p *printer) columnWidths(rows []row) []int {
	widths := make([]int, len(rows[0].cells))
	for _, r := range rows {
		for i, c := range r.cells {
			widths[i] = max(widths[i], min(p.width(), runewidth.StringWidth(c.text)))
		}
	}
	total := columnGap * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	for ; total > p.width(); total-- {
		widest := 0
		for i, width := range widths {
			if width >= widths[widest] {
				widest = i
			}
		}
		widths[widest]--
	}
	return widths
}

// note is a labelled line below a row, cut to fit.
func (p *printer) note(label, content string) string {
	return "  " + p.out.paint(dim, label+":") + " " + runewidth.Truncate(text.Printable(content), p.width()-len(label)-4, "…")
}

// commandNote is a note with a command to paste. A long command is not cut:
// it continues on the next line after a backslash.
func (p *printer) commandNote(label, command string) string {
	lead := "  " + label + ": "
	if runewidth.StringWidth(lead+command) <= p.width() {
		return p.note(label, command)
	}
	return strings.ReplaceAll(runewidth.Wrap(lead+command, p.width()-1), "\n", "\\\n")
}
