// Package tasks is activework's commands as Mage targets. Import it from a magefile:
//
//	import (
//		"os"
//
//		//mage:import
//		"github.com/activework/activework/tasks"
//	)
//
//	func init() { os.Args = tasks.Args(os.Args, "") }
//
// The targets and their signatures are frozen. Later commands and flags reach
// Mage through Args, and Go code through Run.
//
// To read the code, start at Args and Run. Each target only passes its parameters to the command line of aw.
// Args packs the whole command line into the value of -owner, which every target takes. For a command
// with no target, such as undo, Mage calls the target status, which unpacks the real command and runs it.
// If the user has a target named undo, theirs runs instead.
//
// A nil parameter is a flag that was not given. A target's error has an
// ExitStatus method, which returns the code that aw would exit with.
package tasks

import "context"

// Worktree creates a worktree and its branch, claims it, and prints its path.
func Worktree(ctx context.Context,
	name *string, // the worktree's name; also taken as an argument
	base *string, // start a new branch from REF instead of trunk
	feature *string, // claim the feature F
	fetch *bool, // fetch from the remote first
	files *string, // claim the files that match GLOB,...
	force *bool, // take the claim over, and accept overlaps with other claims
	pid *int, // let cleanup release the claim once process PID has ended
	plan *int, // claim plan N (a name like plan-29 implies it)
	task *string, // describe the work as TEXT
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "worktree", name, owner, flag("base", base), flag("feature", feature), flag("fetch", fetch),
		flag("files", files), flag("force", force), flag("pid", pid), flag("plan", plan), flag("task", task),
		flag("json", json))
}

// Claim claims a worktree, or a name, plan, feature or files without one.
func Claim(ctx context.Context,
	name *string, // the worktree's name; also taken as an argument
	feature *string, // claim the feature F
	files *string, // claim the files that match GLOB,...
	force *bool, // take the claim over, and accept overlaps with other claims
	pid *int, // let cleanup release the claim once process PID has ended
	plan *int, // claim plan N (a name like plan-29 implies it)
	task *string, // describe the work as TEXT
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "claim", name, owner, flag("feature", feature), flag("files", files), flag("force", force),
		flag("pid", pid), flag("plan", plan), flag("task", task), flag("json", json))
}

// Release releases a claim, and leaves its worktree.
func Release(ctx context.Context,
	name *string, // the worktree's name; also taken as an argument
	commit *string, // record SHA in the release history
	force *bool, // release someone else's claim
	validate *bool, // run the verify command first
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "release", name, owner, flag("commit", commit), flag("force", force), flag("validate", validate),
		flag("json", json))
}

// WorktreeRemove removes a worktree that nobody uses, and its branch if that has landed.
func WorktreeRemove(ctx context.Context,
	name *string, // the worktree's name; also taken as an argument
	deleteBranch *bool, // delete the branch even if it has not landed, after a rescue
	discard *bool, // rescue unsaved work, and remove it
	dryRun *bool, // show what would happen, and change nothing
	fetch *bool, // fetch from the remote first
	force *bool, // remove it even if it is claimed, in use or has unsaved work
	ignoreClaim *bool, // remove it even if it is claimed
	keepBranch *bool, // keep the branch even if it has landed
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "worktree-remove", name, owner, flag("delete-branch", deleteBranch), flag("discard", discard),
		flag("dry-run", dryRun), flag("fetch", fetch), flag("force", force), flag("ignore-claim", ignoreClaim),
		flag("keep-branch", keepBranch), flag("json", json))
}

