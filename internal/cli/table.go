package cli

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/activework/activework/internal/text"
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

// table prints rows under a header. If they are too wide, the widest columns
// give way.
func (p *printer) table(header []string, rows []row) {
	const gap = 2
	all := append([]row{{cells: each(header, func(title string) cell { return cell{title, bold} })}}, rows...)
	widths := make([]int, len(header))
	for _, r := range all {
		for i := range r.cells {
			r.cells[i].text = text.Printable(r.cells[i].text)
			widths[i] = max(widths[i], min(p.width(), runewidth.StringWidth(r.cells[i].text)))
		}
	}
	for {
		total, widest := gap*(len(widths)-1), 0
		for i, width := range widths {
			if total += width; width >= widths[widest] {
				widest = i
			}
		}
		if total <= p.width() {
			break
		}
		widths[widest]--
	}
	var out strings.Builder
	for _, r := range all {
		var line strings.Builder
		for i, c := range r.cells {
			shown := runewidth.Truncate(c.text, widths[i], "…")
			line.WriteString(p.out.paint(c.style, shown) + strings.Repeat(" ", widths[i]+gap-runewidth.StringWidth(shown)))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
		for _, note := range r.notes {
			out.WriteString(note + "\n")
		}
	}
	p.sayRaw(out.String())
}

// note is a labelled line below a row, cut to fit.
func (p *printer) note(label, content string) string {
	return "  " + p.out.paint(dim, label+":") + " " + runewidth.Truncate(text.Printable(content), p.width()-len(label)-4, "…")
}

// commandNote is a note that must stay whole to be pasted, so it is continued
// as in a shell instead of being cut.
func (p *printer) commandNote(label, command string) string {
	lead := "  " + label + ": "
	if runewidth.StringWidth(lead+command) <= p.width() {
		return p.note(label, command)
	}
	return strings.ReplaceAll(runewidth.Wrap(lead+command, p.width()-1), "\n", "\\\n")
}
