package tui

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
)

// column is one column of the list.
type column struct {
	title string
	cell  func(row) line
	// essential is set if it is shown even in a narrow window.
	essential bool
	// width is the width of the widest cell, until the columns are squeezed.
	width int
}

// columnsFor returns the columns in which some row has something to show, squeezed into a width.
func columnsFor(rows []row, width int) []column {
	all := []column{
		{title: "NAME", essential: true, cell: func(r row) line { return line{r.name, bold} }},
		{title: "AGENT", essential: true, cell: agentCell},
		{title: "OWNER", essential: true, cell: ownerCell},
		{title: "ACTIVE", cell: activeCell},
		{title: "FILES", essential: true, cell: changesCell},
		{title: "+/-", cell: aheadCell},
		{title: "PR", cell: pullCell},
		{title: "CONFLICTS", essential: true, cell: conflictsCell},
		{title: "TASK", cell: taskCell},
	}
	var columns []column
	for _, c := range all {
		for _, r := range rows {
			c.width = max(c.width, c.cell(r).width())
		}
		if c.width > 0 && (c.essential || width >= roomyWidth) {
			c.width = min(max(c.width, len(c.title)), width)
			columns = append(columns, c)
		}
	}
	squeeze(columns, width)
	return columns
}

// roomyWidth is the least width at which all columns are shown.
const roomyWidth = 70

// squeeze narrows the widest columns until all fit. The name, which is first, may be twice as wide as any other.
func squeeze(columns []column, width int) {
	for totalWidth(columns) > width {
		widest := 0
		most := columns[0].width / 2
		for i := 1; i < len(columns); i++ {
			if columns[i].width >= most {
				widest = i
				most = columns[i].width
			}
		}
		columns[widest].width--
	}
}

func totalWidth(columns []column) int {
	total := len(cursorMark) + len(columnGap)*(len(columns)-1)
	for _, c := range columns {
		total += c.width
	}
	return total
}

const (
	cursorMark = "> "
	columnGap  = "  "
)

// paintList draws the header, and the page of rows that has the cursor.
func (m *model) paintList(size area) []string {
	if len(m.rows) == 0 {
		return m.painter.block([]line{{m.whyNoRows(), dim}}, size)
	}
	columns := columnsFor(m.rows, size.width)
	header := api.Each(columns, func(c column) line { return line{c.title, dim} })
	painted := []string{m.paintRow(columns, header, size.width)}
	perPage := size.height - 1
	first := max(0, min(m.cursor-perPage/2, len(m.rows)-perPage))
	for i := first; i < min(first+perPage, len(m.rows)); i++ {
		cells := api.Each(columns, func(c column) line { return c.cell(m.rows[i]) })
		paint := m.paintRow
		if i == m.cursor {
			paint = m.paintSelectedRow
		}
		painted = append(painted, paint(columns, cells, size.width))
	}
	return append(painted, m.painter.block(nil, area{size.width, size.height - len(painted)})...)
}

func (m *model) paintRow(columns []column, cells []line, width int) string {
	return strings.Repeat(" ", len(cursorMark)) + m.painter.joinCells(columns, cells) + strings.Repeat(" ", width-totalWidth(columns))
}

// paintSelectedRow draws one reversed bar, in which the cells have no colours of their own.
func (m *model) paintSelectedRow(columns []column, cells []line, width int) string {
	joined := painter{colour: false}.joinCells(columns, cells)
	return m.painter.fit(line{cursorMark + joined, reversed}, width)
}

func (p painter) joinCells(columns []column, cells []line) string {
	var parts []string
	for i, c := range columns {
		parts = append(parts, p.fit(cells[i], c.width))
	}
	return strings.Join(parts, columnGap)
}

func (m *model) whyNoRows() string {
	switch {
	case m.watch.status == nil:
		return "Reading…"
	case m.filter != "":
		return "Nothing matches. Esc clears the filter."
	}
	return "No worktrees. Create one with: aw worktree NAME"
}

func ownerCell(r row) line {
	switch {
	case r.claim == nil && r.worktree != nil:
		return line{"unclaimed", dim}
	case r.claim != nil && r.claim.Dead:
		return line{r.owner(), red}
	case r.claim != nil && r.claim.Clash != "":
		return line{string(r.claim.Sharing) + ": " + r.owner(), red}
	case r.claim != nil && r.claim.Remote && !strings.HasSuffix(r.owner(), "@"+r.claim.Machine):
		return line{r.owner() + " on " + r.claim.Machine, plain}
	}
	return line{r.owner(), plain}
}

// agentCell has the state first, since a narrow column loses its end.
func agentCell(r row) line {
	a := r.agent()
	if a == nil {
		return line{}
	}
	styles := map[roster.State]style{roster.Waiting: red, roster.Idle: yellow, roster.Working: green, roster.Exited: dim}
	return line{fmt.Sprintf("%s %s %s", a.State, text.Age(a.Since), a.Client), styles[a.State]}
}

func activeCell(r row) line {
	switch {
	case r.lastActive().IsZero():
		return line{}
	case r.claim != nil && r.claim.Idle:
		return line{text.Age(r.lastActive()), yellow}
	}
	return line{text.Age(r.lastActive()), plain}
}

func changesCell(r row) line {
	switch w := r.worktree; {
	case w == nil:
		return line{}
	case w.Changes > 0:
		return line{strconv.Itoa(w.Changes), yellow}
	case w.Dirty || w.Trouble != "":
		return line{"?", red}
	}
	return line{"clean", dim}
}

func aheadCell(r row) line {
	switch w := r.worktree; {
	case w == nil:
		return line{}
	case w.Landed:
		return line{"landed", green}
	default:
		return line{fmt.Sprintf("+%d/-%d", w.Ahead, w.Behind), plain}
	}
}

func pullCell(r row) line {
	if r.worktree == nil || r.worktree.Pull == nil {
		return line{}
	}
	pull := r.worktree.Pull
	if pull.State != forge.Merged && pull.State != forge.Closed && pull.Checks == forge.Failing {
		return line{fmt.Sprintf("#%d %s", pull.Number, pull.Checks), red}
	}
	return line{fmt.Sprintf("#%d %s", pull.Number, pull.State), plain}
}

func conflictsCell(r row) line {
	return line{strings.Join(api.Each(r.conflicts, func(c conflict) string { return c.with }), ", "), red}
}

func taskCell(r row) line {
	if r.task == nil {
		return line{r.purpose(), plain}
	}
	switch r.task.Status {
	case task.Completed:
		return line{r.purpose(), green}
	case task.Failed:
		return line{r.purpose(), red}
	}
	return line{r.purpose(), yellow}
}
