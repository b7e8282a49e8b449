// Package guard turns the facts about a folder into the reasons to keep it. It does no I/O.
//
// Start reading at Check, which everything that moves a worktree or a husk must pass. A new guard
// needs a field in Facts, which the package inspect fills in, and a reason here.
package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/contents"
)

// Facts are what is known about a worktree.
type Facts struct {
	Name, Path string
	// Command is the removal command that hints suggest.
	Command string
	// Main is set for the main checkout, and Trunk for the worktree that has trunk checked out.
	Main, Trunk bool
	// Broken says how the folder and git's registration disagree, or is "".
	Broken string
	// ForeignLock is set if someone else has locked the worktree with git. LockReason is their text.
	ForeignLock bool
	LockReason  string
	// Creating is set while another command is still checking it out.
	Creating bool
	// Nested lists the registered worktrees inside it.
	Nested []string
	Claims []claimfile.Claim
	// Scanned is set once the processes in the worktree have been listed in Users.
	Scanned bool
	Users   []occupancy.Process
	// AgentsToEnd are the agents that the removal would end. Users does not list their processes.
	AgentsToEnd []roster.Agent
	// Contents is nil if they were not inspected.
	Contents *contents.Report
	// Err is why some fact could not be established.
	Err error
}

// Overrides turn guards off, with one field for each risk.
type Overrides struct {
	Claim, InUse, Work bool
}

// Decision is the outcome of the guards.
type Decision struct {
	// Keep lists every reason not to remove the worktree.
	Keep []Reason
	// Overridden has a warning for each claim or process that an override has ignored.
	Overridden []string
}

// Check applies every guard. A fact that was never gathered is a reason to keep.
func Check(f Facts, lift Overrides) Decision {
	d := Decision{Keep: f.fixedReasons()}
	d.checkClaims(f, lift)
	d.checkAgents(f, lift)
	d.checkUsers(f, lift)
	if f.Contents != nil && !lift.Work {
		d.Keep = append(d.Keep, f.workReasons()...)
	}
	if len(d.Keep) == 0 && (f.Contents == nil || !f.Scanned) {
		d.Keep = append(d.Keep, f.unverified(ErrChanged))
	}
	for _, reason := range d.Keep {
		reason.Details = slices.Insert(reason.Details, 0, problem.Detail{Label: problem.PathLabel, Text: f.Path})
	}
	return d
}

// ErrChanged means that what was found out about a worktree no longer applies to it.
var ErrChanged = errors.New("it changed while it was being checked")

// HasWork reports whether removing a worktree with these contents needs --discard and a rescue.
func HasWork(found *contents.Report) bool {
	return len(Facts{Contents: found}.workReasons()) > 0
}

// checkClaims keeps a claimed worktree, even if it is clean, merged and has no process in it.
func (d *Decision) checkClaims(f Facts, lift Overrides) {
	for _, claim := range f.Claims {
		if lift.Claim {
			d.Overridden = append(d.Overridden, fmt.Sprintf("%s is claimed (%s)", f.Name, Holder(claim)))
			continue
		}
		reason := worktreeIs(problem.Claimed, "in use by claim "+claim.ID, "release claim first")
		if claim.Doubt != "" {
			reason.Error = reason.Detail("unclear", claim.Source()+": "+claim.Doubt)
		}
		reason.Detail("owner", Holder(claim)).Hint(problem.Release("release it", claim.ID, claim.Owner), f.forceHint())
		d.Keep = append(d.Keep, reason)
	}
}

// checkAgents keeps a worktree whose agent may be in the middle of a turn.
func (d *Decision) checkAgents(f Facts, lift Overrides) {
	for _, agent := range f.AgentsToEnd {
		if !agent.MayBeInTurn() {
			continue
		}
		state := "in use by an agent (" + agent.String() + ")"
		firstStep := problem.RunOn("wait for it", "wait", f.Name)
		switch agent.State() {
		case roster.Waiting:
			firstStep = problem.RunOn("answer it", "start", f.Name)
		case roster.Idle:
			state = "in use by an agent (" + agent.Label() + ") that may be working, since none of its hooks has run"
			firstStep = problem.RunOn("stop it", "stop", f.Name)
		case roster.Working, roster.Exited:
		}
		if lift.InUse {
			d.Overridden = append(d.Overridden, f.Name+" is "+state)
			continue
		}
		d.Keep = append(d.Keep, worktreeIs(problem.InUse, state, "").with(firstStep, f.forceHint()))
	}
}

