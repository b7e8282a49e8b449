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

// In returns the same family, read through a repository that may have more objects, as in a dry run.
func (f *Family) In(repo *git.Repo) *Family {
	view := *f
	view.repo = repo
	return &view
}

// HasLanded reports whether a branch has, here or, if it is only there, on the remote.
func (f *Family) HasLanded(ctx context.Context, branch string) bool {
	if f.Tip(branch) == "" {
		return f.JudgeCommit(ctx, f.CopyOf(branch).Tip, true).OnTrunk()
	}
	subject := f.Subject(branch, f.view.OurBranch(ctx, branch))
	return f.Judge(true).Verdicts(ctx, []landed.Branch{subject})[0].State == landed.Landed
}

// Newest returns a branch's commit, or that of its remote's copy if the branch is only behind that.
func (f *Family) Newest(ctx context.Context, branch string) (string, error) {
	local, pushed := f.Tip(branch), f.CopyOf(branch).Tip
	if local == "" || pushed == "" || local == pushed {
		return cmp.Or(local, pushed), nil
	}
	behind, err := f.repo.IsAncestor(ctx, local, pushed)
	if !behind {
		return local, err
	}
	incoming, err := f.Incoming(ctx, branch, pushed)
	if len(incoming.Outdated) > 0 && len(incoming.Foreign) == 0 { // It has dropped those commits.
		return local, err
	}
	return pushed, err
}

// Fork returns the newest commit in tip's history that is a parent's, as it is or as it
// once was, and is not in the history of onto. It is "" if there is none.
func (f *Family) Fork(ctx context.Context, repo *git.Repo, branch, tip, onto string) (string, error) {
	parent := f.Recorded(ctx, branch)
	if parent == "" {
		return "", nil
	}
	former := slices.Concat(f.Notes[branch].Forks, []string{f.view.Ledger.Branches[branch].Fork})
	if parent != f.Trunk {
		reflog, err := f.repo.Reflog(ctx, parent)
		if err != nil {
			return "", err
		}
		former = append(former, f.Tip(parent), f.CopyOf(parent).Tip)
		for _, entry := range reflog {
			former = append(former, entry.OID)
		}
	}
	own, err := f.madeOn(ctx, branch)
	if err != nil {
		return "", err
	}
	commits, err := repo.Picks(ctx, tip, onto)
	if err != nil {
		return "", err
	}

	// A parent may once have held the branch's own commits, which must not be lost with it.
	fork := ""
	withOwn := map[string]bool{}
	for _, commit := range commits {
		withOwn[commit.OID] = own.commits[commit.OID] || slices.ContainsFunc(commit.Parents, func(below string) bool { return withOwn[below] })
		if slices.Contains(former, commit.OID) && !withOwn[commit.OID] {
			fork = commit.OID
		}
	}
	return fork, nil
}

// OnlyReviewed reports whether a branch was taken from a remote or a pull request, and has nothing besides.
func (f *Family) OnlyReviewed(ctx context.Context, branch string) (bool, error) {
	theirs := f.Notes[branch].Reviewed
	if ours := f.view.OurBranch(ctx, branch); theirs == "" && ours != nil && ours.Fork == "" {
		theirs = f.CopyOf(branch).Tip
	}
	if theirs == "" {
		return false, nil
	}
	own, err := f.madeOn(ctx, branch)
	if err != nil || len(own.commits) > 0 && f.Notes[branch].Reviewed == "" {
		return false, err
	}
	return f.repo.IsAncestor(ctx, f.Tip(branch), theirs)
}

// HasOutgrownParent reports whether a stacked branch no longer stands on the newest
// commit of its parent, or stands on one that has ended. After an error it says no.
func (f *Family) HasOutgrownParent(ctx context.Context, branch, parent string) bool {
	if parent != "" {
		newest, err := f.Newest(ctx, parent)
		if err != nil || f.Protected(parent) {
			return false
		}
		current, err := f.repo.IsAncestor(ctx, newest, f.Tip(branch))
		return !current && err == nil
	}
	if f.Recorded(ctx, branch) == "" {
		return false
	}
	start, _ := f.Start(ctx)
	fork, _ := f.Fork(ctx, f.repo, branch, f.Tip(branch), start.Commit)
	return fork != ""
}

// IsPartOf reports whether a parent has all of a branch, as once the branch was merged into it. After an error it says no.
func (f *Family) IsPartOf(ctx context.Context, branch, parent string) bool {
	if parent == "" {
		return false
	}
	newest, _ := f.Newest(ctx, parent)
	isPart, _ := f.repo.IsAncestor(ctx, f.Tip(branch), newest)
	return isPart
}
