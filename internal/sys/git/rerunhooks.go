package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// replaceRefPrefix is where we put replace refs, which git obeys only when we ask it to. Each worktree has its own.
const replaceRefPrefix = "refs/worktree/activework-stand-in/"

// RunPreCommitSince runs the pre-commit hook as if all that was committed since base were still staged. No branch
// moves. For the hook alone, a replace ref gives the files of base to head, the commit that is checked out.
func (g Git) RunPreCommitSince(ctx context.Context, base, head string) error {
	standIn, err := g.ScratchCommit(ctx, base+"^{tree}", base)
	if err != nil {
		return err
	}
	if err := g.writeOwnRefs(ctx, "update-ref", replaceRefPrefix+head, standIn); err != nil {
		return err
	}
	replaced := g.configured("core.useReplaceRefs=true").with("GIT_REPLACE_REF_BASE="+replaceRefPrefix, "GIT_EDITOR=:")
	err = replaced.RunHook(ctx, "pre-commit")
	return errors.Join(err, g.writeOwnRefs(context.WithoutCancel(ctx), "update-ref", "-d", replaceRefPrefix+head))
}

// RunCommitMsg runs the commit-msg hook on a message, and ignores the hook's edits. Admin is the checkout's git directory.
func (g Git) RunCommitMsg(ctx context.Context, admin, message string) error {
	file := filepath.Join(admin, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message), 0o666); err != nil {
		return fmt.Errorf("write the commit message for the hook: %w", err)
	}
	return g.with("GIT_EDITOR=:").RunHook(ctx, "commit-msg", file)
}