// ReleaseAndCleanup releases a claim and removes its worktree, as one step.
func ReleaseAndCleanup(ctx context.Context,
	name *string, // the worktree's name; also taken as an argument
	commit *string, // record SHA in the release history
	deleteBranch *bool, // delete the branch even if it has not landed, after a rescue
	discard *bool, // rescue unsaved work, and remove it
	dryRun *bool, // show what would happen, and change nothing
	fetch *bool, // fetch from the remote first
	force *bool, // remove it even if it is claimed, in use or has unsaved work
	ignoreClaim *bool, // remove it even if it is claimed
	keepBranch *bool, // keep the branch even if it has landed
	validate *bool, // run the verify command first
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "release-and-cleanup", name, owner, flag("commit", commit), flag("delete-branch", deleteBranch),
		flag("discard", discard), flag("dry-run", dryRun), flag("fetch", fetch), flag("force", force),
		flag("ignore-claim", ignoreClaim), flag("keep-branch", keepBranch), flag("validate", validate),
		flag("json", json))
}

// Cleanup removes every worktree and branch that is safe to remove, and lists the rest.
func Cleanup(ctx context.Context,
	all *bool, // also take worktrees and branches made by other means, where landed
	dryRun *bool, // show what would happen, and change nothing
	fetch *bool, // fetch from the remote first
	force *bool, // also take dirty worktrees and unlanded branches, after a rescue
	purge *bool, // drop all earlier rescues now
	stale *string, // also release claims with no activity for DURATION and no process inside
	worktrees *bool, // leave branches alone
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "cleanup", nil, owner, flag("all", all), flag("dry-run", dryRun), flag("fetch", fetch),
		flag("force", force), flag("purge", purge), flag("stale", stale), flag("worktrees", worktrees),
		flag("json", json))
}

// Status shows every worktree, claim and task, and the next step for each.
func Status(ctx context.Context,
	fetch *bool, // fetch from the remote first
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "status", nil, owner, flag("fetch", fetch), flag("json", json))
}

// Restore brings back what a removal rescued, or lists the rescues.
func Restore(ctx context.Context,
	name *string, // the rescue's name; also taken as an argument
	as *string, // restore under another NAME
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "restore", name, owner, flag("as", as), flag("json", json))
}

// Doctor explains where the claims file, git and the disk disagree.
func Doctor(ctx context.Context,
	fix *bool, // repair what can be repaired safely
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "doctor", nil, owner, flag("fix", fix), flag("json", json))
}

// Work runs a command once for each task, optionally in parallel worktrees.
func Work(ctx context.Context,
	specs *string, // spec files or folders, one on each line; also taken as arguments
	agent *string, // run CMD for each task, instead of the configured agent
	branchPrefix *string, // start the tasks' branch names with PREFIX
	dryRun *bool, // show what would happen, and change nothing
	merge *bool, // merge each finished task into trunk
	onFailure *string, // keep|remove the worktree of a task that fails
	parallel *int, // run up to N tasks at once, each in its own worktree
	timeout *string, // fail a task whose agent runs longer than DURATION
	verify *string, // check each merge with CMD, instead of the configured verify
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "work", specs, owner, flag("agent", agent), flag("branch-prefix", branchPrefix), flag("dry-run", dryRun),
		flag("merge", merge), flag("on-failure", onFailure), flag("parallel", parallel), flag("timeout", timeout),
		flag("verify", verify), flag("json", json))
}

// Merge lands branches on trunk, and removes them and their worktrees.
func Merge(ctx context.Context,
	names *string, // worktrees or branches, one on each line; also taken as arguments
	dryRun *bool, // show what would happen, and change nothing
	rebase *bool, // replay the branch's commits on trunk
	squash *bool, // land the branch as one commit
	verify *string, // check the result with CMD, instead of the configured verify
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "merge", names, owner, flag("dry-run", dryRun), flag("rebase", rebase), flag("squash", squash),
		flag("verify", verify), flag("json", json))
}

// Init sets a repository up: configuration, Make, Mage and agent hooks.
func Init(ctx context.Context,
	claude *bool, // add hooks to .claude/settings.json
	mage *bool, // add a magefile that imports the targets
	make *bool, // add scripts/activework.mk, and include it from the Makefile
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return runTarget(ctx, "init", nil, owner, flag("claude", claude), flag("mage", mage), flag("make", make), flag("json", json))
}
