package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/inspect"
	"github.com/activework/activework/internal/worktree/remove"
)

// FinishRequest says which pull request to merge, and how.
type FinishRequest struct {
	Name   string
	Method forge.Method
	// Wait is how long to wait for checks, approvals, a merge queue, or a forge that is down.
	Wait time.Duration
	// NoChecks looks only at the checks that the forge itself requires.
	NoChecks bool
	// Allow names a commit whose history may be merged, although some of it is not the branch's own.
	Allow  string
	DryRun bool
	// Check, if set, may refuse the branch. It is called before each try at the merge.
	Check func(branch string) error
}

// Finished is the result of Finish.
type Finished struct {
	// Number is 0 if no pull request is known.
	Number int
	// Merged is set if the work is on the pull request's base. MergedNow is set if this command merged it.
	Merged, MergedNow bool
	Outcome           result.Outcome
}

// finishing is one request being carried out.
type finishing struct {
	*branch
	FinishRequest
	Finished
	pull forge.Pull
	// head is the only commit that may be merged.
	head string
	// forgeFailed is set if the work has landed, but the forge could not be asked about it.
	forgeFailed bool
	patience    patience
}

// Finish merges a branch's pull request, unless it is merged already. Then it deletes the remote branch, the
// worktree and the local branch. The local branch goes last, so that a repeated command can finish the job.
func Finish(ctx context.Context, w *workspace.Workspace, req FinishRequest) (*Finished, error) {
	p := newPatience(w, req)
	var b *branch
	err := p.retry(ctx, func(ctx context.Context) (err error) {
		b, err = load(ctx, w, req.Name, "finish", req.DryRun)
		return err
	})
	if err != nil {
		return nil, err
	}
	f := &finishing{branch: b, FinishRequest: req, patience: p}
	if b.name == "" {
		if b.target.Found() {
			return nil, problem.New(problem.Failed, problem.NotFound, "%s has no branch, and so no pull request", b.target.Name).
				Hint(problem.RunOn("to take it away", "release-and-cleanup", b.target.Name))
		}
		return &f.Finished, nil
	}
	for _, step := range []func(context.Context) error{p.patiently(f.findPull), f.merge, p.patiently(f.retargetChildren), p.patiently(f.deletePushed), f.remove} {
		if err := step(ctx); err != nil {
			return &f.Finished, err
		}
	}
	return &f.Finished, nil
}

// findPull looks up the pull request, and refuses if it lacks any of the work.
func (f *finishing) findPull(ctx context.Context) error {
	found := false
	var err error
	switch number := f.family.Record(f.name).Review.Number; {
	case f.hub.Forge == nil:
	case number != 0:
		f.pull.Number, found = number, true
		err = f.refreshPull(ctx)
	default:
		f.pull, found, err = f.branch.pull(ctx)
	}
	if (err != nil || !found || f.pull.State == forge.Closed) && f.family.HasLanded(ctx, f.name) {
		if err != nil {
			f.forgeFailed = true
			f.w.Log.Warn("pull requests were not looked at: "+err.Error(), problem.From(err).Hints...)
		}
		f.pull = forge.Pull{State: forge.Merged, Head: f.tip, Base: f.family.RemoteTrunk()}
		return f.checkLandedOnRemote(ctx)
	}
	switch {
	case err != nil:
		return err
	case !found && f.family.IsPartOf(ctx, f.name, f.family.Parent(ctx, f.name)):
		return problem.New(problem.Refused, problem.Unlanded, "%s has nothing that its parent %s lacks", f.name, f.family.Parent(ctx, f.name)).
			Hint(problem.RunOn("if it was merged there", "release-and-cleanup", f.target.Name, "--delete-branch"))
	case f.hub.Forge == nil:
		return problem.New(problem.Refused, problem.Unlanded, "%s has not landed, and merging its pull request takes %s: merge it on the web, and finish again", f.name, f.hub.Repository.Needs()).
			Hint(problem.RunOn("if it was merged with other changes", "release-and-cleanup", f.target.Name))
	case !found:
		return problem.New(problem.Refused, problem.Unlanded, "%s has no pull request", f.name).Hint(problem.RunOn("open one", "pr", f.target.Name))
	case f.pull.State == forge.Closed:
		return problem.New(problem.Refused, problem.Unlanded, "The pull request %d was closed without a merge", f.pull.Number).
			Hint(problem.RunOn("open a new one", "pr", f.target.Name))
	}
	f.Number = f.pull.Number
	f.head = f.pull.Head
	if f.pull.IsOpen() && f.pushed.Tip != "" && f.family.Record(f.name).Review.Number == 0 {
		f.head = f.pushed.Tip // A forge takes a moment to notice a push.
	}
	if err := f.checkAllPushed(ctx); err != nil {
		return err
	}
	return f.checkNothingLeftOut(ctx)
}

