package merge

import (
	"context"
	"crypto/rand"
	"errors"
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
	w    *workspace.Workspace
	site snapshot.Site
	git  git.Git
	// mark is in the environment of whatever a command starts in it.
	mark string
	// setUp is set once the post_create hook may have run.
	setUp bool
}

// inScratch calls do in a scratch worktree at commit. Its creation stays
// unfinished on purpose: undoing it is the clean-up, also after a crash.
func inScratch(ctx context.Context, w *workspace.Workspace, branch, commit string, do func(*scratch) error) error {
	name := "merging-" + strings.ToLower(rand.Text()[:6])
	intent := &journal.CreateIntent{
		Name: name, Path: disk.Real(w.PathFor(name)), Head: commit, Base: branch,
		Lock: "activework is merging " + branch + " in " + name,
	}
	s := &scratch{w: w, mark: "AW_SCRATCH=" + name}
	var entry *journal.Entry
	err := txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) error {
		tree, begun, err := tx.Register(ctx, intent)
		entry = begun
		if err != nil {
			return err
		}
		s.site = tx.SiteOf(tree)
		s.site.Branch = branch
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

func (s *scratch) use(ctx context.Context, intent *journal.CreateIntent, do func(*scratch) error) error {
	if err := create.Populate(ctx, s.w, intent); err != nil {
		return err
	}
	defer s.tearDown(ctx)
	g, done := workspace.Interruptible(ctx, s.w.Repo.In(intent.Path))
	defer done()
	s.git = g
	return do(s)
}

// verify sets the worktree up like any new one, and runs the command in it.
func (s *scratch) verify(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	s.setUp = true
	if _, err := hook.Run(ctx, s.w, hook.PostCreate, s.site); err != nil {
		return err
	}
	return hook.RunLine(ctx, s.w, hook.Verify, line, s.site)
}

// tearDown ends whatever the set-up and the check have started.
func (s *scratch) tearDown(ctx context.Context) {
	if !s.setUp {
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
