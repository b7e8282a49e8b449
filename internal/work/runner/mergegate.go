package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

// MergeGate decides which tasks the merge command may land.
//
// A task is ready if status shows it as completed, and no note is waiting for it. A task that is not ready lands only if a person
// names it, and never by way of a branch that builds on it. A task with a waiting note does not land at all.
type MergeGate struct {
	view   *view.View
	family *lineage.Family
	store  task.Store
	// unlanded has the tasks whose work is not on trunk, in the order in which they started.
	unlanded []task.Task
	// byID has all tasks. byBranch has the unlanded tasks that have a branch.
	byID, byBranch map[string]task.Task
	// notReady says, by id, why an unlanded task is not ready.
	notReady map[string]string
	// specs has, by id, the present spec of each unlanded task.
	specs map[string]spec.Spec
}

// NewMergeGate reads the tasks as they are now.
func NewMergeGate(ctx context.Context, v *view.View, branches *trunk.Branches) (*MergeGate, error) {
	g := &MergeGate{
		view: v, family: lineage.New(v, branches), store: task.NewStore(v.Workspace.State),
		byID: map[string]task.Task{}, byBranch: map[string]task.Task{}, notReady: map[string]string{}, specs: map[string]spec.Spec{},
	}
	stored, err := g.store.List()
	if err != nil {
		return nil, err
	}
	current, err := Current(ctx, v, stored)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(current, func(a, b task.Task) int { return a.Started.Compare(b.Started) })
	for _, t := range current {
		if t.Status == task.Completed { // It is not ready if its push has failed.
			t = AsShared(v, t)
		}
		t = WithSpecStatus(t)
		g.byID[t.ID] = t
		if t.Merged {
			continue
		}
		g.specs[t.ID], _ = spec.ReadAgain(t.Spec)
		g.unlanded = append(g.unlanded, t)
		if t.BranchTip != "" || t.Status == task.InProgress && t.Branch != "" {
			g.byBranch[t.Branch] = t
		}
		why, err := g.whyNotReady(t)
		if err != nil {
			return nil, err
		}
		if why != "" {
			g.notReady[t.ID] = why
		}
	}
	return g, nil
}

// whyNotReady returns "" for a task that is ready.
func (g *MergeGate) whyNotReady(t task.Task) (string, error) {
	notes, err := g.store.Notes(t)
	switch {
	case err != nil:
		return "", err
	case len(notes) > 0:
		return errNoteWaiting.Error(), nil
	case t.Status == task.Completed:
		return "", nil
	case t.Status == task.InProgress:
		return "it is still in progress", nil
	case t.Detail == "":
		return "it is " + string(t.Status), nil
	}
	return t.Detail, nil
}

// Ready returns the tasks that are ready and have work to land. It warns of each other task that has a branch.
func (g *MergeGate) Ready(ctx context.Context) []task.Task {
	var ready []task.Task
	for _, t := range g.unlanded {
		if g.byBranch[t.Branch].ID != t.ID {
			continue
		}
		why := g.notReady[t.ID]
		if why == "" && len(g.notReady) > 0 {
			if base, found := g.unreadyAmong(g.basesOf(ctx, t.Branch), nil); found {
				why = "it " + g.describeBase(base)
			}
		}
		if why != "" {
			g.view.Workspace.Log.Warn("left out " + t.ID + ": " + why)
			continue
		}
		warnOfRival(g.view, t)
		ready = append(ready, t)
	}
	return ready
}

// CheckNamed checks a branch that was named on the command line. Named lists all the branches that were named.
// If the branch's own task has not completed, that is only a warning.
func (g *MergeGate) CheckNamed(ctx context.Context, branch string, named []string) error {
	if err := CheckTaskCommits(ctx, g.view, branch); err != nil {
		return err
	}
	if err := g.CheckNoNotes(branch); err != nil {
		return err
	}
	bases := g.basesOf(ctx, branch)
	if base, found := g.unreadyAmong(bases, named); found {
		return problem.New(problem.Refused, problem.Incomplete, "Not merged: %s %s", branch, g.describeBase(base)).
			Detail(problem.FixLabel, "complete or land "+base.ID+" first").
			Hint(problem.Run("see its next step", "status"))
	}
	if err := g.checkHasAllOfItsBases(ctx, branch, bases, named); err != nil {
		return err
	}
	t, isTask := g.byBranch[branch]
	if !isTask {
		return nil
	}
	log := g.view.Workspace.Log
	switch t.Status {
	case task.Completed:
	case task.Failed:
		log.Warn(fmt.Sprintf("the task %s failed (%s), so its work may be unfinished", t.ID, t.Detail))
	case task.NeedsAttention:
		if t.Tip == "" || t.Tip == t.BranchTip { // Otherwise someone has worked on it since.
			log.Warn(fmt.Sprintf("the task %s needs attention: %s", t.ID, t.Detail))
		}
	default:
		log.Warn(fmt.Sprintf("the task %s has not completed: %s", t.ID, g.notReady[t.ID]))
	}
	warnOfRival(g.view, t)
	return nil
}