// checkNothingLeftOut calls lineage.CheckNothingLeftOut, unless the method is a squash. Even a rebase is refused,
// because the forge's rebase would bring the parent's work back.
func (f *finishing) checkNothingLeftOut(ctx context.Context) error {
	if !f.pull.IsOpen() || f.Method == forge.Squash {
		return nil
	}
	start, err := f.family.Start(ctx)
	if err != nil {
		return err
	}
	squash := problem.RunOn("squash it", "finish", f.target.Name, "--squash")
	return lineage.CheckNothingLeftOut(ctx, f.w.Repo, f.name, f.head, start.Commit, squash)
}

// checkLandedOnRemote refuses work that has landed only on the local trunk. Until trunk is pushed, other people can
// get the work only from the remote branch.
func (f *finishing) checkLandedOnRemote(ctx context.Context) error {
	judge := f.family.ReadOnlyJudge()
	upstream := f.family.Refs[git.Remotes+f.hub.Remote+"/"+f.family.RemoteTrunk()].OID
	judge.Trunk.Tips = []string{upstream}
	subject := f.family.Subject(f.name)
	if upstream != "" && judge.VerdictOn(ctx, subject).State == landed.Landed {
		return nil
	}
	return problem.New(problem.Refused, problem.Unlanded, "%s has landed on %s here, but that has not been pushed", f.name, f.family.Trunk).
		Hint(problem.Shell("push it", "git", "push", f.hub.Remote, f.family.TrunkRefspec()))
}

func (f *finishing) checkAllPushed(ctx context.Context) error {
	changed, err := f.uncommitted(ctx)
	if err != nil {
		return err
	}
	if len(changed) > 0 && f.pull.IsOpen() { // After a merge, the removal's own guards check this.
		return problem.New(problem.Refused, problem.Dirty, "%s has uncommitted work: %s", f.target.Name, text.FirstFew(changed)).
			Hint(problem.RunOn("commit it, then", "pr", f.target.Name))
	}

	head, err := f.w.Repo.ExistingCommits(ctx, []string{f.head})
	if err != nil {
		return err
	}
	if len(head) == 0 {
		return f.refuseNewCommit()
	}
	unpushed, err := f.w.Repo.Picks(ctx, f.tip, f.head)
	if err != nil || len(unpushed) == 0 || !f.pull.IsOpen() && f.family.HasLanded(ctx, f.name) {
		return err
	}
	var ids []string
	for _, commit := range slices.Backward(unpushed) {
		ids = append(ids, text.ShortID(commit.OID))
	}
	refusal := problem.New(problem.Refused, problem.Unlanded, "%s has %s that the pull request %d lacks: %s", f.name, text.Count(len(ids), "commit"), f.pull.Number, text.FirstFew(ids))
	switch {
	case f.pull.IsOpen():
		return refusal.Hint(problem.RunOn("push them", "pr", f.target.Name))
	case f.tip == f.family.Record(f.name).Pull.Head:
		return refusal.Detail("note", "someone rewrote the branch before it was merged").
			Hint(problem.RunOn("if their version will do", "release-and-cleanup", f.target.Name, "--delete-branch"))
	}
	return refusal.Hint(problem.RunOn("keep only what is new", "sync", f.target.Name), problem.RunOn("then", "pr", f.target.Name))
}

func (f *finishing) refuseNewCommit() error {
	return problem.New(problem.Refused, problem.Behind, "The pull request %d has a new commit, so it was not merged", f.pull.Number).
		Hint(problem.RunOn("look at it", "sync", f.target.Name))
}

// refreshPull reads the pull request afresh. After an error, it stays as it was.
func (f *finishing) refreshPull(ctx context.Context) error {
	pull, err := lineage.AskForge(ctx, f.w, func(ctx context.Context) (forge.Pull, error) { return f.hub.Numbered(ctx, f.pull.Number) })
	if err == nil {
		f.pull = f.family.WithRecordedChecks(f.name, pull)
	}
	return err
}

