package contents

import (
	"fmt"

	"github.com/activework/activework/internal/sys/text"
)

// Report lists what is in a worktree and may exist nowhere else. Paths are relative to the worktree.
type Report struct {
	// Head is the commit checked out, or "" on a branch with no commits.
	Head string
	// Changed lists staged and unstaged changes to tracked files.
	Changed   []string
	Untracked []string
	// Paused names an unfinished rebase, merge or the like.
	Paused string
	// CommitsOnNoBranch counts the commits that only this worktree refers to.
	CommitsOnNoBranch int
	// Repos are nested clones and submodules with work of their own.
	Repos []Repo
	// Worktrees are other repositories' worktrees inside this one.
	Worktrees []string
	// Ignored lists what is worth saving but does not block a removal.
	Ignored []string
	// Filtered lists files that a checkout would not reproduce. They do not block a removal.
	Filtered []string
	// Disposable lists the folders that a thorough inspection found safe to delete.
	Disposable []string
}

// Repo is a nested repository and the work in it.
type Repo struct {
	Path string
	// Work describes what would be lost, as in "2 unpushed commits".
	Work string
}

// Dirty reports whether there are uncommitted or untracked files.
func (r *Report) Dirty() bool { return len(r.Changed)+len(r.Untracked) > 0 }

// DescribeWork describes what deleting the worktree would destroy, with one phrase for each kind of thing.
func (r *Report) DescribeWork() []string {
	var phrases []string
	list := func(paths []string, noun string) {
		if len(paths) > 0 {
			phrases = append(phrases, fmt.Sprintf("%s (%s)", text.Count(len(paths), noun), text.FirstFew(paths)))
		}
	}
	list(r.Changed, "changed file")
	list(r.Untracked, "untracked file")
	list(r.Ignored, "ignored file")
	list(r.Filtered, "filtered file")
	list(r.Worktrees, "nested worktree")
	if r.Paused != "" {
		phrases = append(phrases, "a paused "+r.Paused)
	}
	if r.CommitsOnNoBranch > 0 {
		phrases = append(phrases, text.Count(r.CommitsOnNoBranch, "commit")+" on no branch")
	}
	for _, repo := range r.Repos {
		phrases = append(phrases, "the repository in "+repo.Path+" ("+repo.Work+")")
	}
	return phrases
}
