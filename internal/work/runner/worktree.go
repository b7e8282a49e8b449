package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/create"
)

// createWorktree makes the task's worktree. The site has no path if there is none.
func (a *attempt) createWorktree(ctx context.Context, j *job) (view.Site, error) {
	req := a.request(j)
	for retry := false; ; retry = true {
		var err error
		if req.Base, err = a.base(ctx, j); err != nil {
			return view.Site{}, err
		}
		req.Parent = j.dependencyBranchAt(req.Base)
		if req.Parent == "" && req.Base == a.run.base {
			req.Parent = a.run.Base
		}
		created, err := create.Create(ctx, a.w, req)
		if created != nil && err == nil && a.run.hasSetUp {
			err = a.noteSetUp(ctx, created.Tree)
		}
		if created != nil {
			return created.Site, err
		}
		if !problem.Is(err, problem.Claimed) {
			return view.Site{}, err
		}
		// Files that another run is working on are worth waiting for. A person's claim is not.
		if waited := a.awaitOtherRuns(ctx, j); retry && !waited {
			return view.Site{}, err
		}
	}
}

// dependencyBranchAt returns the branch of the unmerged dependency whose tip is this commit, or "".
func (j *job) dependencyBranchAt(commit string) string {
	for _, need := range j.needs {
		if commit != "" && need.Tip == commit && !need.Merged {
			return need.Branch
		}
	}
	return ""
}

func (a *attempt) request(j *job) create.Request {
	return create.Request{
		Name: a.ID,
		Claim: claim.Request{
			Task: cmp.Or(j.spec.Title, a.ID), Files: j.spec.TargetFiles, PID: os.Getpid(), Run: a.Run,
			Offline: a.run.Offline, Granted: a.run.Push, At: j.claimedAt,
		},
		Branch: a.Branch,
		Marks:  []string{a.Mark()},
	}
}

// otherRunsWith returns the claims of other live runs' tasks that have some of the job's files.
func (a *attempt) otherRunsWith(v *view.View, j *job) []*view.Claim {
	return view.Select(v.Claims, func(other *view.Claim) bool {
		_, _, overlap := glob.Overlap(other.Files, j.spec.TargetFiles)
		return overlap && other.Run != "" && other.Run != a.Run && !other.Dead()
	})
}

// awaitOtherRuns waits while a live run's task has some of the job's files.
// It reports whether it had to.
func (a *attempt) awaitOtherRuns(ctx context.Context, j *job) (waited bool) {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		v, err := view.Load(ctx, a.w)
		if err != nil {
			break // Creating the worktree will report it.
		}
		rivals := a.otherRunsWith(v, j)
		if len(rivals) == 0 {
			break
		}
		if !waited {
			a.log.Info("waiting for " + rivals[0].ID + " of another run, which has the same files")
		}
		waited = true
	}
	return waited
}

// base returns the commit that the job starts from, which has the work of its dependencies. It
// returns "" for trunk.
func (a *attempt) base(ctx context.Context, j *job) (string, error) {
	var tips []string
	for _, need := range j.needs {
		tip, err := a.workOfNeed(ctx, need)
		if err != nil {
			return "", fmt.Errorf("find the work of %s: %w", need.ID, err)
		}
		if tip != "" {
			tips = append(tips, tip)
		}
	}
	if len(tips) == 0 {
		return a.run.base, nil
	}
	base, err := a.combineWithBase(ctx, tips)
	if _, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		return "", fmt.Errorf("combine the work that it depends on: %w; sync those branches, or change the spec of one that is out of date to run it again", err)
	}
	if err != nil {
		return "", fmt.Errorf("combine the work that it depends on: %w", err)
	}
	return base, nil
}

func (a *attempt) workOfNeed(ctx context.Context, need *job) (string, error) {
	if need.theirResult != nil {
		return a.fetchWork(ctx, *need.theirResult)
	}
	if done, found := a.run.rivalResult(need); found {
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
