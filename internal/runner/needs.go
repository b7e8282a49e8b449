package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/task"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/trunk"
)

// A task in a worktree gets the branches of its dependencies merged in. Where a task or its
// dependency runs without a worktree, nothing carries the work over, so it must be there already.

// blockWithoutWork blocks the waiting jobs that would start without the work of a completed dependency.
func (r *run) blockWithoutWork(ctx context.Context) error {
	reasons := map[*job]string{}
	for _, j := range r.jobs {
		if !j.waiting || j.Stage == task.Finished {
			continue
		}
		for _, need := range j.completedNeeds() {
			if _, known := reasons[need]; !known {
				why, err := r.whyWorkIsMissing(ctx, need.Task)
				if err != nil {
					return fmt.Errorf("find the work of %s: %w", need.ID, err)
				}
				reasons[need] = why
			}
			if why := reasons[need]; why != "" {
				r.block(j, "it depends on "+need.ID+", whose work "+why+", or give "+need.ID+" the status completed to go on without it")
				break
			}
		}
	}
	return nil
}

// completedNeeds lists the completed tasks that a job depends on, directly or through each other.
func (j *job) completedNeeds() []*job {
	found := []*job{j}
	for i := 0; i < len(found); i++ {
		for _, need := range found[i].needs {
			if need.Status == task.Completed && need.Run != "" && !slices.Contains(found, need) {
				found = append(found, need)
			}
		}
	}
	return found[1:]
}

// whyWorkIsMissing says where a completed task's work is, and what to do, if this run's tasks would start without it. It is "" otherwise.
func (r *run) whyWorkIsMissing(ctx context.Context, done task.Task) (string, error) {
	switch {
	case done.Branch != "" && r.Parallel == 0:
		return r.whyBranchIsMissing(ctx, done)
	case done.Branch != "":
		return "", nil
	case r.Parallel == 0 && (done.InPlace == nil || done.InPlace.Checkout == r.checkout.Path):
		return "", nil
	}
	return r.whyWorkInPlaceIsMissing(ctx, done)
}

// whyBranchIsMissing is for a task that had a worktree, when the next runs in the caller's checkout.
func (r *run) whyBranchIsMissing(ctx context.Context, done task.Task) (string, error) {
	if done.Stage == task.Unchanged {
		return "", nil
	}
	head, err := r.startingCommit(ctx)
	if err != nil {
		return "", err
	}
	holder, work := done.Branch, cmp.Or(done.BranchTip, done.Tip)
	holdingCommits := []string{work}
	if done.Merged { // After a squash, only trunk has it.
		branches, err := trunk.List(ctx, r.w)
		if err != nil {
			return "", err
		}
		start, err := branches.Start(ctx)
		if err != nil {
			return "", err
		}
		holder, holdingCommits = branches.Trunk, []string{start.Commit, done.Tip}
	}
	for _, commit := range holdingCommits {
		if isHere, err := r.w.Repo.IsAncestor(ctx, commit, head); isHere || err != nil {
			return "", err
		}
	}
	return "is on " + holder + ", and not in this checkout: merge that here, add --parallel", nil
}

// whyWorkInPlaceIsMissing is for a task that ran in a checkout which this run's tasks do not share.
func (r *run) whyWorkInPlaceIsMissing(ctx context.Context, done task.Task) (string, error) {
	work := cmp.Or(done.InPlace, &task.InPlace{Checkout: r.w.Repo.Root})
	var dirty []string
	if disk.Exists(work.Checkout) && (done.InPlace != nil || !r.w.Repo.Bare) {
		now, err := readUncommitted(ctx, r.w.Repo, work.Checkout)
		if err != nil {
			return "", err
		}
		dirty = now.Paths()
	}
	missing := dirty // Without a record of its files, any of these may be its work.
	if work.Head != "" {
		arrived, err := r.changedSince(ctx, work.Head)
		if err != nil {
			return "", err
		}
		missing = snapshot.Select(work.Files, func(path string) bool { return !arrived[path] })
	}
	if left := among(missing, dirty); len(left) > 0 {
		return fmt.Sprintf("is uncommitted in %s (%s): commit that", work.Checkout, text.Some(left)), nil
	}
	if len(missing) > 0 && len(missing) == len(work.Files) {
		return fmt.Sprintf("is not in the commit that it would start from (%s): merge that work", text.Some(missing)), nil
	}
	return "", nil
}

// changedSince returns the paths in which the run's starting commit differs from an earlier one.
func (r *run) changedSince(ctx context.Context, earlier string) (map[string]bool, error) {
	start, err := r.startingCommit(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := r.w.Repo.Changes(ctx, earlier, start)
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	return changed, err
}

// startingCommit returns the commit that this run's tasks start from, before any dependency is added.
func (r *run) startingCommit(ctx context.Context) (string, error) {
	if r.Parallel == 0 {
		return r.w.CallersGit().Commit(ctx, "HEAD")
	}
	if r.base != "" {
		return r.base, nil
	}
	branches, err := trunk.List(ctx, r.w)
	if err != nil {
		return "", err
	}
	start, err := branches.Start(ctx)
	return start.Commit, err
}
