package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/glob"
	"github.com/activework/activework/internal/handler/claim"
	"github.com/activework/activework/internal/handler/create"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/task"
	"github.com/activework/activework/internal/trunk"
)

// createWorktree makes the task's worktree. The site has no path if there is none.
func (a *attempt) createWorktree(ctx context.Context, j *job) (snapshot.Site, error) {
	req := create.Request{
		Name:   a.ID,
		Claim:  claim.Request{Task: cmp.Or(j.spec.Title, a.ID), Files: j.spec.TargetFiles, PID: os.Getpid(), Run: a.Run},
		Branch: a.Branch,
		Marks:  []string{a.Mark()},
	}
	for retry := false; ; retry = true {
		var err error
		if req.Base, err = a.base(ctx, j); err != nil {
			return snapshot.Site{}, err
		}
		created, err := create.Create(ctx, a.w, req)
		if created != nil {
			return created.Site, err
		}
		if !problem.Is(err, problem.Claimed) {
			return snapshot.Site{}, err
		}
		// Files that another run is working on are worth waiting for. A person's claim is not.
		if waited := a.awaitOtherRuns(ctx, j); retry && !waited {
			return snapshot.Site{}, err
		}
	}
}

// awaitOtherRuns waits while a live run's task has some of the job's files.
// It reports whether it had to.
func (a *attempt) awaitOtherRuns(ctx context.Context, j *job) (waited bool) {
	inTheWay := func(other *snapshot.Claim) bool {
		_, _, overlap := glob.Overlap(other.Files, j.spec.TargetFiles)
		return overlap && other.Run != "" && other.Run != a.Run && !other.Dead()
	}
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		snap, err := snapshot.Load(ctx, a.w)
		if err != nil {
			break // Creating the worktree will report it.
		}
		rivals := snapshot.Select(snap.Claims, inTheWay)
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

// base returns a commit that holds the work of the job's dependencies, or ""
// if trunk does.
func (a *attempt) base(ctx context.Context, j *job) (string, error) {
	var tips []string
	for _, need := range j.needs {
		if need.Branch == "" && need.Run != "" {
			a.log.Warn(need.ID + " ran without --parallel, so its work is here only if it was committed to trunk")
		}
		tip, err := a.workOf(ctx, need.Task)
		if err != nil {
			return "", fmt.Errorf("find the work of %s: %w", need.ID, err)
		}
		if tip != "" {
			tips = append(tips, tip)
		}
	}
	if len(tips) == 0 {
		return "", nil
	}
	base, err := a.combineWithTrunk(ctx, tips)
	if err != nil {
		return "", fmt.Errorf("combine the work that it depends on: %w", err)
	}
	return base, nil
}

// workOf returns the commit that holds a completed task's work, or "" if trunk does.
func (a *attempt) workOf(ctx context.Context, done task.Task) (string, error) {
	if done.Merged || done.Tip == "" {
		return "", nil
	}
	tip, err := ownTip(ctx, a.w, done)
	if err != nil {
		return "", err
	}
	onTrunk, err := hasLanded(ctx, a.w, cmp.Or(tip, done.Tip))
	if err != nil || onTrunk {
		return "", err
	}
	if tip == "" {
		return "", errors.New("its branch was deleted without a merge; restore it, or give its spec the status completed")
	}
	return tip, nil
}

// combineWithTrunk returns a commit that holds trunk and all the given ones.
func (a *attempt) combineWithTrunk(ctx context.Context, commits []string) (string, error) {
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return "", err
	}
	start, err := branches.Start(ctx)
	if err != nil {
		return "", err
	}
	base := start.Commit
	for _, commit := range commits {
		if base, err = combine(ctx, a.w.Repo, base, commit); err != nil {
			return "", err
		}
	}
	return base, nil
}

// combine returns a commit that holds both: one of them, or a new merge.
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
	tree, err := repo.MergeTree(ctx, base, commit)
	if err != nil {
		return "", err
	}
	return repo.CommitTree(ctx, tree, "Merge the work that a task depends on\n", base, commit)
}
