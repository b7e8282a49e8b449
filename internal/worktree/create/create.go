// Package create makes a worktree together with its branch and its claim.
//
// Start reading at Create. It registers the worktree under the repository's lock (begin), and then
// checks the files out and runs the set-up hooks without the lock (finish). A failed checkout is
// rolled back through the journal.
//
// Code is "unread" if it may come from a fork and the user has not vouched for it with --trusted.
// Unread code gets no hooks, no spare and no ignored files. See unread.go.
package create

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/hook"
)

// Request describes a worktree and its claim.
type Request struct {
	Name  string
	Claim claim.Request
	// Base is the revision that a new branch starts from. The default is trunk.
	// A branch that starts from Base tracks nothing, even if Base is a remote branch.
	Base string
	// Parent is the branch or the tag that the new branch is built on. It is needed if Base is only its commit.
	Parent string
	// Allow names a commit whose history the branch may start from, although someone has taken some of it off the remote.
	Allow string
	Fetch bool
	// Carry moves the uncommitted work of the caller's checkout into the worktree, which must be new.
	Carry bool
	// FindSetUp finds the files that Carry leaves in the main checkout. It may be nil.
	FindSetUp SetUpFinder
	// Branch overrides the branch's name. The branch and the worktree must then be new.
	Branch string
	// Marks are added to the environment of the set-up hooks, so that the processes they start can be found later.
	Marks []string

	// Pull is the pull request to check out, or nil.
	Pull *PullRequest
	// Trusted is --trusted. It vouches for the pull request's head, or without a pull request for the worktree's HEAD.
	Trusted bool

	// fetched is set once the remote has been fetched from.
	fetched bool
	// fetchedBase is the commit of Base, if Base is a pull request's ref that we have just fetched.
	// Otherwise it is "".
	fetchedBase string
	// remote is the remote whose branch the caller named, or "".
	remote string
}

// Created is a worktree that is ready to work in.
type Created struct {
	view.Site
	Tree  *view.Tree
	Claim *view.Claim
	// Base is the ref that the branch started from, if that is known.
	Base string
	// Existed is set if the worktree was there before, and was only claimed.
	Existed bool
	// NewBranch is set if the branch was created together with the worktree.
	NewBranch bool
}

// maxWaits is how often Create waits for another command that is creating the same worktree.
const maxWaits = 3

// Create makes a worktree, its branch and its claim, or none of them. If a set-up hook fails, all
// three stay, and Create returns the hook's error together with the result.
func Create(ctx context.Context, w *workspace.Workspace, req Request) (*Created, error) {
	if req.Name == "" && w.DefaultName != "" {
		req.Name = w.DefaultName
		w.Log.Info("Using " + req.Name + " (from BRANCH)")
	}
	if err := req.checkNames(w); err != nil {
		return nil, err
	}
	work, err := req.findWorkToCarry(ctx, w)
	if err != nil {
		return nil, err
	}
	if err := req.fetch(ctx, w); err != nil {
		return nil, err
	}
	if err := req.splitRemote(ctx, w); err != nil {
		return nil, err
	}
	done, err := req.reserveClaim(ctx, w)
	if err != nil {
		return nil, err
	}
	defer done()

	for waits := 0; ; waits++ {
		c := &creation{Request: req, w: w, work: work}
		err := txn.Change(ctx, w, c.begin)
		switch {
		case c.entry != nil:
			return c.finish(ctx, err)
		case err != nil:
			return nil, err
		case c.otherCreation == nil:
			return c.created, c.finishExisting(ctx)
		case waits == maxWaits:
			return nil, c.otherCreation.UnfinishedError()
		}
		if err := c.otherCreation.Wait(ctx); err != nil {
			return nil, err
		}
	}
}

func (req Request) checkNames(w *workspace.Workspace) error {
	if err := workspace.CheckName(req.Name); err != nil {
		return err
	}
	return workspace.CheckName(cmp.Or(req.Branch, w.BranchFor(req.Name)))
}

// Check returns the refusal that Create would give for a new worktree, if any. It changes nothing.
func Check(ctx context.Context, w *workspace.Workspace, req Request) error {
	if err := req.checkNames(w); err != nil {
		return err
	}
	v, err := view.Load(ctx, w)
	if err != nil {
		return err
	}
	c := &creation{Request: req, w: w, onlyChecks: true}
	target, err := c.findExisting(ctx, v)
	if err != nil {
		return err
	}
	if _, err := claim.Prepare(ctx, v, target, req.Claim, "worktree"); err != nil {
		return err
	}
	if err := c.chooseBranch(ctx, v, new(journal.CreateIntent)); err != nil {
		return err
	}
	if err := w.CheckPlacement(); err != nil {
		return err
	}
	return v.CheckRoom(disk.Real(w.PathFor(req.Name)))
}

// creation is one attempt to carry out a request. Create makes another attempt after waiting for another command.
type creation struct {
	Request
	w        *workspace.Workspace
	prepared claim.Prepared
	created  *Created
	// work is nil without Carry.
	work *carrying
	// onlyChecks is set if nothing may be changed.
	onlyChecks bool
	// record is for a new branch.
	record state.Branch
	// fastForwardFrom is the tip of an existing branch that is to be fast-forwarded to its remote, or "".
	fastForwardFrom string
	// entry is this creation's journal entry. It is nil until a new worktree is being registered.
	entry *journal.Entry
	// otherCreation is the journal entry of another command that is still creating this worktree for the same owner.
	otherCreation *journal.Entry
	// tookPrepared is set if the files came from a spare in which the prepare hook has already run.
	tookPrepared bool
	// unread is set if the new worktree's commit has unread code.
	unread bool
}

