// Package result describes what a removal or a cleanup has done. Commands fill in an
// Outcome, and Outcome.Describe turns it into sentences. Start reading at Outcome.
package result

import (
	"errors"
	"slices"

	"github.com/activework/activework/internal/sys/problem"
)

// Outcome is what a removal or a sweep did, or in a dry run would do.
type Outcome struct {
	Released []Released
	Removed  []Removed
	// Pruned are the worktrees that were unregistered because their folder was gone.
	Pruned  []Removed
	Deleted []Deleted
	Rescued []Rescued
	Kept    []Kept
	// ClearedHusks are the paths of the vacant husks that were removed.
	ClearedHusks []string
	// Dropped counts the rescues that expired or were purged, and Freed their bytes.
	Dropped int
	Freed   int64
	// DroppedSpares counts the spares that were purged, and SparesFreed their bytes.
	DroppedSpares int
	SparesFreed   int64
	// DroppedCheckpoints counts the checkpoints that were purged, and CheckpointsFreed their bytes.
	DroppedCheckpoints int
	CheckpointsFreed   int64
	// Failures are the errors that did not stop the rest of the work.
	Failures []error
}

// Released is a claim that ended.
type Released struct {
	ID string
	// Why is "" if the caller asked for it.
	Why string
}

// Removed is a worktree that is gone.
type Removed struct {
	Name, Path string
	// Husk is set if the empty folder stays for a process that stands in it.
	Husk bool
	// CallerInside is set if that process is the caller's shell.
	CallerInside bool
}

// Deleted is a branch that is gone.
type Deleted struct {
	Branch, Tip string
	// Proof says why nothing was lost.
	Proof string
}

// Rescued is work that restore can bring back.
type Rescued struct {
	Name, ID string
	// Dir is where it is kept.
	Dir string
	// Saved describes what exists only there.
	Saved []string
}

// Kept is a worktree or branch that stays, and why.
type Kept struct {
	// Worktree is a path, or "" if only the branch stays.
	Worktree string
	Branch   string
	Reason   problem.Code
	Detail   string
	Hints    []problem.Hint
}

// Fail records a failure that does not stop the rest. It ignores nil.
func (o *Outcome) Fail(err error) {
	if err != nil {
		o.Failures = append(o.Failures, err)
	}
}

// Err joins the failures.
func (o *Outcome) Err() error { return errors.Join(o.Failures...) }

// Empty reports whether nothing was done, kept or attempted.
func (o *Outcome) Empty() bool {
	done := len(o.Released) + len(o.Removed) + len(o.Pruned) + len(o.Deleted) + len(o.Rescued) + len(o.ClearedHusks) + o.Dropped + o.DroppedSpares + o.DroppedCheckpoints
	return done+len(o.Kept)+len(o.Failures) == 0
}

// Add appends another outcome.
func (o *Outcome) Add(more Outcome) {
	o.Released = append(o.Released, more.Released...)
	o.Removed = append(o.Removed, more.Removed...)
	o.Pruned = append(o.Pruned, more.Pruned...)
	o.Deleted = append(o.Deleted, more.Deleted...)
	o.Rescued = append(o.Rescued, more.Rescued...)
	o.Kept = append(o.Kept, more.Kept...)
	o.ClearedHusks = append(o.ClearedHusks, more.ClearedHusks...)
	o.Failures = append(o.Failures, more.Failures...)
	o.Dropped += more.Dropped
	o.Freed += more.Freed
	o.DroppedSpares += more.DroppedSpares
	o.SparesFreed += more.SparesFreed
	o.DroppedCheckpoints += more.DroppedCheckpoints
	o.CheckpointsFreed += more.CheckpointsFreed
}

// RestoreHint returns the command that brings back the rescue at this index.
// If a newer rescue has the same name, the command uses the id.
func (o *Outcome) RestoreHint(index int) problem.Hint {
	rescued := o.Rescued[index]
	sameName := func(later Rescued) bool { return later.Name == rescued.Name }
	if slices.ContainsFunc(o.Rescued[index+1:], sameName) {
		return RestoreHint(rescued.ID)
	}
	return RestoreHint(rescued.Name)
}

// RestoreHint returns the command that brings back the rescue with this name or id.
func RestoreHint(name string) problem.Hint {
	return problem.RunOn("bring it back", "restore", name)
}
