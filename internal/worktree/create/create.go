// Package create makes worktrees.
package create

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/hook"
)

// Request describes a worktree and its claim.
type Request struct {
	Name  string
	Claim claim.Request
	// Base is the revision that a new branch starts from. The default is trunk.
	Base string
	// Parent is the branch that it is stacked on, if Base is a commit of that.
	Parent string
	Fetch  bool
	// Branch overrides the branch's name. The branch and the worktree must then be new.
	Branch string
	// Marks are added to the environment of the post_create hook, to find what it starts.
	Marks []string

	// Review is the pull request to check out, or nil.
	Review *Review
	// Trusted vouches for that pull request's head, or else for the code that the worktree has.
	Trusted bool

	// fetched is set once the remote has been fetched from.
	fetched bool
	// fetchedBase is the commit of a base that only the remote has a ref for, or "".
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
	// NewBranch is set if the branch was made for it.
	NewBranch bool
}

// maxWaits bounds how often a call waits for another that is creating the same worktree.
const maxWaits = 3

// Create makes a worktree, its branch and its claim, or none of them. A failed
// post_create hook keeps them, and its error is returned together with the result.
func Create(ctx context.Context, w *workspace.Workspace, req Request) (*Created, error) {
	if req.Name == "" && w.DefaultName != "" {
		req.Name = w.DefaultName
		w.Log.Info("Using " + req.Name + " (from BRANCH)")
	}
	if err := req.checkNames(w); err != nil {
		return nil, err
	}
	if err := req.fetch(ctx, w); err != nil {
		return nil, err
	}
	if err := req.splitRemote(ctx, w); err != nil {
		return nil, err
	}
	done, err := req.reserve(ctx, w)
	if err != nil {
		return nil, err
	}
	defer done()

	for waits := 0; ; waits++ {
		c := &creation{Request: req, w: w}
		err := txn.Change(ctx, w, c.begin)
		switch {
		case c.entry != nil:
			return c.finish(ctx, err)
		case err != nil:
			return nil, err
		case c.rival == nil:
			return c.created, c.finishExisting(ctx)
		case waits == maxWaits:
			return nil, c.rival.Unfinished()
		}
		if err := c.rival.Wait(ctx); err != nil {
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

// Check returns what would refuse a request for a new worktree. It changes nothing.
func Check(ctx context.Context, w *workspace.Workspace, req Request) error {
	if err := req.checkNames(w); err != nil {
		return err
	}
	v, err := view.Load(ctx, w)
	if err != nil {
		return err
	}
	c := &creation{Request: req, w: w}
	target, err := c.existing(ctx, v)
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

// creation is one try at a request.
type creation struct {
	Request
	w        *workspace.Workspace
	prepared claim.Prepared
	created  *Created
	// notes are kept about a new branch. behind is where an old one is, if that is to catch up with its remote.
	notes  lineage.Notes
	behind string
	// entry is the recorded intent, once a new worktree has been begun.
	entry *journal.Entry
	// rival is the intent of the same owner's other command, which is creating this worktree.
	rival *journal.Entry
	// tookPrepared is set if the files are those of a spare in which the prepare hook has run.
	tookPrepared bool
	// unread is set if a new worktree's commit holds unread code.
	unread bool
}

// begin does the part that needs the lock: it claims an existing worktree, or registers a new one.
func (c *creation) begin(ctx context.Context, tx *txn.Tx) error {
	target, err := c.existing(ctx, tx.View)
	if err != nil {
		return err
	}
	if c.prepared, err = claim.Prepare(ctx, tx.View, target, c.Claim, "worktree"); err != nil {
		return err
	}
	if target.Tree == nil {
		return c.register(ctx, tx)
	}
	if c.rival = tx.Busy(target.Tree.Path); c.rival != nil {
		return nil
	}
	if c.Review != nil {
		if err := c.checkIsReview(ctx, target.Tree.WorkBranch()); err != nil {
			return err
		}
	}
	return c.adopt(tx, target.Tree)
}

// existing finds the worktree or claim that already goes by the name. A name is
// never read as a path here, and the main checkout is never handed out.
func (c *creation) existing(ctx context.Context, v *view.View) (view.Target, error) {
	target, err := v.FindByName(c.Name, "claim")
	switch {
	case err != nil:
		return target, err
	case !target.Found():
		target.Claims = v.LooseClaimsOn(c.Name)
	case target.Tree != nil && target.Tree.Main:
		target.Tree = nil
	case target.Tree != nil && c.Branch != "":
		return target, problem.New(problem.Refused, problem.Exists, "a worktree named %s already exists at %s", c.Name, target.Tree.Path)
	case target.Tree != nil && len(v.ClaimsWithID(c.Name)) == 0:
		return target, c.checkNotAnotherBranch(ctx, v, target.Tree)
	}
	return target, nil
}

// checkNotAnotherBranch refuses a worktree that only has the folder for the name,
// as that of a/b has for a+b, if the name is also another branch's.
func (c *creation) checkNotAnotherBranch(ctx context.Context, v *view.View, tree *view.Tree) error {
	name, branch := tree.Record().Name, tree.WorkBranch()
	if name == c.Name || branch == c.Name || c.w.PathFor(cmp.Or(name, branch)) != c.w.PathFor(c.Name) {
		return nil
	}
	tip, err := c.w.Repo.Commit(ctx, git.Heads+c.Name)
	if err != nil || tip == "" {
		return err
	}
	return problem.New(problem.Refused, problem.Exists, "The folder for the branch %s belongs to the worktree %s", c.Name, v.NameOf(tree)).
		Hint(problem.Shell("use another folder", "git", "worktree", "add", c.w.PathFor(c.Name+"-2"), c.Name))
}

// adopt claims a worktree that is already there.
func (c *creation) adopt(tx *txn.Tx, tree *view.Tree) error {
	if err := tx.CheckUsable(tree); err != nil {
		return err
	}
	if c.Base != "" && len(c.prepared.Replaces) == 0 {
		c.w.Log.Warn("--base has no effect: the worktree exists")
	}
	if err := tx.AssignPort(tree); err != nil {
		return err
	}
	c.created = &Created{Base: tx.Ledger.Branches[tree.Branch].Base, Existed: true}
	return c.writeClaim(tx, tree)
}

// register begins a new worktree. An earlier claim on its name is left as it is
// until the files are there, so that a rollback has nothing to give back.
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
	tree, entry, err := tx.Register(ctx, intent)
	c.entry = entry
	if err != nil {
		return err
	}
	if err := c.recordBranch(ctx, intent); err != nil {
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

// replaceEarlierClaim checks the claim again, now that the worktree is whole, and writes it.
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

// finish checks the files out, outside the lock. If that or begin has failed, it rolls back.
func (c *creation) finish(ctx context.Context, err error) (*Created, error) {
	defer c.entry.Leave()
	intent := c.entry.Intent.Create
	if err == nil {
		err = c.populate(ctx, intent)
	}
	if err == nil && intent.HadClaim {
		err = txn.Change(ctx, c.w, c.replaceEarlierClaim)
	}
	if err == nil && !c.unread {
		err = oweSetUp(c.w, c.created.Tree)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create %s: %w", c.Name, err), txn.RollBack(ctx, c.w, c.entry))
	}
	if err := c.entry.Done(); err != nil {
		return nil, err
	}
	defer replenishSpares(ctx, c.w)
	if err := c.setUp(ctx); err != nil {
		return c.created, fmt.Errorf("%s was created, but %w", intent.Path, err)
	}
	return c.created, nil
}

func (c *creation) setUp(ctx context.Context) error {
	switch {
	case c.unread && c.Review != nil && !c.created.NewBranch: // It has yet to move to the pull request's head.
		return nil
	case c.unread:
		warnOfUnread(c.w, c.created.Name)
		return nil
	case c.tookPrepared:
		return runSetUpHooks(ctx, c.w, c.created.Tree, c.site(), hook.PostCreate)
	}
	return runSetUpHooks(ctx, c.w, c.created.Tree, c.site(), hook.Prepare, hook.PostCreate)
}

// finishExisting does what is left for a worktree that was only claimed.
func (c *creation) finishExisting(ctx context.Context) error {
	if c.Trusted {
		if err := c.vouchForExisting(ctx); err != nil {
			return err
		}
	}
	if !c.created.Tree.Record().NeedsSetUp {
		return nil
	}
	return SetUp(ctx, c.w, c.created.Tree, c.site())
}

func (c *creation) site() view.Site {
	site := c.created.Site
	site.Marks = c.Marks
	return site
}
