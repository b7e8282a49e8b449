// Package scratch makes temporary worktrees that last for one merge or one run of verify.
//
// Start reading at With. VerifyWork uses it to verify a copy of someone's uncommitted work.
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
	"github.com/activework/activework/internal/repo/state"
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
	// Activity says what the worktree is for, as in "merging". The worktree's name starts with this word.
	Activity string
	// Branch is the branch that is being merged or verified. Commit is the commit to check out.
	Branch, Commit string
	// Outside puts the worktree outside the main checkout. Inside, a check would find the main checkout's
	// node_modules or go.work.
	Outside bool
	// Unread is set if the worktree will have unread code. It then gets no hooks and no ignored files.
	Unread bool
}

// Worktree is a detached worktree that nobody claims.
type Worktree struct {
	Path, Admin string

	w      *workspace.Workspace
	site   view.Site
	unread bool
	// mark is added to the environment of every command that runs here, so that its processes can be stopped.
	mark string
	// setUpStarted is set once SetUp has been called. The worktree then needs tearDown.
	setUpStarted bool
}

// With makes a scratch worktree, calls do, and removes the worktree. The creation's journal entry is
// never marked as done, so the ordinary rollback removes the worktree, even after a crash.
func With(ctx context.Context, w *workspace.Workspace, req Request, do func(*Worktree) error) error {
	name := req.Activity + "-" + strings.ToLower(rand.Text()[:6])
	usual := disk.Real(w.PathFor(name))
	path := usual
	if req.Outside {
		path = pathOutside(w.Repo.Root, usual, disk.Real(os.TempDir()), name)
	}
	intent := &journal.CreateIntent{
		Name: name, Path: path, Private: path != usual, Head: req.Commit, Base: req.Branch,
		Lock: "activework is " + req.Activity + " " + req.Branch + " in " + name,
	}
	s := &Worktree{Path: path, w: w, unread: req.Unread, mark: "AW_SCRATCH=" + name}
	var entry *journal.Entry
	err := txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) error {
		tree, begun, err := tx.Register(ctx, intent, state.Branch{})
		entry = begun
		if err != nil {
			return err
		}
		s.Admin = tree.Admin
		s.site = tx.SiteOf(tree)
		s.site.Branch = req.Branch
		// After a crash, recovery finds the leftover processes by the operation's id.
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

// pathOutside returns a path outside the main checkout at root for the worktree with this name.
// It prefers the usual path, then the temporary folder, and then the main checkout's parent.
func pathOutside(root, usual, tempDir, name string) string {
	switch {
	case !disk.Within(root, usual):
		return usual
	case !disk.Within(root, tempDir):
		return filepath.Join(tempDir, "aw-"+name)
	}
	return filepath.Join(filepath.Dir(root), "aw-"+name)
}

func (s *Worktree) use(ctx context.Context, intent *journal.CreateIntent, do func(*Worktree) error) error {
	if err := create.Populate(ctx, s.w, intent, create.PopulateOptions{Unread: s.unread}); err != nil {
		return err
	}
	defer s.tearDown(ctx)
	return do(s)
}

// SetUp runs the prepare and post_create hooks, once, as in any new worktree.
func (s *Worktree) SetUp(ctx context.Context) error {
	if s.setUpStarted {
		return nil
	}
	s.setUpStarted = true
	if err := s.runHook(ctx, hook.Prepare); err != nil {
		return err
	}
	return s.runHook(ctx, hook.PostCreate)
}

func (s *Worktree) runHook(ctx context.Context, key hook.Key) error {
	if s.unread {
		return nil
	}
	return hook.RunWithoutUnreadCheck(ctx, s.w, key, s.site)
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

// tearDown runs the pre_remove hook, and stops the processes that the set-up and verify have left running.
func (s *Worktree) tearDown(ctx context.Context) {
	if !s.setUpStarted {
		return
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = hook.WithShortDeadline(ctx)
		defer cancel()
	}
	if err := s.runHook(ctx, hook.PreRemove); err != nil {
		s.w.Log.Warn(err.Error())
	}
	shell.Stop(ctx, 0, s.mark)
}
