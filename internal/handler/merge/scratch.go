package merge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/handler/create"
	"github.com/activework/activework/internal/hook"
	"github.com/activework/activework/internal/journal"
	"github.com/activework/activework/internal/shell"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/txn"
	"github.com/activework/activework/internal/workspace"
)

// scratch is a detached worktree that lasts for one merge.
type scratch struct {
	w     *workspace.Workspace
	site  snapshot.Site
	admin string
	git   git.Git
	// check is the verify command, or "".
	check string
	// mark is in the environment of whatever a command starts in it.
	mark string
	// isSetUp is set once the post_create hook may have run.
	isSetUp bool
}

// inScratch calls do in a scratch worktree at commit. Its creation stays
// unfinished on purpose: undoing it is the clean-up, also after a crash.
func (l *landing) inScratch(ctx context.Context, commit string, do func(*scratch) error) error {
	w := l.w
	name := "merging-" + strings.ToLower(rand.Text()[:6])
	path, err := l.scratchPath(name)
	if err != nil {
		return fmt.Errorf("make a folder to verify in: %w", err)
	}
	intent := &journal.CreateIntent{Name: name, Path: path, Head: commit, Base: l.Branch, Lock: "activework is merging " + l.Branch + " in " + name}
	s := &scratch{w: w, check: l.Verify, mark: "AW_SCRATCH=" + name}
	var entry *journal.Entry
	err = txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) error {
		tree, begun, err := tx.Register(ctx, intent)
		entry = begun
		if err != nil {
			return err
		}
		s.admin = tree.Admin
		s.site = tx.SiteOf(tree)
		s.site.Branch = l.Branch
		// After a crash, what a command left running is found by the operation's id.
		s.site.Marks = []string{s.mark, git.CallerVar + "=" + w.ID}
		return nil
	})
	if entry == nil {
		_ = os.Remove(path)
		return err
	}
	defer entry.Leave()
	if err == nil {
		err = l.use(ctx, s, intent, do)
	}
	if interrupt := context.Cause(ctx); interrupt != nil {
		err = interrupt
	}
	return errors.Join(err, txn.RollBack(ctx, w, entry))
}

// scratchPath is the usual place for a worktree, unless a check is to run and that
// is inside the main checkout, whose node_modules or go.work the check would then find.
func (l *landing) scratchPath(name string) (string, error) {
	root := l.w.Repo.Root
	usual := disk.Real(l.w.PathFor(name))
	if l.Verify == "" || !disk.Within(root, usual) {
		return usual, nil
	}
	parent := disk.Real(os.TempDir())
	if disk.Within(root, parent) {
		parent = filepath.Dir(root)
	}
	path := filepath.Join(parent, "aw-"+name)
	return path, os.Mkdir(path, 0o700)
}

func (l *landing) use(ctx context.Context, s *scratch, intent *journal.CreateIntent, do func(*scratch) error) error {
	if err := create.Populate(ctx, s.w, intent); err != nil {
		return err
	}
	defer s.tearDown(ctx)
	g := s.w.Repo.In(intent.Path).Using(l.hooks)
	if l.SkipHooks {
		g = g.WithoutHooks()
	}
	g, done := workspace.Interruptible(ctx, g)
	defer done()
	s.git = g
	return do(s)
}

// setUp runs the prepare and post_create hooks, once, as in any new worktree.
func (s *scratch) setUp(ctx context.Context) error {
	if s.isSetUp {
		return nil
	}
	s.isSetUp = true
	if _, err := hook.Run(ctx, s.w, hook.Prepare, s.site); err != nil {
		return err
	}
	_, err := hook.Run(ctx, s.w, hook.PostCreate, s.site)
	return err
}

// verify runs the verify command, if there is one.
func (s *scratch) verify(ctx context.Context) error {
	if s.check == "" {
		return nil
	}
	if err := s.setUp(ctx); err != nil {
		return err
	}
	return hook.RunLine(ctx, s.w, hook.Verify, s.check, s.site)
}

// tearDown ends whatever the set-up and the check have started.
func (s *scratch) tearDown(ctx context.Context) {
	if !s.isSetUp {
		return
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = hook.Hurry(ctx)
		defer cancel()
	}
	if _, err := hook.Run(ctx, s.w, hook.PreRemove, s.site); err != nil {
		s.w.Log.Warn(err.Error())
	}
	shell.Stop(ctx, 0, s.mark)
}
