package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/tempdir"
)

// After a conflict, the calls in this file return a *Conflict and leave git paused, so that a person can resolve it.

// KeepHashLines is the setting with which git keeps a line that starts with # in the message of a commit that
// had a conflict. The command that continues must have it too.
const KeepHashLines = "commit.cleanup=scissors"

// ReplayByHand has git rebase do what Replayer.Replay does, in the checkout. The branch ends up with exactly the picks on top of onto.
func (g Git) ReplayByHand(ctx context.Context, onto string, picks []Commit) error {
	temp, err := tempdir.New()
	if err != nil {
		return err
	}
	defer temp.Remove()
	var todo strings.Builder
	for _, pick := range picks {
		fmt.Fprintf(&todo, "pick %s %s\n", pick.OID, pick.Subject())
	}
	todoFile := filepath.Join(temp.Path, "todo")
	if err := os.WriteFile(todoFile, []byte(todo.String()), 0o666); err != nil {
		return fmt.Errorf("write the list of commits to rebase: %w", err)
	}
	g = g.with("AW_REBASE_TODO="+filepath.ToSlash(todoFile), `GIT_SEQUENCE_EDITOR=cat "$AW_REBASE_TODO" >`).
		configured("rebase.missingCommitsCheck=ignore", "rebase.rebaseMerges=false")
	return g.runAndPauseOnConflict(ctx, "rebase", "--interactive", "--quiet", "--empty=drop",
		"--no-autostash", "--no-autosquash", "--no-update-refs", "--no-fork-point", "--onto", onto, "HEAD")
}

// MergeByHand merges a commit into the checked-out branch.
func (g Git) MergeByHand(ctx context.Context, commit, message string) error {
	return g.runAndPauseOnConflict(ctx, "merge", "--quiet", "--no-ff", "--no-autostash", "--no-overwrite-ignore", "--message="+message, commit)
}

func (g Git) runAndPauseOnConflict(ctx context.Context, args ...string) error {
	identity, err := g.identitySettings(ctx)
	if err != nil {
		return err
	}
	_, err = g.with("GIT_EDITOR=:").run(ctx, call{args: args, config: append(identity, "maintenance.auto=false", KeepHashLines), writes: true})
	return g.asConflict(ctx, err)
}
