package api

import (
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
)

// Outcome is the answer of cleanup, worktree-remove and release-and-cleanup.
type Outcome struct {
	Removed  []string  `json:"removed_worktrees"`
	Deleted  []string  `json:"deleted_branches"`
	Kept     []Kept    `json:"kept"`
	Rescued  []Rescued `json:"rescued"`
	Pruned   []string  `json:"pruned"`
	Clean    bool      `json:"clean"`
	Proofs   []Proof   `json:"proofs"`
	Released []string  `json:"released"`
	// Husks are the empty folders that stay because a process is in them.
	Husks []string `json:"husks"`
	// ClearedHusks are the husks that were deleted because no process is in them any more.
	ClearedHusks []string `json:"cleared_husks"`
	Dropped      int      `json:"dropped_rescues"`
	Freed        int64    `json:"freed_bytes"`
	DryRun       bool     `json:"dry_run"`
	Failure

	// Details is the full outcome, for the front ends that print for people.
	Details result.Outcome `json:"-"`
	// WoundUp lists the tasks of dead runs that cleanup has dealt with.
	WoundUp []string `json:"-"`
}

// Kept is a worktree or branch that stays.
type Kept struct {
	Worktree string       `json:"worktree"`
	Branch   string       `json:"branch"`
	Reason   problem.Code `json:"reason"`
	Detail   string       `json:"detail"`
	Hint     string       `json:"hint"`
}

// Rescued is work that restore can bring back.
type Rescued struct {
	Name  string   `json:"name"`
	ID    string   `json:"id"`
	Path  string   `json:"path"`
	Saved []string `json:"saved"`
	Hint  string   `json:"hint"`
}

// Proof says why deleting a branch lost nothing.
type Proof struct {
	Branch string `json:"branch"`
	Tip    string `json:"tip"`
	Proof  string `json:"proof"`
}

// Outcome describes what a removal or a sweep did.
func (f Front) Outcome(outcome result.Outcome, dryRun bool) *Outcome {
	path := func(removed result.Removed) string { return removed.Path }
	described := &Outcome{
		Removed:      Each(outcome.Removed, path),
		Deleted:      Each(outcome.Deleted, func(deleted result.Deleted) string { return deleted.Branch }),
		Kept:         Each(outcome.Kept, f.kept),
		Rescued:      []Rescued{},
		Pruned:       Each(outcome.Pruned, path),
		Clean:        len(outcome.Kept)+len(outcome.Failures) == 0,
		Proofs:       Each(outcome.Deleted, func(deleted result.Deleted) Proof { return Proof(deleted) }),
		Released:     Each(outcome.Released, func(released result.Released) string { return released.ID }),
		Husks:        []string{},
		ClearedHusks: List(outcome.ClearedHusks),
		Dropped:      outcome.Dropped,
		Freed:        outcome.Freed + outcome.SparesFreed + outcome.CheckpointsFreed,
		DryRun:       dryRun,
		Details:      outcome,
	}
	for i, rescued := range outcome.Rescued {
		described.Rescued = append(described.Rescued, Rescued{
			Name: rescued.Name, ID: rescued.ID, Path: rescued.Dir, Saved: rescued.Saved, Hint: f.Spell(outcome.RestoreHint(i)),
		})
	}
	for _, removed := range outcome.Removed {
		if removed.Husk {
			described.Husks = append(described.Husks, removed.Path)
		}
	}
	return described
}

// kept describes something that stays. The hint is the first command, with any alternative in a shell comment.
func (f Front) kept(kept result.Kept) Kept {
	hint := f.First(kept.Hints)
	for _, other := range kept.Hints[min(1, len(kept.Hints)):] {
		hint += "  # " + other.Label + ": " + f.Spell(other)
	}
	return Kept{Worktree: kept.Worktree, Branch: kept.Branch, Reason: kept.Reason, Detail: kept.Detail, Hint: hint}
}
