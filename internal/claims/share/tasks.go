package share

import (
	"cmp"
	"context"
	"errors"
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

// A duty is a task whose end this clone must publish. It outlasts the run, so that
// a crash or an outage never lets another machine run the task again.
type duty struct {
	// Run is the run that has the task.
	Run string `json:"run"`
	// Branch and Tip, if set, are its work as a later run has found it.
	Branch string `json:"branch,omitempty"`
	Tip    string `json:"tip,omitempty"`
}

var dutyFormat = record.Format[duty]{Version: 1}

func dutiesDir(w *workspace.Workspace) string { return filepath.Join(w.Board().Dir, "tasks") }

func dutyPath(w *workspace.Workspace, id string) string {
	return filepath.Join(dutiesDir(w), id+".json")
}

// Undertake has the end of a task published. Its record must name the run already.
func Undertake(w *workspace.Workspace, id, run string) error { return saveDuty(w, id, duty{Run: run}) }

// Offer has a task that is complete published, with its branch as that is now.
func Offer(w *workspace.Workspace, done task.Task) error {
	return saveDuty(w, done.ID, duty{Run: done.Run, Branch: done.Branch, Tip: done.BranchTip})
}

func saveDuty(w *workspace.Workspace, id string, owed duty) error {
	if err := state.MakeDir(dutiesDir(w), 0o777); err != nil {
		return err
	}
	return dutyFormat.Save(dutyPath(w, id), owed)
}

// IsOwed reports whether the end of a task is still to be published.
func IsOwed(w *workspace.Workspace, id string) bool { return disk.Exists(dutyPath(w, id)) }

func forgetDuty(w *workspace.Workspace, id string) error { return disk.Remove(dutyPath(w, id)) }

// delivery is a finished task's branch, on its way to the remote.
type delivery struct {
	board.Task
	// replaces is the commit that an earlier run of the task has pushed there, or "".
	replaces string
}

// planTasks records the tasks that have ended. It returns those whose claims must stay on the board.
func (x *exchange) planTasks(ctx context.Context, p *plan) (kept []string, err error) {
	ids, err := record.IDs(dutiesDir(x.w))
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		owed, _, err := dutyFormat.Load(dutyPath(x.w, id))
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
		if stored.Run == owed.Run && stored.Status != task.Pending && stored.Status != task.Blocked {
			if !stored.Merged {
				stored.Branch = cmp.Or(owed.Branch, stored.Branch)
				stored.Tip = cmp.Or(owed.Tip, stored.Tip)
			}
			if err := x.recordTask(ctx, p, stored); err != nil {
				return nil, err
			}
		}
		if slices.Contains(p.staying, id) {
			kept = append(kept, id)
		} else {
			p.delivered = append(p.delivered, id)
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
		p.doubts = true
		p.news = append(p.news, "another machine has taken the task "+ended.ID+" meanwhile, so its work here was not pushed")
		return nil
	}

	done := board.Task{ID: ended.ID, Hash: ended.Hash, Branch: ended.Branch, Tip: ended.Tip, Run: ended.Run, Holder: x.holder}
	if ended.Status == task.Completed {
		return x.recordSuccess(ctx, p, done, ended.Merged)
	}
	// A failure keeps the branch of an earlier run on record, for the next to replace.
	done.Failed, done.Branch, done.Tip = true, earlier.Branch, earlier.Tip
	p.next.PutTask(done)
	return nil
}

// errChangedSince keeps a run from publishing what the user has since taken back, or is still working on.
var errChangedSince = errors.New("it has changed since its task ended; work --push pushes it as it is now")

// recordSuccess plans the push of a task's branch, unless the remote's trunk has its work.
func (x *exchange) recordSuccess(ctx context.Context, p *plan, done board.Task, merged bool) error {
	branches, err := trunk.List(ctx, x.w)
	if err != nil {
		return err
	}
	switch now := branches.Tip(done.Branch); {
	case now == done.Tip && !merged:
	case branches.PushedTrunkHas(ctx, done.Tip):
		done.Branch, done.Tip = "", branches.PushedTrunk()
		p.next.PutTask(done)
		return nil
	case branches.JudgeCommit(ctx, done.Tip, true).OnTrunk():
	case now == "":
		p.news = append(p.news, "the branch of the task "+done.ID+" is gone, so it was not pushed")
		return nil
	default:
		if x.mayPush(done.ID) {
			x.holdBack(errChangedSince, delivery{Task: done})
		}
	}
	if !x.mayPush(done.ID) {
		p.staying = append(p.staying, done.ID)
		return nil
	}

	pushing := delivery{Task: done}
	earlier := p.next.TaskNamed(done.ID)
	if earlier.Branch == done.Branch {
		pushing.replaces = earlier.Tip
	}
	if pushing, err = x.adjust(ctx, pushing); err != nil {
		x.holdBack(err, pushing)
		p.staying = append(p.staying, done.ID)
		return nil
	}
	if earlier.Branch != "" && !earlier.Failed && earlier.Clone != done.Clone {
		p.news = append(p.news, "the task "+done.ID+" replaces what "+earlier.Machine+" did for another version of its spec")
	}
	p.branches = append(p.branches, pushing)
	p.next.PutTask(done)
	return nil
}