// checkHasAllOfItsBases refuses a branch that would land an older version of a task's work, unless that task lands first.
func (g *MergeGate) checkHasAllOfItsBases(ctx context.Context, branch string, bases []task.Task, named []string) error {
	for _, base := range bases {
		if base.BranchTip == "" || slices.Contains(named, base.Branch) {
			continue
		}
		hasAll, err := g.family.Contains(ctx, g.family.Tip(branch), base.BranchTip)
		if err != nil {
			return fmt.Errorf("compare %s with %s: %w", branch, base.Branch, err)
		}
		if !hasAll {
			return problem.New(problem.Refused, problem.Incomplete, "Not merged: %s builds on an older version of the task %s", branch, base.ID).
				Hint(problem.RunOn("land that task first", "merge", g.view.NameOfBranch(base.Branch)))
		}
	}
	return nil
}

// CheckNoNotes refuses a branch if a note is waiting for its task. It reads the notes anew on each call.
func (g *MergeGate) CheckNoNotes(branch string) error {
	t, isTask := g.byBranch[branch]
	if !isTask {
		return nil
	}
	return refuseIfNoteWaits(g.store, t)
}

// Message returns the commit_message of a branch's task, or "" if there is none.
func (g *MergeGate) Message(branch string) string {
	t, isTask := g.byBranch[branch]
	if !isTask {
		return ""
	}
	return g.specs[t.ID].CustomMessage(g.view.Workspace.Config.CommitMessage)
}

// Needs lists the branches of the unlanded tasks that a branch builds on.
func (g *MergeGate) Needs(ctx context.Context, branch string) []string {
	var needs []string
	for _, need := range g.basesOf(ctx, branch) {
		needs = append(needs, need.Branch)
	}
	return needs
}

// dependenciesOf lists the unlanded tasks that a task's spec depends on.
func (g *MergeGate) dependenciesOf(t task.Task) []task.Task {
	var needs []task.Task
	for _, id := range g.specs[t.ID].DependsOn {
		if need, found := g.byID[id]; found && !need.Merged {
			needs = append(needs, need)
		}
	}
	return needs
}

// unreadyAmong finds a task that is neither ready nor on one of the named branches.
func (g *MergeGate) unreadyAmong(bases []task.Task, named []string) (base task.Task, found bool) {
	for _, base := range bases {
		if g.notReady[base.ID] == "" || slices.Contains(named, base.Branch) {
			continue
		}
		onBoard := WithSpecStatus(AsShared(g.view, base))
		isDoneElsewhere := base.Status != task.Completed && onBoard.Status == task.Completed
		if !isDoneElsewhere {
			return base, true
		}
	}
	return base, false
}

// basesOf lists the unlanded tasks that a branch builds on: those that it is stacked on, and those that its task depends
// on, directly or through others. A dependency does not count if its spec is closed, since the work command skips it.
func (g *MergeGate) basesOf(ctx context.Context, branch string) []task.Task {
	found := []task.Task{g.byBranch[branch]} // The search starts at the branch's own task, which the result leaves out.
	for _, parent := range g.family.Parents(ctx, branch) {
		if t, isTask := g.byBranch[parent]; isTask {
			found = append(found, t)
		}
	}
	for i := 0; i < len(found); i++ {
		for _, need := range g.dependenciesOf(found[i]) {
			isKnown := slices.ContainsFunc(found, func(t task.Task) bool { return t.ID == need.ID })
			isSkipped := g.specs[need.ID].IsClosed() && !saysDoneTooEarly(g.specs[need.ID], need)
			if !isKnown && !isSkipped {
				found = append(found, need)
			}
		}
	}
	return found[1:]
}

func (g *MergeGate) describeBase(base task.Task) string {
	return "builds on the task " + base.ID + ", which is not ready to land: " + g.notReady[base.ID]
}
