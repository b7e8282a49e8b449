package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
)

var taskHeader = []string{"TASK", "STATE", "TIME", "BRANCH"}

// showRun prints the summary of a run, with the logs.
func (c *invocation) showRun(run *api.Work) {
	c.table(taskHeader, api.Each(run.Tasks, func(t api.Task) row { return c.taskRow(t, !t.Skipped) }))
}

// showRecentTasks leaves out the tasks that were completed over a day ago.
func (c *invocation) showRecentTasks(tasks []api.Task) {
	var rows []row
	for _, t := range tasks {
		if !t.IsOldAndCompleted() {
			rows = append(rows, c.taskRow(t, t.Status == task.Failed || t.Status == task.NeedsAttention))
		}
	}
	if len(rows) > 0 {
		c.say("")
		c.table(taskHeader, rows)
	}
	if older := len(tasks) - len(rows); older > 0 {
		c.say(text.Count(older, "task") + " completed earlier")
	}
}

// taskRow returns a task's row in the table. With inDetail, the row also has the task's rounds and its log.
func (c *invocation) taskRow(t api.Task, inDetail bool) row {
	// Unlike c.note, this never cuts the text: half a reason or half a path is of no use.
	note := func(label, content string) string { return "  " + label + ": " + text.Printable(content) }
	branch := cmp.Or(t.Branch, "-")
	if t.Merged {
		branch = "(merged)"
	}
	r := row{cells: []cell{{t.ID, bold}, stateCell(t.Status), {timeTaken(t), plain}, {branch, plain}}}
	switch {
	case t.Unchanged && t.Status == task.Completed:
		r.notes = append(r.notes, note("note", t.Detail))
	case t.Detail != "" && t.Status != task.Completed:
		r.notes = append(r.notes, note("why", t.Detail))
	}
	hasRoundsToShow := len(t.Rounds) > 1 || len(t.Rounds) == 1 && t.Rounds[0].Tokens != nil
	if inDetail && hasRoundsToShow {
		r.notes = append(r.notes, note("rounds", describeRounds(t.Rounds)))
	}
	if t.Feedback != nil && t.Status != task.InProgress {
		for _, line := range lastFeedbackLines(*t.Feedback) {
			r.notes = append(r.notes, note(string(t.Feedback.Kind), line))
		}
	}
	if t.PullURL != "" && !t.Merged {
		r.notes = append(r.notes, note("pull request", t.PullURL))
	}
	if inDetail && t.Log != "" {
		r.notes = append(r.notes, note("log", c.short(t.Log)))
	}
	if t.Next != "" {
		r.notes = append(r.notes, c.commandNote("next", t.Next))
	}
	return r
}

func stateCell(status task.Status) cell {
	switch status {
	case task.Completed:
		return cell{string(status), green}
	case task.Failed:
		return cell{string(status), red}
	}
	return cell{string(status), yellow}
}

func timeTaken(t api.Task) string {
	switch {
	case t.Skipped:
		return "skipped"
	case t.Took > time.Minute:
		return t.Took.Round(time.Second).String()
	case t.Took > 0:
		return fmt.Sprintf("%.1fs", t.Took.Seconds())
	}
	return "-"
}

// describeRounds names what each round answered, as in "spec, verify (1,200 tokens)".
func describeRounds(rounds []api.Round) string {
	var causes []string
	var tokens int64
	for _, round := range rounds {
		cause := "spec"
		if round.Feedback != nil {
			cause = string(*round.Feedback)
		}
		causes = append(causes, cause)
		if round.Tokens != nil {
			tokens += *round.Tokens
		}
	}
	described := strings.Join(causes, ", ")
	if tokens > 0 {
		described += " (" + humanize.Comma(tokens) + " tokens)"
	}
	return described
}

// lastFeedbackLines returns the last few lines of the feedback. It leaves out the first line, which only repeats
// the task's reason.
func lastFeedbackLines(given api.Feedback) []string {
	const shown, widest = 5, 200
	_, body, _ := strings.Cut(given.Text, "\n")
	return api.Each(text.LastLines(body, shown), func(line string) string {
		return runewidth.Truncate(printableOutput(line), widest, "…")
	})
}
