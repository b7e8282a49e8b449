package lineage

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
)

// Family is the branches of a repository and their notes, at one moment.
type Family struct {
	*trunk.Branches
	Notes map[string]Notes
	view  *view.View
	repo  *git.Repo
}

// Read adds the notes to the branches.
func Read(ctx context.Context, v *view.View, branches *trunk.Branches) (*Family, error) {
	notes, err := ReadNotes(ctx, v.Workspace.Repo)
	return &Family{Branches: branches, Notes: notes, view: v, repo: v.Workspace.Repo}, err
}

// In returns the same family, but reads objects from another repository, such as that of a dry run.
func (f *Family) In(repo *git.Repo) *Family {
	copied := *f
	copied.repo = repo
	return &copied
}

// HasLanded reports whether a branch has landed. If there is no local branch, it judges the remote branch.
func (f *Family) HasLanded(ctx context.Context, branch string) bool {
	if f.Tip(branch) == "" {
		return f.ReadOnlyJudge().VerdictOnCommit(ctx, f.RemoteBranchOf(branch).Tip).OnTrunk()
	}
	subject := f.Subject(branch, f.view.OurBranch(ctx, branch))
	return f.ReadOnlyJudge().VerdictOn(ctx, subject).State == landed.Landed
}

// NewestTip returns a branch's commit. If the branch is merely behind its remote branch, it
// returns the remote branch's commit.
func (f *Family) NewestTip(ctx context.Context, branch string) (string, error) {
	local, pushed := f.Tip(branch), f.RemoteBranchOf(branch).Tip
	if local == "" || pushed == "" || local == pushed {
		return cmp.Or(local, pushed), nil
	}
	behind, err := f.repo.IsAncestor(ctx, local, pushed)
	if !behind {
		return local, err
	}
	incoming, err := f.Incoming(ctx, branch, pushed)
	if len(incoming.Outdated) > 0 && len(incoming.Foreign) == 0 { // The local branch dropped those commits on purpose.
		return local, err
	}
	return pushed, err
}

// Fork returns the commit at which a stacked branch's own work starts. That is the newest commit in tip's history
// that a parent has or once had, and that onto does not contain. It returns "" if there is none.
func (f *Family) Fork(ctx context.Context, repo *git.Repo, branch, tip, onto string) (string, error) {
	parent := f.RecordedParent(ctx, branch)
	if parent == "" {
		return "", nil
	}
	former := slices.Concat(f.Notes[branch].Forks, []string{f.view.Ledger.Branches[branch].Fork})
	if parent != f.Trunk {
		reflog, err := f.repo.Reflog(ctx, parent)
		if err != nil {
			return "", err
		}
		former = append(former, f.Tip(parent), f.RemoteBranchOf(parent).Tip)
		for _, entry := range reflog {
			former = append(former, entry.OID)
		}
	}
	own, err := f.readBranchLog(ctx, branch)
	if err != nil {
		return "", err
	}
	commits, err := repo.Picks(ctx, tip, onto)
	if err != nil {
		return "", err
	}

	// The parent may once have contained the branch's own commits. Those must not count as the parent's.
	fork := ""
	withOwn := map[string]bool{}
	for _, commit := range commits {
		withOwn[commit.OID] = own.madeHere[commit.OID] || slices.ContainsFunc(commit.Parents, func(below string) bool { return withOwn[below] })
		if slices.Contains(former, commit.OID) && !withOwn[commit.OID] {
			fork = commit.OID
		}
	}
	return fork, nil
}

// HasOnlyRemoteCommits reports whether a branch was checked out from a remote or a pull request, and has no other commits.
func (f *Family) HasOnlyRemoteCommits(ctx context.Context, branch string) (bool, error) {
	theirs := f.Notes[branch].PullHead
	if ours := f.view.OurBranch(ctx, branch); theirs == "" && ours != nil && ours.Fork == "" {
		theirs = f.RemoteBranchOf(branch).Tip
	}
	if theirs == "" {
		return false, nil
	}
	own, err := f.readBranchLog(ctx, branch)
	if err != nil || len(own.madeHere) > 0 && f.Notes[branch].PullHead == "" {
		return false, err
	}
	return f.repo.IsAncestor(ctx, f.Tip(branch), theirs)
}

// IsBehindParent reports whether a stacked branch needs a sync. Either it lacks its parent's newest commit, or
// it is still built on a parent that has landed or is gone. An error counts as no.
func (f *Family) IsBehindParent(ctx context.Context, branch, parent string) bool {
	if parent != "" {
		newest, err := f.NewestTip(ctx, parent)
		if err != nil || f.Protected(parent) {
			return false
		}
		current, err := f.repo.IsAncestor(ctx, newest, f.Tip(branch))
		return !current && err == nil
	}
	if f.RecordedParent(ctx, branch) == "" {
		return false
	}
	start, _ := f.Start(ctx)
	fork, _ := f.Fork(ctx, f.repo, branch, f.Tip(branch), start.Commit)
	return fork != ""
}

// IsPartOf reports whether a parent contains the whole branch, as after a merge into the
// parent. An error counts as no.
func (f *Family) IsPartOf(ctx context.Context, branch, parent string) bool {
	if parent == "" {
		return false
	}
	newest, _ := f.NewestTip(ctx, parent)
	isPart, _ := f.repo.IsAncestor(ctx, f.Tip(branch), newest)
	return isPart
}
