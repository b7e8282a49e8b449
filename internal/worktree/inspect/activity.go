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

// LastActive returns the time of the latest work under a claim. That is the claim itself, a move of
// HEAD, or an edit of a file in found, which may be nil. The result is zero if the claim's age is
// unknown.
func LastActive(claim *view.Claim, found *contents.Report) time.Time {
	if claim.ClaimedAt.IsZero() || claim.Tree == nil {
		return claim.ClaimedAt
	}
	return LastChange(claim.Tree, found, claim.ClaimedAt)
}

// LastChange returns when a worktree's HEAD last moved or a changed file was last written. The result
// is never before since.
func LastChange(tree *view.Tree, found *contents.Report, since time.Time) time.Time {
	times := []time.Time{since, tree.LastMoved()}
	if found != nil {
		for _, rel := range slices.Concat(found.Changed, found.Untracked) {
			times = append(times, changedAt(tree.Path, rel))
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// changedAt returns when a file was last written. For a deleted file it returns the time of its folder.
func changedAt(root, rel string) time.Time {
	for path := filepath.Join(root, rel); disk.Within(root, path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}
