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
	if err := checkRead(ctx, v, tree); err != nil {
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
	work, err := readWork(ctx, w.Repo, tree.Worktree)
	if err != nil {
		return fmt.Errorf("look for uncommitted work: %w", err)
	}
	if work.head == "" {
		return problem.New(problem.Failed, problem.NoCommits, "its branch has no commit to verify: make one first")
	}
	req := Request{Activity: "verifying", Branch: tree.WorkBranch(), Commit: work.head, Outside: true}
	return With(ctx, w, req, func(s *Worktree) error {
		// The files come before the set-up, which must see a changed manifest.
		if err := work.copyFiles(ctx, s); err != nil {
			return fmt.Errorf("copy the uncommitted work: %w", err)
		}
		setUpErr := s.SetUp(ctx)
		if setUpErr != nil && !problem.Is(setUpErr, problem.PrepareFailed) && !problem.Is(setUpErr, problem.PostCreateFailed) {
			return setUpErr
		}
		// The submodules come after it, since git would not check one out over a copy.
		if err := work.copySubmodules(s); err != nil {
			return fmt.Errorf("copy the submodules: %w", err)
		}
		// The verdict of verify comes first, but a pass in a copy that is half set up proves nothing.
		return cmp.Or(s.Verify(ctx, line), setUpErr)
	})
}

// checkRead refuses a checkout that holds unread code.
func checkRead(ctx context.Context, v *view.View, tree *view.Tree) error {
	w := v.Workspace
	unread, err := lineage.CheckoutHoldsUnread(ctx, w, tree.Path)
	if err != nil || !unread {
		return err
	}
	const consequence = "verify was not run"
	if !tree.Main {
		return lineage.RefuseUnread("it", consequence, lineage.VouchFor(v.NameOf(tree)))
	}
	head, err := w.Repo.Commit(ctx, "HEAD")
	if err != nil {
		return err
	}
	return lineage.RefuseUnread("the main checkout", consequence, lineage.VouchForCommit(head))
}
