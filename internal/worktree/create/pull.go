package create

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// PullRequest is a pull request whose head has been fetched.
type PullRequest struct {
	Number int
	Remote string
	Head   lineage.Head
}

var shortReference = text.Regexp(`^(?i:pr|mr):#?(\d{1,9})$`)

// NamesPull reports whether a name refers to a pull request, either as pr:12 or by its URL.
func NamesPull(name string) bool {
	_, _, isAddress := forge.ParsePullAddress(name)
	return isAddress || shortReference().MatchString(name)
}

// FetchPull gets the pull request that a reference names, and records its commits.
func FetchPull(ctx context.Context, w *workspace.Workspace, reference string) (*PullRequest, error) {
	review, err := locatePull(ctx, w, reference)
	if err != nil {
		return nil, err
	}
	if review.Head, err = lineage.FetchHead(ctx, w, review.Remote, forge.HeadRefs(review.Number)...); err != nil {
		return nil, err
	}
	if review.Head.Ref == "" {
		return nil, problem.New(problem.Failed, problem.NotFound, "%s has no pull request %d", review.Remote, review.Number)
	}
	return review, txn.RecordPull(ctx, w, review.Head)
}

// locatePull finds the number and the remote of a reference.
func locatePull(ctx context.Context, w *workspace.Workspace, reference string) (*PullRequest, error) {
	if match := shortReference().FindStringSubmatch(reference); match != nil {
		branches, err := trunk.List(ctx, w)
		if err != nil {
			return nil, err
		}
		remote := branches.TrunkRemote()
		if remote == "" {
			err = problem.New(problem.Failed, problem.NotFound, "this repository has no remote to get %s from", reference)
		}
		number, _ := strconv.Atoi(match[1])
		return &PullRequest{Number: number, Remote: remote}, err
	}

	wanted, number, _ := forge.ParsePullAddress(reference)
	remotes, err := w.Repo.RemoteNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the remotes: %w", err)
	}
	for _, remote := range remotes {
		found, err := forge.Locate(ctx, w.Repo, remote)
		if err != nil {
			return nil, err
		}
		if found.Host == wanted.Host && found.Is(wanted.Path) {
			return &PullRequest{Number: number, Remote: remote}, nil
		}
	}
	return nil, problem.New(problem.Failed, problem.NotFound, "no remote of this repository is %s/%s", wanted.Host, wanted.Path).
		Hint(problem.RunOn("if it is the same under another address", "worktree", "pr:"+strconv.Itoa(number)))
}

// planPullBranch plans the branch for a pull request. It reuses the branch of an earlier checkout, or
// starts a new branch at the pull request's head.
func (c *creation) planPullBranch(ctx context.Context, v *view.View, branches *trunk.Branches, intent *journal.CreateIntent) error {
	review := c.Pull
	intent.Branch = c.Name
	intent.Base = review.Head.Ref
	intent.Head = branches.Tip(c.Name)
	if intent.Head != "" {
		return errors.Join(v.CheckBranchFree(c.Name), c.checkIsPullBranch(ctx, c.Name))
	}
	intent.Head = review.Head.Commit
	intent.NewBranch = true
	intent.Remote = review.Remote
	c.record.Review = state.Review{Number: review.Number, MayBeFromFork: true}
	c.record.Footing.StandsOn = review.Head.Commit
	return nil
}

// checkIsPullBranch refuses a branch that has a name like pr-12, but was not made for this pull request.
func (c *creation) checkIsPullBranch(ctx context.Context, branch string) error {
	branches, err := trunk.List(ctx, c.w)
	if err != nil {
		return err
	}
	if branches.Record(branch).Review.Number == c.Pull.Number && branches.Settings[branch].Get("remote") == c.Pull.Remote {
		return nil
	}
	return problem.New(problem.Refused, problem.Exists, "%s exists, and is no checkout of the pull request %d of %s", c.Name, c.Pull.Number, c.Pull.Remote).
		Hint(problem.Shell("rename it", "git", "branch", "--move", c.Name, c.Name+"-old"))
}
