package share

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/board"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/record"
	"github.com/activework/activework/internal/state"
	"github.com/activework/activework/internal/task"
	"github.com/activework/activework/internal/workspace"
)

// A duty is a task whose end this clone must publish. It outlasts the run, so that
// a crash or an outage never lets another machine run the task again.
type duty struct {
	// Run is the run that has the task.
	Run string `json:"run"`
}

var dutyFormat = record.Format[duty]{Version: 1}

func dutiesDir(w *workspace.Workspace) string { return filepath.Join(w.Board().Dir, "tasks") }

func dutyPath(w *workspace.Workspace, id string) string {
	return filepath.Join(dutiesDir(w), id+".json")
}

// Undertake has the end of a task published. Its record must name the run already.
func Undertake(w *workspace.Workspace, id, run string) error {
	if err := state.MakeDir(dutiesDir(w), 0o777); err != nil {
		return err
	}
	return dutyFormat.Save(dutyPath(w, id), duty{Run: run})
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
		if stored.Status == task.InProgress || awaitsDelivery || slices.Contains(x.held, id) {
			kept = append(kept, id)
			continue
		}
		if stored.Run == owed.Run && stored.Status != task.Pending && stored.Status != task.Blocked {
			if err := x.recordTask(ctx, p, stored); err != nil {
				return nil, err
			}
		}
		if slices.Contains(x.held, id) {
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
	if heldElsewhere || earlier.Hash == ended.Hash && !earlier.Failed {
		p.doubts = true
		p.news = append(p.news, "another machine has taken the task "+ended.ID+" meanwhile, so its work here was not pushed")
		return nil
	}

	// A failure keeps the branch of an earlier run on record, for the next to replace.
	done := board.Task{ID: ended.ID, Hash: ended.Hash, Failed: true, Branch: earlier.Branch, Tip: earlier.Tip, Run: ended.Run, Holder: x.holder}
	if ended.Status == task.Completed {
		done.Failed, done.Branch, done.Tip = false, ended.Branch, ended.Tip
		present, err := x.w.Repo.Existing(ctx, []string{done.Tip})
		if err != nil {
			return err
		}
		if len(present) == 0 {
			p.news = append(p.news, "the work of the task "+ended.ID+" is gone, so it was not pushed")
			return nil
		}
		pushing := delivery{Task: done}
		if earlier.Branch == done.Branch {
			pushing.replaces = earlier.Tip
		}
		if pushing, err = x.adjust(ctx, pushing); err != nil {
			x.holdBack(pushing, err)
			return nil
		}
		done = pushing.Task
		p.branches = append(p.branches, pushing)
	}
	p.next.PutTask(done)
	return nil
}
