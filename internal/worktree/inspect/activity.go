package inspect

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/contents"
)

// LastActive returns the latest sign of work under a claim: the claim itself, a
// move of HEAD, or a change to one of the files in found, which may be nil. It
// is zero if the claim's age is unknown.
func LastActive(claim *view.Claim, found *contents.Report) time.Time {
	if claim.ClaimedAt.IsZero() || claim.Tree == nil {
		return claim.ClaimedAt
	}
	return LastChange(claim.Tree, found, claim.ClaimedAt)
}

// LastChange returns when a worktree's HEAD last moved or a changed file was written, or since if that is later.
func LastChange(tree *view.Tree, found *contents.Report, since time.Time) time.Time {
	times := []time.Time{since, tree.LastMoved()}
	if found != nil {
		for _, rel := range slices.Concat(found.Changed, found.Untracked) {
			times = append(times, changedAt(tree.Path, rel))
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// changedAt returns when a file was last written. A deleted one shows in the time of its folder.
func changedAt(root, rel string) time.Time {
	for path := filepath.Join(root, rel); disk.Within(root, path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}
