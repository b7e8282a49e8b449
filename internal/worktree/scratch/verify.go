package scratch

import (
	"cmp"
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/hook"
)

// VerifyWork runs the configured verify command on a checkout's work as it is now.
// A worktree inside the main checkout would find that checkout's node_modules or
// go.work, so its work is copied to a scratch worktree outside.
func VerifyWork(ctx context.Context, v *view.View, tree *view.Tree, line string) error {
	w := v.Workspace
	if err := refuseUnread(ctx, v, tree); err != nil {
		return err
	}
	if tree.Main || v.Main == nil || !disk.Within(v.Main.Path, tree.Path) {
		site, err := hook.SiteOf(ctx, v, tree)
		if err != nil {
			return err
		}
		return hook.RunLine(ctx, w, hook.Verify, line, site)
	}
	if err := v.CheckUsable(tree); err != nil {
		return err
	}
	return verifyCopy(ctx, w, tree, line)
}

func verifyCopy(ctx context.Context, w *workspace.Workspace, tree *view.Tree, line string) error {
	uncommitted, err := readUncommitted(ctx, w.Repo, tree.Worktree)
	if err != nil {
		return fmt.Errorf("look for uncommitted work: %w", err)
	}
	if uncommitted.head == "" {
		return problem.New(problem.Failed, problem.NoCommits, "its branch has no commit to verify: make one first")
	}
	req := Request{Activity: "verifying", Branch: tree.WorkBranch(), Commit: uncommitted.head, Outside: true}
	return With(ctx, w, req, func(s *Worktree) error {
		// Copy the files first, because the set-up must see a changed manifest.
		if err := uncommitted.copyFiles(ctx, s); err != nil {
			return fmt.Errorf("copy the uncommitted work: %w", err)
		}
		setUpErr := s.SetUp(ctx)
		if setUpErr != nil && !problem.Is(setUpErr, problem.PrepareFailed) && !problem.Is(setUpErr, problem.PostCreateFailed) {
			return setUpErr
		}
		// Copy the submodules after the set-up, because git would not check a submodule out over a copy.
		if err := uncommitted.copySubmodules(s); err != nil {
			return fmt.Errorf("copy the submodules: %w", err)
		}
		// If verify fails, report that. If it passes after a failed set-up, the pass proves nothing, so report
		// the set-up's error.
		return cmp.Or(s.Verify(ctx, line), setUpErr)
	})
}

// refuseUnread refuses a checkout that has unread code.
func refuseUnread(ctx context.Context, v *view.View, tree *view.Tree) error {
	w := v.Workspace
	unread, err := lineage.CheckoutHasUnread(ctx, w, tree.Path)
	if err != nil || !unread {
		return err
	}
	const consequence = "verify was not run"
	if !tree.Main {
		name := v.NameOf(tree)
		return lineage.RefuseUnread(name, consequence, lineage.VouchFor(name))
	}
	head, err := w.Repo.ResolveCommit(ctx, "HEAD")
	if err != nil {
		return fmt.Errorf("read the main checkout's HEAD: %w", err)
	}
	return lineage.RefuseUnread("the main checkout", consequence, lineage.VouchForCommit(head))
}
