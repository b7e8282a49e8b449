package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/task"
)

// dependency is a copy of a task that a job depends on, taken when the job starts. It is a copy because the task
// itself may get another round meanwhile.
type dependency struct {
	task.Task
	theirResult *board.Task
}

// chooseBase returns the commit that the job starts from, which has the work of its dependencies. It returns "" for
// trunk. Parent is what the job's branch is stacked on, or "".
func (a *attempt) chooseBase(ctx context.Context) (base, parent string, err error) {
	j := a.job
	var tips, unlanded []string
	for _, need := range j.dependencies {
		tip, err := a.workOfDependency(ctx, need)
		if err != nil {
			return "", "", fmt.Errorf("find the work of %s: %w", need.ID, err)
		}
		if tip != "" {
			tips = append(tips, tip)
			unlanded = append(unlanded, need.ID)
			parent = need.Branch
		}
	}
	if len(tips) == 0 {
		return a.run.base, a.run.Base, nil
	}
	if a.run.PR && len(j.dependencies) == 1 { // Its pull request then shows nothing but its own work.
		return tips[0], parent, nil
	}
	base, err = a.combineWithBase(ctx, tips)
	if _, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		return "", "", fmt.Errorf("combine the work that it depends on: %w; first land %s with merge, and resolve the conflict there", err, strings.Join(unlanded, " and "))
	}
	switch {
	case err != nil:
		return "", "", fmt.Errorf("combine the work that it depends on: %w", err)
	case a.run.PR && len(tips) == 1:
		return base, parent, nil
	case base == a.run.base:
		return base, cmp.Or(j.dependencyBranchAt(base), a.run.Base), nil
	}
	return base, j.dependencyBranchAt(base), nil
}

// recordBaseMerge handles a task that has several dependencies, and is stacked on the one that has not landed. Its
// branch starts from a merge of that parent with trunk. The parent's pull request will never have this merge, so the
// branch's record is changed to count the merge among the branch's own commits.
func (a *attempt) recordBaseMerge(ctx context.Context, base, parent string) error {
	isUnlandedParent := func(need dependency) bool { return need.Branch == parent && !need.Merged }
	if parent == "" || len(a.job.dependencies) == 1 || !slices.ContainsFunc(a.job.dependencies, isUnlandedParent) {
		return nil
	}
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return err
	}
	record := branches.Record(a.Branch)
	if record.Footing.StandsOn, err = a.w.Repo.CommonAncestor(ctx, []string{base, branches.Tip(parent)}); err != nil {
		return err
	}
	a.MergedIn = base
	return txn.SaveBranch(ctx, a.w, a.Branch, record)
}

// dependencyBranchAt returns the branch of the unmerged dependency whose tip is this commit, or "".
func (j *job) dependencyBranchAt(commit string) string {
	for _, need := range j.dependencies {
		if need.Tip == commit && !need.Merged {
			return need.Branch
		}
	}
	return ""
}

func (a *attempt) workOfDependency(ctx context.Context, need dependency) (string, error) {
	if need.theirResult != nil {
		return a.fetchWork(ctx, *need.theirResult)
	}
	if done, found := a.run.rivalResult(need.Task); found {
		return a.fetchWork(ctx, done)
	}
	return a.workOf(ctx, need.Task)
}

// workOf returns the commit that has a completed task's work, or "" if trunk has the work.
func (a *attempt) workOf(ctx context.Context, done task.Task) (string, error) {
	switch {
	case done.Tip == "" || done.Merged && a.run.base == "":
		return "", nil
	case done.Merged || done.Stage == task.Unchanged: // An unchanged task's tip still has the work of its own dependencies.
		return a.unlessInBase(ctx, done.Tip)
	}
	tip, err := ownTip(ctx, a.w, done)
	if err != nil {
		return "", err
	}
	if tip != "" && done.Status == task.InProgress { // It waits for its pull request, and may be committing another round.
		tip = done.Tip
	}
	needed, err := a.unlessInBase(ctx, cmp.Or(tip, done.Tip))
	if err == nil && needed != "" && tip == "" {
		return "", errors.New("its branch was deleted without a merge; restore it, or give its spec the status completed")
	}
	return needed, err
}

// unlessInBase returns the commit. It returns "" instead if tasks start from trunk, and trunk
// has the commit's work.
func (a *attempt) unlessInBase(ctx context.Context, commit string) (string, error) {
	if a.run.base != "" {
		return commit, nil
	}
	onTrunk, err := hasLanded(ctx, a.w, commit)
	if err != nil || onTrunk {
		return "", err
	}
	return commit, nil
}

// combineWithBase returns a commit that contains the run's base and all the given commits.
func (a *attempt) combineWithBase(ctx context.Context, commits []string) (string, error) {
	base, err := a.run.startingCommit(ctx)
	if err != nil {
		return "", err
	}
	for _, commit := range commits {
		if base, err = combine(ctx, a.w.Repo, base, commit); err != nil {
			return "", err
		}
	}
	return base, nil
}

// combine returns a commit that contains both commits. That is one of the two, or a new merge.
func combine(ctx context.Context, repo *git.Repo, base, commit string) (string, error) {
	common, err := repo.CommonAncestor(ctx, []string{base, commit})
	switch {
	case err != nil:
		return "", err
	case common == commit:
		return base, nil
	case common == base:
		return commit, nil
	}
	replayer := repo.NewReplayer(base)
	defer replayer.Close()
	tree, err := replayer.Merge(ctx, base, commit)
	if err != nil {
		return "", err
	}
	return repo.CommitTree(ctx, git.NewCommit{Tree: tree, Parents: []string{base, commit}, Message: "Merge the work that a task depends on\n"})
}