// retargetChildren points the branches and pull requests that are stacked on this branch at its base. A forge
// would close a pull request whose base is deleted.
func (f *finishing) retargetChildren(ctx context.Context) error {
	if f.DryRun {
		return nil
	}
	if f.hub.Forge != nil && !f.forgeFailed && f.pushed.Remote == f.hub.Remote {
		children, err := lineage.AskForge(ctx, f.w, func(ctx context.Context) ([]forge.Pull, error) { return f.hub.Into(ctx, f.pushed.Branch) })
		if err != nil {
			return err
		}
		for _, child := range children {
			if err := f.edit(ctx, child.Number, forge.Proposal{Base: f.pull.Base}); err != nil {
				return fmt.Errorf("retarget the pull request %d: %w", child.Number, err)
			}
			f.w.Log.Info(fmt.Sprintf("The pull request %d now goes into %s", child.Number, f.pull.Base))
		}
	}

	heir := f.family.ParentBranch(cmp.Or(f.family.Parent(ctx, f.name), f.family.Trunk))
	for _, child := range f.children() {
		work, err := f.family.WorkOf(ctx, child, f.family.Tip(child))
		if err != nil {
			return err
		}
		record := f.family.Record(child)
		record.Footing = f.family.Footing(child)
		record.Footing.Parent = heir
		record.Footing.MoveTo(cmp.Or(work.Fork, record.Footing.StandsOn))
		if err := txn.SaveBranch(ctx, f.w, child, record); err != nil {
			return err
		}
		f.w.Log.Info(child+" is now stacked on "+cmp.Or(heir.BranchName(), f.family.Trunk), problem.RunOn("move it there", "sync", f.view.NameOfBranch(child)))
	}
	f.w.Step("children retargeted")
	return nil
}

func (f *finishing) children() []string {
	return view.Select(f.family.Local(), func(other string) bool {
		return f.family.RecordedParent(other) == f.name && !f.family.HasLostParent(other) && f.family.CheckRecord(other) == nil
	})
}

// deletePushed deletes the remote's branch, if that is still at the commit that has landed.
func (f *finishing) deletePushed(ctx context.Context) error {
	remote := f.pushed.String()
	landedThere := f.pushed.Tip == f.pull.Head
	if !landedThere && f.Number == 0 && f.pushed.Tip != "" { // Without a pull request, only content can tell.
		landedThere = f.family.ReadOnlyJudge().VerdictOnCommit(ctx, f.pushed.Tip).State == landed.Landed
	}
	switch {
	case f.pushed.Tip == "" && f.DryRun:
		return nil
	case f.pushed.Tip == "":
		return f.w.Repo.SetTrackingBranch(ctx, f.pushed.Remote, f.pushed.Branch, "")
	case !landedThere:
		f.w.Log.Warn(remote + " stays: it has commits that were not merged")
		return nil
	case f.forgeFailed || f.hub.Forge == nil && len(f.children()) > 0:
		f.w.Log.Warn(remote + " stays: deleting it might close the pull requests that are stacked on it")
		return nil
	case f.DryRun:
		f.w.Log.Info("Would delete " + remote)
		return nil
	}

	_, err := f.push(ctx, "")
	if rejection, rejected := errors.AsType[*git.Rejection](err); rejected { // The forge may have deleted it just now.
		if head, err := lineage.FetchHead(ctx, f.w, f.pushed.Remote, git.Heads+f.pushed.Branch); err == nil && head.Ref == "" {
			return f.w.Repo.SetTrackingBranch(ctx, f.pushed.Remote, f.pushed.Branch, "")
		}
		f.w.Log.Warn(remote + " stays: " + rejection.Error())
		return nil
	}
	if err != nil {
		return fmt.Errorf("delete %s: %w", remote, err)
	}
	f.w.Log.Info("Deleted " + remote)
	f.w.Step("remote branch deleted")
	return nil
}

// remove releases the claim, and removes the worktree and the branch under the guards.
func (f *finishing) remove(ctx context.Context) (err error) {
	req := remove.Request{Release: new(claim.ReleaseRequest), DryRun: f.DryRun}
	req.Landed = inspect.LandedCommit{Tip: f.tip, Proof: "landed on " + f.pull.Base}
	if f.Number != 0 {
		req.Landed.Proof = fmt.Sprintf("merged into %s as pull request %d", f.pull.Base, f.Number)
	}
	f.Outcome, err = remove.Target(ctx, f.view, f.target, req)
	return err
}
