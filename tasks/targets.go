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
	return run(ctx, "worktree", name, flag("base", base), flag("feature", feature), flag("fetch", fetch),
		flag("files", files), flag("force", force), flag("pid", pid), flag("plan", plan), flag("task", task),
		flag("json", json), flag("owner", owner))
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
	return run(ctx, "claim", name, flag("feature", feature), flag("files", files), flag("force", force),
		flag("pid", pid), flag("plan", plan), flag("task", task), flag("json", json), flag("owner", owner))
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
	return run(ctx, "release", name, flag("commit", commit), flag("force", force), flag("validate", validate),
		flag("json", json), flag("owner", owner))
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
	return run(ctx, "worktree-remove", name, flag("delete-branch", deleteBranch), flag("discard", discard),
		flag("dry-run", dryRun), flag("fetch", fetch), flag("force", force), flag("ignore-claim", ignoreClaim),
		flag("keep-branch", keepBranch), flag("json", json), flag("owner", owner))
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
	return run(ctx, "release-and-cleanup", name, flag("commit", commit), flag("delete-branch", deleteBranch),
		flag("discard", discard), flag("dry-run", dryRun), flag("fetch", fetch), flag("force", force),
		flag("ignore-claim", ignoreClaim), flag("keep-branch", keepBranch), flag("validate", validate),
		flag("json", json), flag("owner", owner))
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
	return run(ctx, "cleanup", nil, flag("all", all), flag("dry-run", dryRun), flag("fetch", fetch),
		flag("force", force), flag("purge", purge), flag("stale", stale), flag("worktrees", worktrees),
		flag("json", json), flag("owner", owner))
}

// Status shows every worktree, claim and task, and the next step for each.
func Status(ctx context.Context,
	fetch *bool, // fetch from the remote first
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return run(ctx, "status", nil, flag("fetch", fetch), flag("json", json), flag("owner", owner))
}

// Restore brings back what a removal rescued, or lists the rescues.
func Restore(ctx context.Context,
	name *string, // the rescue's name; also taken as an argument
	as *string, // restore under another NAME
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return run(ctx, "restore", name, flag("as", as), flag("json", json), flag("owner", owner))
}

// Doctor explains where the claims file, git and the disk disagree.
func Doctor(ctx context.Context,
	fix *bool, // repair what can be repaired safely
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return run(ctx, "doctor", nil, flag("fix", fix), flag("json", json), flag("owner", owner))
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
	return run(ctx, "work", specs, flag("agent", agent), flag("branch-prefix", branchPrefix), flag("dry-run", dryRun),
		flag("merge", merge), flag("on-failure", onFailure), flag("parallel", parallel), flag("timeout", timeout),
		flag("verify", verify), flag("json", json), flag("owner", owner))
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
	return run(ctx, "merge", names, flag("dry-run", dryRun), flag("rebase", rebase), flag("squash", squash),
		flag("verify", verify), flag("json", json), flag("owner", owner))
}

// Init sets a repository up: configuration, Make, Mage and agent hooks.
func Init(ctx context.Context,
	claude *bool, // add hooks to .claude/settings.json
	mage *bool, // add a magefile that imports the targets
	make *bool, // add scripts/activework.mk, and include it from the Makefile
	json *bool, // print one JSON object
	owner *string, // act as OWNER (default: $AW_OWNER, else user@host)
) error {
	return run(ctx, "init", nil, flag("claude", claude), flag("mage", mage), flag("make", make), flag("json", json),
		flag("owner", owner))
}
