package view

import "github.com/activework/activework/internal/sys/problem"

// Detached is the error for a worktree on a detached HEAD, from a command that needs its branch.
// Purpose ends the sentence, as in "to rename".
func (v *View) Detached(tree *Tree, purpose string) *problem.Error {
	return problem.New(problem.Failed, problem.NotFound, "%s is on a detached HEAD, so it has no branch %s", v.NameOf(tree), purpose).
		Detail(problem.FixLabel, "switch to a branch there, or make one with git switch -c")
}
