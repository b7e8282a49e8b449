package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/work/task"
)

// unpushedResult marks a task whose result this clone must still publish. It is stored and outlasts the run, so
// that a crash or an outage never lets another machine run the task again.
type unpushedResult struct {
	// Run is the run that has the task.
	Run string `json:"run"`
	// Branch and Tip are set if a later run has found the task's work on another branch or commit.
	Branch string `json:"branch,omitempty"`
	Tip    string `json:"tip,omitempty"`
}

var resultFormat = record.Format[unpushedResult]{Version: 1}

func resultsDir(w *workspace.Workspace) string { return filepath.Join(w.Board().Dir, "tasks") }

func resultPath(w *workspace.Workspace, id string) string {
	return filepath.Join(resultsDir(w), id+".json")
}

// QueueResultForPush records that a task's result must be published when the task ends. The task's record must
// already name the run.
func QueueResultForPush(w *workspace.Workspace, id, run string) error {
	return saveResult(w, id, unpushedResult{Run: run})
}

// QueueCompletedForPush records that an already completed task must be published, with its branch as it is now.
func QueueCompletedForPush(w *workspace.Workspace, done task.Task) error {
	return saveResult(w, done.ID, unpushedResult{Run: done.Run, Branch: done.Branch, Tip: done.BranchTip})
}

func saveResult(w *workspace.Workspace, id string, unpushed unpushedResult) error {
	if err := state.MakeDir(resultsDir(w), 0o777); err != nil {
		return fmt.Errorf("create the folder for unpushed results: %w", err)
	}
	return resultFormat.Save(resultPath(w, id), unpushed)
}

// HasUnpushedResult reports whether a task's result has yet to be published.
func HasUnpushedResult(w *workspace.Workspace, id string) bool { return disk.Exists(resultPath(w, id)) }

func forgetResult(w *workspace.Workspace, id string) error { return disk.Remove(resultPath(w, id)) }

// plannedBranch is a finished task's branch that the plan pushes.
type plannedBranch struct {
	board.Task
	// replaces is the commit that an earlier run of the task has pushed there, or "".
	replaces string
}

// planTasks puts the results of ended tasks on the next board. It returns the ids of the tasks whose
// claims must stay there.
func (x *exchange) planTasks(ctx context.Context, p *plan) (kept []string, err error) {
	ids, err := record.IDs(resultsDir(x.w))
	if err != nil {
		return nil, fmt.Errorf("list the unpushed results of tasks: %w", err)
	}
	for _, id := range ids {
		unpushed, _, err := resultFormat.Load(resultPath(x.w, id))
		if err != nil {
			return nil, err
		}
		stored, err := task.NewStore(x.w.State).Load(id)
		if err != nil {
			return nil, err
		}
		awaitsDelivery := stored.Status == task.Pending && stored.Stage == task.Finished
		if stored.Status == task.InProgress || awaitsDelivery {
			kept = append(kept, id)
			continue
		}
		if stored.Run == unpushed.Run && stored.Status != task.Pending && stored.Status != task.Blocked {
			if !stored.Merged {
				stored.Branch = cmp.Or(unpushed.Branch, stored.Branch)
				stored.Tip = cmp.Or(unpushed.Tip, stored.Tip)
			}
			if err := x.recordTask(ctx, p, stored); err != nil {
				return nil, err
			}
		}
		if slices.Contains(p.branchesLeft, id) {
			kept = append(kept, id)
		} else {
			p.published = append(p.published, id)
		}
	}
	return kept, nil
}

func (x *exchange) recordTask(ctx context.Context, p *plan, ended task.Task) error {
	earlier := p.next.TaskNamed(ended.ID)
	heldElsewhere := slices.ContainsFunc(p.next.Claims, func(entry board.Entry) bool { return entry.ID == ended.ID && entry.Clone != x.holder.Clone })
	if earlier.Run == ended.Run && earlier.Failed == (ended.Status != task.Completed) {
		return nil
	}
	if heldElsewhere || earlier.Completes(ended.Hash) || earlier.Supersedes(ended.Hash, x.holder.Clone) {
		p.needsFreshCopy = true
		p.unreported = append(p.unreported, "another machine has taken the task "+ended.ID+" meanwhile, so its work here was not pushed")
		return nil
	}

	done := board.Task{ID: ended.ID, Hash: ended.Hash, Branch: ended.Branch, Tip: ended.Tip, Run: ended.Run, Holder: x.holder}
	if ended.Status == task.Completed {
		return x.recordSuccess(ctx, p, done, ended)
	}
	// A failure keeps the earlier run's branch on the board, so that the next run knows which commit it may replace.
	done.Failed, done.Branch, done.Tip = true, earlier.Branch, earlier.Tip
	p.next.PutTask(done)
	return nil
}

// errChangedSince keeps a run from publishing what the user has since taken back, or is still working on.
var errChangedSince = errors.New("it has changed since its task ended; work --push pushes it as it is now")

// recordSuccess plans the push of a task's branch, unless the remote's trunk has its work.
func (x *exchange) recordSuccess(ctx context.Context, p *plan, done board.Task, ended task.Task) error {
	branches, err := trunk.List(ctx, x.w)
	if err != nil {
		return err
	}
	switch now := branches.Tip(done.Branch); {
	case now == done.Tip && !ended.Merged:
	case branches.PushedTrunkHas(ctx, done.Tip):
		done.Branch, done.Tip = "", branches.PushedTrunk()
		p.next.PutTask(done)
		return nil
	case branches.ReadOnlyJudge().VerdictOnCommit(ctx, done.Tip).OnTrunk():
	case now == "":
		p.unreported = append(p.unreported, "the branch of the task "+done.ID+" is gone, so it was not pushed")
		return nil
	default:
		if x.mayPush(done.ID) {
			x.skipBranches(errChangedSince, plannedBranch{Task: done})
		}
	}
	if !x.mayPush(done.ID) {
		p.branchesLeft = append(p.branchesLeft, done.ID)
		return nil
	}

	pushing := plannedBranch{Task: done}
	earlier := p.next.TaskNamed(done.ID)
	if earlier.Branch == done.Branch {
		pushing.replaces = earlier.Tip
	}
	if pushing, err = x.checkOutgoing(ctx, branches, pushing); err != nil {
		x.skipBranches(err, pushing)
		p.branchesLeft = append(p.branchesLeft, done.ID)
		return nil
	}
	if earlier.Branch != "" && !earlier.Failed && earlier.Clone != done.Clone {
		p.unreported = append(p.unreported, "the task "+done.ID+" replaces what "+earlier.Machine+" did for another version of its spec")
	}
	p.branches = append(p.branches, pushing)
	p.next.PutTask(done)
	return nil
}
