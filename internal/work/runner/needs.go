package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
)

// A task in a worktree gets the branches of its dependencies merged in. If the task or a dependency runs without a
// worktree, nothing carries the work over. The commit or checkout that the task starts from must then have the work.

// blockIfDependencyMissing blocks the queued jobs that would start without the work of a completed dependency.
func (r *run) blockIfDependencyMissing(ctx context.Context) error {
	reasons := map[*job]string{}
	for _, j := range r.jobs {
		if !j.queued || j.HasFinishedOnce() {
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
				r.block(j, "it depends on "+need.ID+", whose work "+why)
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
			if need.Status == task.Completed && (need.Run != "" || need.InPlace != nil) && !slices.Contains(found, need) {
				found = append(found, need)
			}
		}
	}
	return found[1:]
}

// whyWorkIsMissing checks whether this run's tasks would start without a completed task's work. If so, it says
// where the work is and what to do. Otherwise it returns "".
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

// whyBranchIsMissing is for a dependency that had a worktree, when this run's tasks run in the caller's checkout.
func (r *run) whyBranchIsMissing(ctx context.Context, done task.Task) (string, error) {
	if done.Stage == task.Unchanged {
		return "", nil
	}
	head, err := r.startingCommit(ctx)
	if err != nil {
		return "", err
	}
	branch, work := done.Branch, cmp.Or(done.BranchTip, done.Tip)
	commitsWithWork := []string{work}
	if done.Merged { // After a squash, only trunk has it.
		branches, err := trunk.List(ctx, r.w)
		if err != nil {
			return "", err
		}
		start, err := branches.Start(ctx)
		if err != nil {
			return "", err
		}
		branch, commitsWithWork = branches.Trunk, []string{start.Commit, done.Tip}
	}
	for _, commit := range commitsWithWork {
		if isHere, err := r.w.Repo.IsAncestor(ctx, commit, head); isHere || err != nil {
			return "", err
		}
	}
	return withFixes("is on "+branch+", and not in this checkout", "merge that here", "add --parallel", goOnWithout(done)), nil
}

// withFixes joins a cause and two or more fixes, as in "cause: do this, do that, or do the other".
func withFixes(cause string, fixes ...string) string {
	last := len(fixes) - 1
	return cause + ": " + strings.Join(fixes[:last], ", ") + ", or " + fixes[last]
}

// goOnWithout is the fix that gives up on a task's work.
func goOnWithout(done task.Task) string {
	return "give " + done.ID + " the status completed to go on without it"
}

// whyWorkInPlaceIsMissing is for a task that ran in a checkout which this run's tasks do not share.
func (r *run) whyWorkInPlaceIsMissing(ctx context.Context, done task.Task) (string, error) {
	work := done.InPlace
	if work == nil || work.Head == "" {
		return r.whyUnknownWorkIsMissing(ctx, done)
	}
	arrived, err := r.changedSince(ctx, work.Head)
	if err != nil {
		return "", err
	}
	var now uncommitted
	if disk.Exists(work.Checkout) {
		if now, err = readUncommitted(ctx, r.w.Repo, work.Checkout); err != nil {
			return "", err
		}
	}
	// A file that was committed and then edited again is not the task's any more.
	left := view.Select(work.Files, func(path string) bool {
		stamp, isUncommitted := now.stamps[path]
		return isUncommitted && (!arrived[path] || stamp.Modified <= work.Ended.UnixNano())
	})
	if len(left) > 0 {
		cause := fmt.Sprintf("is uncommitted in %s (%s)", work.Checkout, text.FirstFew(left))
		return withFixes(cause, "commit that", "discard it"), nil
	}
	specSaysCompleted := done.Run == ""
	noneArrived := len(work.Files) > 0 && !slices.ContainsFunc(work.Files, func(path string) bool { return arrived[path] })
	if noneArrived && !specSaysCompleted {
		cause := fmt.Sprintf("is not in the commit that it would start from (%s)", text.FirstFew(work.Files))
		return withFixes(cause, "merge that work", goOnWithout(done)), nil
	}
	return "", nil
}

// whyUnknownWorkIsMissing is for a task whose files are not on record, so that any uncommitted file may be its work.
func (r *run) whyUnknownWorkIsMissing(ctx context.Context, done task.Task) (string, error) {
	if r.w.Repo.Bare || done.Run == "" {
		return "", nil
	}
	now, err := readUncommitted(ctx, r.w.Repo, r.w.Repo.Root)
	if err != nil || len(now.Paths()) == 0 {
		return "", err
	}
	cause := fmt.Sprintf("may be uncommitted in the main checkout (%s)", text.FirstFew(now.Paths()))
	return withFixes(cause, "commit that", goOnWithout(done)), nil
}

// changedSince returns the paths that have changed in the run's starting commit, since its
// common ancestor with another commit.
func (r *run) changedSince(ctx context.Context, other string) (map[string]bool, error) {
	start, err := r.startingCommit(ctx)
	if err != nil {
		return nil, err
	}
	// Git may have pruned the other commit, if its branch was squashed long ago.
	if exists, err := r.w.Repo.ResolveCommit(ctx, other); exists == "" {
		return nil, err
	}
	common, err := r.w.Repo.CommonAncestor(ctx, []string{other, start})
	if err != nil || common == "" {
		return nil, err
	}
	changes, err := r.w.Repo.Changes(ctx, common, start)
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	return changed, err
}

// startingCommit returns the commit that this run's tasks start from, before any dependency is added.
func (r *run) startingCommit(ctx context.Context) (string, error) {
	if r.Parallel == 0 {
		return r.w.CallersGit().ResolveCommit(ctx, "HEAD")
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
