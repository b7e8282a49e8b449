// Package guard turns the facts about a worktree into the reasons to keep it.
// Every removal passes through Check.
package guard

import (
	"fmt"
	"strings"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/contents"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

// The codes of the reasons to keep a worktree or a branch.
const (
	Claimed    = "claimed"
	InUse      = "in_use"
	Dirty      = "dirty"
	Unlanded   = "unlanded"
	New        = "new"
	Locked     = "locked"
	InProgress = "in_progress"
	NestedRepo = "nested_repo"
	Broken     = "broken"
	Missing    = "missing"
	Unverified = "unverified"
)

// Facts are what is known about a worktree.
type Facts struct {
	Name, Path  string
	Main, Trunk bool
	// Broken says how directory and registration disagree.
	Broken string
	// ForeignLock is set for a git lock that is not ours, with LockReason.
	ForeignLock bool
	LockReason  string
	// Creating is set while another command is still checking it out.
	Creating bool
	// Nested lists the registered worktrees inside it.
	Nested []string
	Claims []claims.Claim
	Users  []occupancy.Process
	// Contents is nil if they were not inspected.
	Contents *contents.Report
	// Err is why some fact could not be established.
	Err error
}

// Overrides lift guards, one for each risk.
type Overrides struct {
	Claim, InUse, Work bool
}

// Decision is the outcome of the guards.
type Decision struct {
	// Keep lists every reason not to remove the worktree.
	Keep []*problem.Error
	// Lifted lists the risks to other people that an override accepted.
	Lifted []string
}

// Check applies every guard.
func Check(f Facts, lift Overrides) Decision {
	d := Decision{Keep: fixed(f)}
	for _, claim := range f.Claims {
		if lift.Claim {
			d.Lifted = append(d.Lifted, fmt.Sprintf("%s is claimed (%s)", f.Name, Holder(claim)))
			continue
		}
		// A claim protects a worktree that looks finished: clean, merged and empty of processes.
		d.Keep = append(d.Keep, refuse(Claimed, "Worktree in use by claim %s - release claim first", claim.ID).
			Detail("owner", Holder(claim)).
			Hint(problem.Run("release it", "release", claim.ID), anyway(f)))
	}
	if len(f.Users) > 0 && lift.InUse {
		d.Lifted = append(d.Lifted, fmt.Sprintf("%s is in use by %s", f.Name, Processes(f.Users)))
	} else if len(f.Users) > 0 {
		d.Keep = append(d.Keep, refuse(InUse, "Worktree in use by %s - stop it or leave the folder first", Processes(f.Users)).Hint(anyway(f)))
	}
	if f.Contents != nil && !lift.Work {
		d.Keep = append(d.Keep, work(f)...)
	}
	return d
}

// fixed returns the reasons that no override lifts: going on would delete the
// wrong thing, or something that we cannot vouch for.
func fixed(f Facts) []*problem.Error {
	var keep []*problem.Error
	switch {
	case f.Main:
		keep = append(keep, refuse(Locked, "This is the main checkout, which is never removed").Hint(problem.Run("list the worktrees", "status")))
	case f.Trunk:
		keep = append(keep, refuse(Locked, "This worktree has trunk checked out, so it is never removed").
			Hint(problem.Shell("move it off trunk", "git", "-C", f.Path, "switch", "--detach")))
	}
	if f.ForeignLock {
		keep = append(keep, refuse(Locked, "Worktree is locked by someone else%s", strings.TrimSuffix(": "+f.LockReason, ": ")).
			Hint(problem.Shell("if the lock is yours", "git", "worktree", "unlock", f.Path)))
	}
	if f.Broken != "" {
		keep = append(keep, refuse(Broken, "Worktree is broken: %s", f.Broken).Hint(problem.Run("repair it", "doctor", "--fix")))
	}
	if f.Creating {
		keep = append(keep, refuse(InProgress, "Worktree is still being created").Hint(problem.Run("check on it", "status")))
	}
	for _, path := range f.Nested {
		keep = append(keep, refuse(NestedRepo, "Another worktree is inside it: %s", path).Hint(problem.Run("remove that first", "worktree-remove", path)))
	}
	if f.Contents != nil && len(f.Nested) == 0 {
		for _, rel := range f.Contents.Worktrees {
			path := f.Path + "/" + rel
			keep = append(keep, refuse(NestedRepo, "Another repository's worktree is inside it: %s", rel).
				Hint(problem.Shell("remove that first", "git", "-C", path, "worktree", "remove", path)))
		}
	}
	if f.Err != nil {
		keep = append(keep, refuse(Unverified, "Worktree could not be checked: %v", f.Err).Hint(look(f), problem.Run("or ask for a diagnosis", "doctor")))
	}
	return keep
}

// work returns the reasons that a rescue answers.
func work(f Facts) []*problem.Error {
	var keep []*problem.Error
	c := f.Contents
	discard := problem.Run("or rescue and remove", "worktree-remove", f.Name, "--discard")
	if c.Paused != "" {
		keep = append(keep, refuse(InProgress, "Worktree has a paused %s - finish or abort it first", c.Paused))
	}
	for _, repo := range c.Repos {
		keep = append(keep, refuse(NestedRepo, "The repository in %s has work of its own: %s", repo.Path, repo.Work))
	}
	if c.Dirty() {
		files := (&contents.Report{Changed: c.Changed, Untracked: c.Untracked}).Unique()
		keep = append(keep, refuse(Dirty, "Worktree has uncommitted work: %s", strings.Join(files, ", ")))
	}
	for _, reason := range keep {
		reason.Hints = []problem.Hint{look(f), discard}
	}
	if c.Unheld > 0 && c.Paused == "" {
		keep = append(keep, refuse(Unlanded, "Worktree has %s that no branch holds", text.Count(c.Unheld, "commit")).
			Hint(problem.Shell("keep them on a branch", "git", "branch", "saved-"+text.Short(c.Head), c.Head), discard))
	}
	return keep
}

func refuse(code problem.Code, format string, args ...any) *problem.Error {
	return problem.New(problem.Refused, code, format, args...)
}

func anyway(f Facts) problem.Hint {
	return problem.Run("or remove anyway", "worktree-remove", f.Name, "--force")
}

func look(f Facts) problem.Hint { return problem.Shell("look at it", "git", "-C", f.Path, "status") }

// Holder describes who holds a claim, since when and for what.
func Holder(claim claims.Claim) string {
	who := claim.Owner
	if who == "" {
		who = "unknown owner"
	}
	if !claim.ClaimedAt.IsZero() {
		who += ", " + text.Age(claim.ClaimedAt) + " ago"
	}
	if claim.Task != "" {
		who += ": " + claim.Task
	}
	return who
}

// Processes names processes by pid and command.
func Processes(users []occupancy.Process) string {
	names := make([]string, len(users))
	for i, user := range users {
		names[i] = fmt.Sprintf("pid %d (%.60s)", user.PID, user.Command)
	}
	return text.Some(names)
}
