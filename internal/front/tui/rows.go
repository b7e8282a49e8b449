package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/text"
)

// row is a worktree with its claim and its task, or a claim or a task that has no worktree.
type row struct {
	name string
	// Any of these may be nil, but not all.
	worktree *api.WorktreeStatus
	claim    *api.ClaimStatus
	task     *api.Task
	// conflicts lists what the worktree would not merge with.
	conflicts []conflict
	// sharesID is set if the row is a claim with no worktree, and another claim has its id.
	sharesID bool
}

type conflict struct {
	with  string
	files []string
}

// rowID finds a row again in a later status.
type rowID struct{ name, path, owner string }

func (r row) id() rowID {
	if r.worktree != nil {
		return rowID{name: r.name, path: r.worktree.Path}
	}
	return rowID{name: r.name, owner: r.owner()}
}

// newRows lists the worktrees, with those whose agents need a person first. Then come the other
// tasks, and then the other claims. Status may be nil.
func newRows(status *api.Status, pairs []api.Pair) []row {
	if status == nil {
		return nil
	}
	var rows []row
	for i := range status.Worktrees {
		worktree := &status.Worktrees[i]
		rows = append(rows, row{name: worktree.Name, worktree: worktree, claim: worktree.Claim, conflicts: conflictsOf(worktree.Name, pairs)})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.agent().Urgency(), b.agent().Urgency()) })
	for i := range status.Tasks {
		rows = addTask(rows, &status.Tasks[i])
	}
	claimsWithID := map[string]int{}
	for _, claim := range status.Claims {
		claimsWithID[claim.ID]++
	}
	for _, claim := range status.Claims {
		if claim.IsLoose() {
			rows = append(rows, row{name: claim.ID, claim: claim, sharesID: claimsWithID[claim.ID] > 1})
		}
	}
	return rows
}

// addTask puts a task in its worktree's row, or else in a new row. As in status, old completed tasks get no row.
func addTask(rows []row, t *api.Task) []row {
	index := slices.IndexFunc(rows, func(r row) bool { return r.task == nil && r.worktree != nil && r.worktree.Path == t.Worktree })
	switch {
	case index >= 0:
		rows[index].task = t
	case !t.IsOldAndCompleted():
		rows = append(rows, row{name: t.ID, task: t})
	}
	return rows
}

func conflictsOf(name string, pairs []api.Pair) []conflict {
	var found []conflict
	for _, pair := range pairs {
		switch name {
		case pair.A:
			found = append(found, conflict{pair.B, pair.Files})
		case pair.B:
			found = append(found, conflict{pair.A, pair.Files})
		}
	}
	return found
}

// agent is nil if the row has had none.
func (r row) agent() *api.Agent {
	if r.worktree == nil {
		return nil
	}
	return r.worktree.Agent
}

func (r row) owner() string {
	if r.claim == nil {
		return ""
	}
	return cmp.Or(r.claim.Owner, "claimed")
}

// purpose is the state of the row's task, and what its claim is for.
func (r row) purpose() string {
	var parts []string
	if r.task != nil {
		parts = append(parts, string(r.task.Status))
	}
	if r.claim != nil && r.claim.Task != "" {
		parts = append(parts, r.claim.Task)
	}
	return strings.Join(parts, ": ")
}

// lastActive is zero if unknown.
func (r row) lastActive() time.Time {
	switch {
	case r.worktree != nil:
		return r.worktree.LastActive
	case r.claim != nil:
		return r.claim.LastActive
	}
	return r.task.Started.Add(r.task.Took)
}

// matches reports whether each word of the filter is in the row's name, owner, agent, task, machine, branch or pull request.
func (r row) matches(filter string) bool {
	fields := []string{r.name, r.owner(), r.purpose()}
	if r.claim != nil {
		fields = append(fields, r.claim.Machine)
	}
	if r.worktree != nil {
		fields = append(fields, r.worktree.Branch, pullCell(r).text, agentCell(r).text)
	}
	searched := strings.ToLower(strings.Join(fields, " "))
	for word := range strings.FieldsSeq(strings.ToLower(filter)) {
		if !strings.Contains(searched, word) {
			return false
		}
	}
	return true
}

// facts spells out what the list has no room for, the most urgent first.
func (r row) facts() []line {
	var lines []line
	add := func(st style, label, value string) {
		if value != "" {
			lines = append(lines, line{label + ": " + value, st})
		}
	}
	if w := r.worktree; w != nil {
		add(red, string(w.Trouble), w.Detail)
	}
	for _, c := range r.conflicts {
		add(red, "conflicts with "+c.with, text.FirstFew(c.files))
	}
	if a := r.agent(); a != nil {
		add(plain, "agent", a.String())
	}
	add(plain, "task", r.purpose())
	if t := r.task; t != nil {
		add(plain, "detail", t.Detail)
		add(dim, "next", t.Next)
	}
	if w := r.worktree; w != nil {
		if w.Pull != nil {
			add(plain, "pr", w.Pull.String()+" ("+text.Age(w.Pull.At)+" ago)")
		}
		add(plain, "parent", w.Parent)
		add(dim, "next", w.Next)
	}
	if c := r.claim; c != nil {
		if r.worktree == nil {
			add(plain, "owner", r.owner())
			add(plain, "machine", c.Machine)
			add(plain, "branch", c.Branch)
		}
		add(plain, "files", text.FirstFew(c.Files))
		add(yellow, "unclear", c.Unclear)
		add(red, string(c.Sharing), c.Clash)
		if c.Sharing == view.Unshared {
			add(yellow, string(c.Sharing), "other machines do not see this claim yet")
		}
		if c.Dead {
			add(red, "dead", "its process has ended")
		}
	}
	return lines
}
