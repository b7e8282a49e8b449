package operations

import (
	"errors"

	"github.com/activework/activework/internal/problem"
)

// Outcome is what a removal or a sweep did, or in a dry run would do.
type Outcome struct {
	Released []ReleasedClaim
	Removed  []Removed
	// Pruned are the worktrees that were unregistered because their folder was gone.
	Pruned  []Removed
	Deleted []Deleted
	Rescued []Rescued
	Kept    []Kept
	// Husks are the paths of the husks that were cleared.
	Husks []string
	// Dropped counts the rescues that expired or were purged, and Freed their bytes.
	Dropped int
	Freed   int64
	// Failures did not stop the rest.
	Failures []error
}

// ReleasedClaim is a claim that ended. Why is "" if the caller asked for it.
type ReleasedClaim struct{ ID, Why string }

// Removed is a worktree that is gone.
type Removed struct {
	Name, Path string
	// Husk is set if the folder stays for a process that stands in it, and
	// CallerInside if that is the caller's shell.
	Husk, CallerInside bool
}

// Deleted is a branch that is gone. Proof says why nothing was lost.
type Deleted struct{ Branch, Tip, Proof string }

// Rescued is work that restore can bring back.
type Rescued struct {
	Name, ID string
	// Dir is where it is kept.
	Dir   string
	Saved []string
}

// Kept is a worktree or branch that stays, and why.
type Kept struct {
	Name string
	// Worktree is a path, or "" if only the branch stays.
	Worktree, Branch string
	Reason, Detail   string
	Hints            []problem.Hint
}

// Err joins the failures.
func (o *Outcome) Err() error { return errors.Join(o.Failures...) }

// Idle reports whether nothing was done, kept or attempted.
func (o *Outcome) Idle() bool {
	return len(o.Released)+len(o.Removed)+len(o.Pruned)+len(o.Deleted)+len(o.Rescued)+len(o.Kept)+len(o.Husks)+o.Dropped+len(o.Failures) == 0
}

// Add appends another outcome.
func (o *Outcome) Add(more Outcome) {
	o.Released, o.Removed = append(o.Released, more.Released...), append(o.Removed, more.Removed...)
	o.Pruned, o.Deleted = append(o.Pruned, more.Pruned...), append(o.Deleted, more.Deleted...)
	o.Rescued, o.Kept = append(o.Rescued, more.Rescued...), append(o.Kept, more.Kept...)
	o.Husks, o.Failures = append(o.Husks, more.Husks...), append(o.Failures, more.Failures...)
	o.Dropped, o.Freed = o.Dropped+more.Dropped, o.Freed+more.Freed
}
