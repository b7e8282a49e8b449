package cli

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

type outcomeJSON struct {
	Removed  []string      `json:"removed_worktrees"`
	Deleted  []string      `json:"deleted_branches"`
	Kept     []keptJSON    `json:"kept"`
	Rescued  []rescuedJSON `json:"rescued"`
	Pruned   []string      `json:"pruned"`
	Clean    bool          `json:"clean"`
	Proofs   []proofJSON   `json:"proofs"`
	Released []string      `json:"released"`
	// Husks were left for a process; ClearedHusks were vacant.
	Husks        []string `json:"husks"`
	ClearedHusks []string `json:"cleared_husks"`
	Dropped      int      `json:"dropped_rescues"`
	Freed        int64    `json:"freed_bytes"`
	DryRun       bool     `json:"dry_run"`
	failed
}

type keptJSON struct {
	Worktree string `json:"worktree"`
	Branch   string `json:"branch"`
	Reason   string `json:"reason"`
	Detail   string `json:"detail"`
	Hint     string `json:"hint"`
}

type rescuedJSON struct {
	Name  string   `json:"name"`
	ID    string   `json:"id"`
	Path  string   `json:"path"`
	Saved []string `json:"saved"`
	Hint  string   `json:"hint"`
}

type proofJSON struct {
	Branch string `json:"branch"`
	Tip    string `json:"tip"`
	Proof  string `json:"proof"`
}

// each converts a list, and never returns nil.
func each[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func restoreHint(name string) problem.Hint { return problem.Run("bring it back", "restore", name) }

func (a *app) outcomeJSON(o workspace.Outcome, dryRun bool) *outcomeJSON {
	path := func(r workspace.Removed) string { return r.Path }
	out := &outcomeJSON{
		Removed: each(o.Removed, path), Pruned: each(o.Pruned, path), Clean: len(o.Kept)+len(o.Failures) == 0,
		Deleted:  each(o.Deleted, func(d workspace.Deleted) string { return d.Branch }),
		Proofs:   each(o.Deleted, func(d workspace.Deleted) proofJSON { return proofJSON(d) }),
		Released: each(o.Released, func(r workspace.ReleasedClaim) string { return r.ID }),
		Kept: each(o.Kept, func(k workspace.Kept) keptJSON {
			return keptJSON{k.Worktree, k.Branch, k.Reason, k.Detail, a.keptHint(k)}
		}),
		Rescued: each(o.Rescued, func(r workspace.Rescued) rescuedJSON {
			return rescuedJSON{r.Name, r.ID, r.Dir, r.Saved, a.command(restoreHint(r.Name))}
		}),
		Husks: []string{}, ClearedHusks: list(o.Husks), Dropped: o.Dropped, Freed: o.Freed, DryRun: dryRun,
	}
	for _, r := range o.Removed {
		if r.Husk {
			out.Husks = append(out.Husks, r.Path)
		}
	}
	return out
}

// keptHint is the first command, with any alternative in a shell comment.
func (a *app) keptHint(k workspace.Kept) string {
	hint := a.first(k.Hints)
	for _, other := range k.Hints[min(1, len(k.Hints)):] {
		hint += "  # " + other.Label + ": " + a.command(other)
	}
	return hint
}

// showOutcome tells what happened, a line for each thing.
func (a *app) showOutcome(say func(string, ...problem.Hint), o workspace.Outcome, dryRun bool) {
	did := func(past, infinitive string) string {
		if dryRun {
			return "Would " + infinitive + " "
		}
		return past + " "
	}
	for _, r := range o.Released {
		say(did("Released", "release") + "claim " + r.ID + strings.TrimSuffix(" ("+r.Why+")", " ()"))
	}
	for _, r := range o.Removed {
		say(did("Removed", "remove") + "worktree " + a.short(r.Path))
	}
	for _, r := range o.Pruned {
		say(did("Unregistered", "unregister") + "worktree " + a.short(r.Path) + ", whose folder is gone")
	}
	for _, d := range o.Deleted {
		say(fmt.Sprintf("%sbranch %s (%s; was %s)", did("Deleted", "delete"), d.Branch, d.Proof, text.Short(d.Tip)))
	}
	for _, path := range o.Husks {
		say(did("Cleared", "clear") + "the empty folder " + a.short(path))
	}
	for _, r := range o.Rescued {
		line := did("Rescued", "rescue") + "from " + r.Name + ": " + strings.Join(r.Saved, ", ")
		if dryRun {
			say(line)
		} else {
			say(line, restoreHint(r.Name))
		}
	}
	if o.Dropped > 0 {
		say(did("Dropped", "drop") + text.Count(o.Dropped, "rescue") + "; " + humanize.Bytes(uint64(o.Freed)) + " freed")
	}
	for _, k := range o.Kept {
		what := "branch " + k.Branch
		if k.Worktree != "" {
			what = "worktree " + a.short(k.Worktree)
		}
		say(fmt.Sprintf("%s%s (%s): %s", did("Kept", "keep"), what, k.Reason, k.Detail), k.Hints...)
	}
	if !dryRun {
		a.showHusks(say, o.Removed)
	}
}

func (a *app) showHusks(say func(string, ...problem.Hint), removed []workspace.Removed) {
	if a.json {
		say = a.Info
	}
	for _, r := range removed {
		who := "the process in it leaves"
		if r.CallerInside {
			who = "your shell leaves it"
		}
		if r.Husk && (!r.CallerInside || !a.wrapped) {
			say(fmt.Sprintf("The empty folder %s stays until %s", a.short(r.Path), who), problem.Shell("", "cd", a.rootDir))
		}
	}
}
