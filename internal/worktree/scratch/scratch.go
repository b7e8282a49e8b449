// Package scratch makes worktrees that last for one merge or one run of verify.
package scratch

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/hook"
)

// Request describes a scratch worktree.
type Request struct {
	// Activity says what it is for, as in "merging". Its name starts with that.
	Activity string
	// Branch is the work that it is about, and Commit what is checked out.
	Branch, Commit string
	// Outside keeps it out of the main checkout, whose node_modules or go.work a check would otherwise find.
	Outside bool
	// Unread is set if it will hold unread code. It then gets no hooks and no ignored files.
	Unread bool
}

// Worktree is a detached worktree that nobody claims.
type Worktree struct {
	Path, Admin string

	w      *workspace.Workspace
	site   view.Site
	unread bool
	// mark is in the environment of whatever a command starts in it.
	mark string
	// isSetUp is set once a command may have run.
	isSetUp bool
}

// With calls do in a scratch worktree. Its creation stays unfinished on
// purpose: undoing it is the clean-up, also after a crash.
func With(ctx context.Context, w *workspace.Workspace, req Request, do func(*Worktree) error) error {
	name := req.Activity + "-" + strings.ToLower(rand.Text()[:6])
	path, isUsual := req.choosePath(w, name)
	intent := &journal.CreateIntent{
		Name: name, Path: path, Private: !isUsual, Head: req.Commit, Base: req.Branch,
		Lock: "activework is " + req.Activity + " " + req.Branch + " in " + name,
	}
	s := &Worktree{Path: path, w: w, unread: req.Unread, mark: "AW_SCRATCH=" + name}
	var entry *journal.Entry
	err := txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) error {
		tree, begun, err := tx.Register(ctx, intent)
		entry = begun
		if err != nil {
			return err
		}
		s.Admin = tree.Admin
		s.site = tx.SiteOf(tree)
		s.site.Branch = req.Branch
		// After a crash, what a command left running is found by the operation's id.
		s.site.Marks = []string{s.mark, git.CallerVar + "=" + w.ID}
		return nil
	})
	if entry == nil {
		return err
	}
	defer entry.Leave()
	if err == nil {
		err = s.use(ctx, intent, do)
	}
	if interrupt := context.Cause(ctx); interrupt != nil {
		err = interrupt
	}
	return errors.Join(err, txn.RollBack(ctx, w, entry))
}

// choosePath returns the usual place for a worktree, or one among the temporary files if that is inside the main checkout and must not be.
func (req Request) choosePath(w *workspace.Workspace, name string) (path string, isUsual bool) {
	root := w.Repo.Root
	usual := disk.Real(w.PathFor(name))
	if !req.Outside || !disk.Within(root, usual) {
		return usual, true
	}
	parent := disk.Real(os.TempDir())
	if disk.Within(root, parent) {
		parent = filepath.Dir(root)
	}
	return filepath.Join(parent, "aw-"+name), false
}

func (s *Worktree) use(ctx context.Context, intent *journal.CreateIntent, do func(*Worktree) error) error {
	populate := create.Populate
	if s.unread {
		populate = create.PopulateUnread
	}
	if err := populate(ctx, s.w, intent); err != nil {
		return err
	}
	defer s.tearDown(ctx)
	return do(s)
}

// SetUp runs the prepare and post_create hooks, once, as in any new worktree.
func (s *Worktree) SetUp(ctx context.Context) error {
	if s.isSetUp {
		return nil
	}
	s.isSetUp = true
	if err := s.runHook(ctx, hook.Prepare); err != nil {
		return err
	}
	return s.runHook(ctx, hook.PostCreate)
}

func (s *Worktree) runHook(ctx context.Context, key hook.Key) error {
	if s.unread {
		return nil
	}
	return hook.RunOnReadCode(ctx, s.w, key, s.site)
}

// Verify sets the worktree up and runs a verify command, unless that is "".
func (s *Worktree) Verify(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	if err := s.SetUp(ctx); err != nil {
		return err
	}
	err := hook.RunLine(ctx, s.w, hook.Verify, line, s.site)
	commands := s.w.Config.Commands
	if problem.Is(err, problem.VerifyFailed) && commands.Prepare == "" && commands.PostCreate == "" {
		s.w.Log.Info("verify ran in a temporary worktree, where nothing is installed. If it needs dependencies, install them with hooks.prepare in " + config.FileName)
	}
	return err
}

// tearDown ends whatever the set-up and the check have started.
func (s *Worktree) tearDown(ctx context.Context) {
	if !s.isSetUp {
		return
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = hook.Hurry(ctx)
		defer cancel()
	}
	if err := s.runHook(ctx, hook.PreRemove); err != nil {
		s.w.Log.Warn(err.Error())
	}
	shell.Stop(ctx, 0, s.mark)
}