// checkUsers keeps a worktree that a process is using, such as a shell, an editor or a server.
func (d *Decision) checkUsers(f Facts, lift Overrides) {
	switch {
	case len(f.Users) == 0:
	case lift.InUse:
		d.Overridden = append(d.Overridden, fmt.Sprintf("%s is in use by %s", f.Name, Processes(f.Users)))
	default:
		reason := worktreeIs(problem.InUse, "in use by "+Processes(f.Users), "stop it or leave the folder first")
		d.Keep = append(d.Keep, reason.with(f.forceHint()))
	}
}

// fixedReasons returns the reasons that no override lifts. Ignoring one would delete the wrong thing,
// or something that we could not check.
func (f Facts) fixedReasons() []Reason {
	var keep []Reason
	switch {
	case f.Main:
		keep = append(keep, because(problem.Locked, "This is the main checkout, which is never removed").
			with(problem.Run("list the worktrees", "status")))
	case f.Trunk:
		keep = append(keep, because(problem.Locked, "This worktree has trunk checked out, so it is never removed").
			with(problem.Shell("move it off trunk", "git", "-C", f.Path, "switch", "--detach")))
	}
	if f.ForeignLock {
		state := "is locked by someone else"
		if f.LockReason != "" {
			state += ": " + f.LockReason
		}
		keep = append(keep, worktreeIs(problem.Locked, state, "").
			with(problem.Shell("if the lock is yours", "git", "worktree", "unlock", f.Path)))
	}
	if f.Broken != "" {
		keep = append(keep, worktreeIs(problem.Broken, "is broken: "+f.Broken, "").with(problem.Run("repair it", "doctor", "--fix")))
	}
	if f.Creating {
		keep = append(keep, worktreeIs(problem.InProgress, "is still being created", "").with(problem.Run("check on it", "status")))
	}
	keep = append(keep, f.nestedReasons()...)
	if f.Err != nil {
		keep = append(keep, f.unverified(f.Err))
	}
	return keep
}

// nestedReasons protect the worktrees inside this one, which would move with it.
func (f Facts) nestedReasons() []Reason {
	var keep []Reason
	for _, path := range f.Nested {
		keep = append(keep, because(problem.NestedRepo, "Another worktree is inside it: "+path).
			with(problem.RunOn("remove that first", "worktree-remove", path)))
	}
	if f.Contents == nil || len(keep) > 0 {
		return keep
	}
	for _, rel := range f.Contents.Worktrees {
		path := f.Path + "/" + rel
		keep = append(keep, because(problem.NestedRepo, "Another repository's worktree is inside it: "+rel).
			with(problem.Shell("remove that first", "git", "-C", path, "worktree", "remove", path)))
	}
	return keep
}

// workReasons returns the reasons that --discard lifts, because a rescue saves the work.
func (f Facts) workReasons() []Reason {
	var keep []Reason
	found := f.Contents
	discard := problem.Again("or rescue and remove", f.Command, f.Name, "--discard")
	if found.Paused != "" {
		keep = append(keep, worktreeIs(problem.InProgress, "has a paused "+found.Paused, "finish or abort it first").with(f.lookHint(), discard))
	}
	for _, repo := range found.Repos {
		message := fmt.Sprintf("The repository in %s has work of its own: %s", repo.Path, repo.Work)
		keep = append(keep, because(problem.NestedRepo, message).with(f.lookHint(), discard))
	}
	if found.Dirty() {
		files := contents.Report{Changed: found.Changed, Untracked: found.Untracked}
		keep = append(keep, worktreeIs(problem.Dirty, "has uncommitted work: "+strings.Join(files.DescribeWork(), ", "), "").with(f.lookHint(), discard))
	}
	if found.CommitsOnNoBranch > 0 && found.Paused == "" {
		keepThem := problem.Shell("keep them on a branch", "git", "branch", "saved-"+text.ShortID(found.Head), found.Head)
		keep = append(keep, worktreeIs(problem.Unlanded, "has "+text.Count(found.CommitsOnNoBranch, "commit")+" that no branch holds", "").with(keepThem, discard))
	}
	return keep
}

func (f Facts) unverified(cause error) Reason {
	return worktreeIs(problem.Unverified, "could not be checked: "+cause.Error(), "").
		with(f.lookHint(), problem.Run("or ask for a diagnosis", "doctor"))
}

func (f Facts) forceHint() problem.Hint {
	return problem.Again("or remove anyway", f.Command, f.Name, "--force")
}

func (f Facts) lookHint() problem.Hint {
	return problem.Shell("look at it", "git", "-C", f.Path, "status")
}
