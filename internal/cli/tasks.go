package cli

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/runner"
	"github.com/activework/activework/internal/text"
)

type tasksJSON struct {
	Tasks []taskJSON `json:"tasks"`
	Log   string     `json:"log,omitempty"`
	failed
}

type taskJSON struct {
	ID       string        `json:"id"`
	Status   runner.Status `json:"status"`
	Branch   string        `json:"branch"`
	Worktree string        `json:"worktree"`
	ExitCode *int          `json:"exit_code"`
	Log      string        `json:"log"`
	Detail   string        `json:"detail"`
	Merged   bool          `json:"merged"`
	Skipped  bool          `json:"skipped"`
	Seconds  float64       `json:"seconds"`
}

func newTaskJSON(t runner.Task) taskJSON {
	return taskJSON{t.ID, t.Status, t.Branch, t.Worktree, t.ExitCode, t.Log, t.Detail, t.Merged, t.Skipped, t.Took.Round(time.Millisecond).Seconds()}
}

// showTasks prints a table of tasks. A run's summary has the logs, and cuts nothing short.
func (a *app) showTasks(tasks []runner.Task, summary bool) {
	note := a.note
	if summary {
		note = func(label, content string) string { return "  " + label + ": " + text.Printable(content) }
	}
	a.table([]string{"TASK", "STATE", "TIME", "BRANCH"}, each(tasks, func(t runner.Task) row {
		state, took, branch := cell{string(t.Status), yellow}, "-", cmp.Or(t.Branch, "-")
		switch t.Status {
		case runner.Completed:
			state.style = green
		case runner.Failed:
			state.style = red
		}
		if t.Skipped {
			took = "skipped"
		} else if t.Took > 0 {
			took = fmt.Sprintf("%.1fs", t.Took.Seconds())
		}
		if !t.Skipped && t.Took > time.Minute {
			took = t.Took.Round(time.Second).String()
		}
		if t.Merged {
			branch = "(merged)"
		}
		r := row{cells: []cell{{t.ID, bold}, state, {took, plain}, {branch, plain}}}
		if t.Detail != "" && t.Status != runner.Completed {
			r.notes = append(r.notes, note("why", t.Detail))
		}
		if summary && t.Log != "" && !t.Skipped {
			r.notes = append(r.notes, note("log", a.short(t.Log)))
		}
		switch {
		case t.Status != runner.NeedsAttention || t.Merged:
		case t.Worktree != "":
			r.notes = append(r.notes, note("next", "fix it in "+a.short(t.Worktree)+", then run work again"))
		case t.Branch != "":
			r.notes = append(r.notes, a.commandNote("next", "fix it, then "+a.command(problem.Run("", "merge", t.Branch))))
		}
		return r
	}))
}

// showRecentTasks leaves out the tasks that were completed over a day ago.
func (a *app) showRecentTasks(tasks []runner.Task) {
	recent := slices.DeleteFunc(slices.Clone(tasks), func(t runner.Task) bool {
		return t.Status == runner.Completed && time.Since(t.Started) > 24*time.Hour
	})
	if len(recent) > 0 {
		a.say("")
		a.showTasks(recent, false)
	}
	if older := len(tasks) - len(recent); older > 0 {
		a.say(text.Count(older, "task") + " completed earlier")
	}
}
