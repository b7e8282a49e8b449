package create

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// carrying is the move of the caller's uncommitted work into a new worktree. It is nil without --carry, and then
// plan, run and close do nothing. The work moves by way of a checkpoint, and never through git's stash.
type carrying struct {
	w    *workspace.Workspace
	view *view.View
	txn.Carry
	// series is the source's checkpoints. While it is open, the saved files cannot be deleted from the store.
	series *checkpoint.OpenSeries
	// saved is the source's state when the carry began.
	saved *checkpoint.State
	// committed has the files of the source's HEAD by path, and staged has those of its index.
	committed, staged map[string]git.Version
	findSetUp         SetUpFinder

	// changed lists the source's uncommitted paths. Each is in one of the three lists below.
	changed []string
	// moving lists the paths that are carried.
	moving []string
	// unmovable lists the repositories, submodules and huge files.
	unmovable []string
	// setUpFiles lists activework's own files. Taking them out of the main checkout would turn off verify and the hooks.
	setUpFiles []string
}

// findWorkToCarry checks that work may be carried from the caller's checkout. It returns nil without --carry.
func (req Request) findWorkToCarry(ctx context.Context, w *workspace.Workspace) (*carrying, error) {
	if !req.Carry {
		return nil, nil
	}
	v, err := txn.RecoverAndLoad(ctx, w)
	if err != nil {
		return nil, err
	}
	source := v.CallersCheckout()
	if source == nil {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--carry moves the work of the checkout that you are in, and you are in none")
	}
	if err := v.CheckUsable(source); err != nil {
		return nil, err
	}
	if entry := v.UnfinishedAt(source.Path); entry != nil {
		return nil, entry.UnfinishedError()
	}
	if others := view.Select(source.Claims, v.BlocksCaller); len(others) > 0 {
		return nil, problem.New(problem.Refused, problem.Claimed, "The work in %s was not carried: it is claimed by %s, not by %s", v.NameOf(source), v.WhoHolds(others[0]), w.Owner).
			Detail("owner", guard.Holder(others[0].Claim)).
			Hint(problem.Release("if that work is over", others[0].ID, others[0].Owner))
	}
	paused, err := w.Repo.PausedOperation(ctx, source.Admin)
	if err != nil {
		return nil, err
	}
	if paused != "" {
		return nil, problem.New(problem.Refused, problem.InProgress, "Work cannot be carried during the %s in %s: finish or abort it first", paused, source.Path)
	}
	return &carrying{w: w, view: v, findSetUp: req.FindSetUp, Carry: txn.Carry{Name: req.Name, From: source}}, nil
}

// refuseExisting is the refusal of --carry for a worktree that is already there.
func refuseExisting(name string) error {
	return problem.New(problem.Refused, problem.Exists, "The worktree %s exists, and --carry moves work only into a new one: use another name", name)
}

// plan takes a checkpoint of the source, and works out how both checkouts change. It changes neither.
func (c *carrying) plan(ctx context.Context, to *view.Tree) error {
	if c == nil {
		return nil
	}
	c.To = to
	source, err := c.saveSource(ctx)
	if err != nil {
		return fmt.Errorf("save the work to carry: %w", err)
	}
	if err := c.choosePaths(ctx); err != nil {
		return err
	}
	if len(c.moving) == 0 {
		return nil
	}
	if c.Write, err = c.planWrite(ctx); err != nil {
		return err
	}
	if c.Clean, err = c.planClean(ctx, source); err != nil {
		return err
	}
	if inTheWay := slices.Concat(c.Write.Obstacles, c.Clean.Obstacles); len(inTheWay) > 0 {
		return problem.New(problem.Refused, problem.LocalChanges, "carrying the work would overwrite what no checkpoint holds: %s", text.FirstFew(inTheWay))
	}
	return nil
}

// saveSource takes a checkpoint of the source, and returns the source as it was read for that checkpoint.
func (c *carrying) saveSource(ctx context.Context) (present *checkpoint.Reading, err error) {
	checkout := c.view.CheckoutOf(c.From)
	if c.series, err = c.w.Checkpoints.Open(ctx, checkout); err != nil {
		return nil, err
	}
	taken, err := c.series.Take(ctx, checkpoint.Cause{Text: "before carry to " + c.Name, Destructive: true})
	if err != nil {
		return nil, err
	}
	c.saved, err = c.series.Load(ctx, checkout, taken.Checkpoint)
	return taken.Present, err
}

// planWrite plans how the work gets into the new worktree. A path is copied if the base has it as the source's HEAD
// does, and merged otherwise.
func (c *carrying) planWrite(ctx context.Context) (*checkpoint.Plan, error) {
	checkout := checkpoint.Checkout{Name: c.Name, Worktree: c.To.Worktree}
	fresh, err := c.w.Checkpoints.SeriesOf(c.To.Worktree).Read(ctx, checkout)
	if err != nil {
		return nil, fmt.Errorf("read the new worktree: %w", err)
	}
	baseChanges, err := c.w.Repo.Changes(ctx, c.saved.Head, fresh.Head)
	if err != nil {
		return nil, fmt.Errorf("compare this checkout with the base: %w", err)
	}
	apart, overlapping := splitByOverlap(c.moving, baseChanges)
	edit := fresh.Edit()
	edit.CopyFrom(c.saved, apart)
	if err := c.mergeOverlapping(ctx, edit, overlapping, fresh.Head); err != nil {
		return nil, err
	}
	return edit.Plan(ctx, checkpoint.Use{})
}

// planClean plans how the carried paths in the source go back to HEAD. A file that a process is writing stays.
func (c *carrying) planClean(ctx context.Context, source *checkpoint.Reading) (*checkpoint.Plan, error) {
	edit := source.Edit()
	for _, path := range c.moving {
		edit.Stage(path, c.committed[path])
		edit.CheckOut(path, c.committed[path])
	}
	root := c.From.Path
	users, err := occupancy.Scan(ctx, []string{root})
	if err != nil {
		return nil, fmt.Errorf("find the processes in %s: %w", root, err)
	}
	return edit.Plan(ctx, checkpoint.Use{
		Occupied: append(occupancy.WorkingDirs(root, users[root]), c.w.Dir),
		Writing:  occupancy.FilesBeingWritten(root, users[root]),
	})
}

// run moves the work, and says what has moved.
func (c *carrying) run(ctx context.Context) error {
	if c == nil {
		return nil
	}
	if len(c.moving) > 0 {
		carried, err := c.Run(ctx, c.w)
		if err != nil {
			return err
		}
		c.reportMoved(ctx, carried)
	}
	c.reportStaying()
	return nil
}

// close releases the source's checkpoints. It is safe to call twice.
func (c *carrying) close() {
	if c != nil && c.series != nil {
		c.series.Close()
		c.series = nil
	}
}