// begin does the part that needs the lock: it claims an existing worktree, or registers a new one.
func (c *creation) begin(ctx context.Context, tx *txn.Tx) error {
	target, err := c.findExisting(ctx, tx.View)
	if err != nil {
		return err
	}
	if c.prepared, err = claim.Prepare(ctx, tx.View, target, c.Claim, "worktree"); err != nil {
		return err
	}
	if target.Tree == nil {
		return c.register(ctx, tx)
	}
	if c.otherCreation = tx.UnfinishedAt(target.Tree.Path); c.otherCreation != nil {
		return nil
	}
	if c.Pull != nil {
		if err := c.checkIsPullBranch(ctx, target.Tree.WorkBranch()); err != nil {
			return err
		}
	}
	return c.claimExisting(ctx, tx, target.Tree)
}

// register records a new worktree in the journal and in git. An earlier claim on the name stays
// untouched until the files are checked out, so that a rollback does not have to restore it.
func (c *creation) register(ctx context.Context, tx *txn.Tx) error {
	if err := c.w.CheckPlacement(); err != nil {
		return err
	}
	intent := &journal.CreateIntent{
		Name:     c.Name,
		Path:     disk.Real(c.w.PathFor(c.Name)),
		Claim:    c.prepared.ID,
		HadClaim: len(c.prepared.Replaces) > 0,
		Lock:     c.prepared.LockReason(time.Now()),
	}
	if c.Claim.Run != "" {
		intent.Task = c.Name
	}
	if err := c.chooseBranch(ctx, tx.View, intent); err != nil {
		return err
	}
	tree, entry, err := tx.Register(ctx, intent, c.record)
	c.entry = entry
	if err != nil {
		return err
	}
	if err := c.fastForward(ctx, intent); err != nil {
		return err
	}
	c.created = &Created{Tree: tree, Base: intent.Base, NewBranch: intent.NewBranch}
	if intent.HadClaim {
		return nil
	}
	return c.writeClaim(tx, tree)
}

func (c *creation) writeClaim(tx *txn.Tx, tree *view.Tree) error {
	written, err := c.prepared.Write(tx, tree)
	if err != nil {
		return err
	}
	c.created.Tree = tree
	c.created.Claim = written
	c.created.Site = tx.SiteOf(tree)
	return nil
}

// replaceEarlierClaim writes the claim in place of the earlier one, now that the files are checked
// out. The lock was released meanwhile, so it checks the claim again first.
func (c *creation) replaceEarlierClaim(ctx context.Context, tx *txn.Tx) error {
	tree := tx.Current(c.created.Tree)
	if tree == nil {
		return view.NotFound(c.Name)
	}
	concerned := func(other *view.Claim) bool {
		return other.ID == c.prepared.ID || other.Tree == tree || slices.ContainsFunc(c.prepared.Replaces, other.Same)
	}
	target := view.Target{Name: c.Name, Claims: view.Select(tx.Claims, concerned)}
	prepared, err := claim.Prepare(ctx, tx.View, target, c.Claim, "worktree")
	if err != nil {
		return err
	}
	c.prepared = prepared
	return c.writeClaim(tx, tree)
}

// finish checks the files out and runs the set-up, outside the lock. Err is the result of begin. If
// begin or the checkout has failed, finish rolls the creation back.
func (c *creation) finish(ctx context.Context, err error) (*Created, error) {
	defer c.entry.Leave()
	intent := c.entry.Intent.Create
	if err == nil {
		err = c.populate(ctx, intent)
	}
	if err == nil {
		err = c.work.plan(ctx, c.created.Tree)
	}
	if err == nil && intent.HadClaim {
		err = txn.Change(ctx, c.w, c.replaceEarlierClaim)
	}
	if err == nil && !c.unread {
		err = markNeedsSetUp(c.w, c.created.Tree)
	}
	if err != nil {
		c.work.close()
		return nil, errors.Join(fmt.Errorf("create %s: %w", c.Name, err), txn.RollBack(ctx, c.w, c.entry))
	}
	// The creation is still in the journal, so a kill before any work has moved rolls it back. The set-up comes
	// afterwards, because it must see a changed manifest.
	err = c.work.run(ctx)
	c.work.close()
	if err := c.entry.Done(); err != nil {
		return nil, err
	}
	defer refillSparesInBackground(ctx, c.w)
	if err == nil {
		err = c.setUp(ctx)
	}
	if err != nil {
		return c.created, fmt.Errorf("%s was created, but %w", intent.Path, err)
	}
	return c.created, nil
}

func (c *creation) setUp(ctx context.Context) error {
	switch {
	case c.unread && c.Pull != nil && !c.created.NewBranch: // The caller updates the branch next, and warns then.
		return nil
	case c.unread:
		warnOfUnread(c.w, c.created.Name)
		return nil
	case c.tookPrepared && !c.Carry: // A spare was prepared without the carried work.
		return runSetUpHooks(ctx, c.w, c.created.Tree, c.site(), hook.PostCreate)
	}
	return runSetUpHooks(ctx, c.w, c.created.Tree, c.site(), hook.Prepare, hook.PostCreate)
}

func (c *creation) site() view.Site {
	site := c.created.Site
	site.Marks = c.Marks
	return site
}
