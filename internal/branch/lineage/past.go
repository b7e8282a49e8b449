package lineage

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// past is what a branch's reflog says, less the moves that undo has taken back.
type past struct {
	// moves are the entries that stand, oldest first.
	moves []git.LogEntry
	// commits were made on the branch, in this clone.
	commits map[string]bool
	// held lists the commits whose work the branch has had.
	held []string
	// rebased lists those of them that a rebase or a sync has carried on, with no reset since.
	rebased []string
}

// takingIn ends a reflog message, before the commit whose work a sync has taken in.
const takingIn = ", taking in "

// syncing starts the reflog message of a sync.
const syncing = "activework: sync onto "

// rebaseEnd matches the reflog message of a rebase that has finished.
var rebaseEnd = text.Regexp(`^(rebase|pull)[^:]*\(finish\):`)

// SyncReason is the reflog message of a sync. TakenIn is the remote's commit, or "".
func SyncReason(onto, takenIn string) string {
	reason := syncing + onto
	if takenIn != "" {
		reason += takingIn + takenIn
	}
	return reason
}

// UndoReason is the reflog message of an undo.
const UndoReason = "activework: undo"

func (f *Family) madeOn(ctx context.Context, branch string) (past, error) {
	reflog, err := f.repo.Reflog(ctx, branch)
	found := past{commits: map[string]bool{}}
	var standing []git.LogEntry
	for _, entry := range reflog {
		if entry.Committed() && !strings.Contains(entry.Message, "cherry-pick") {
			found.commits[entry.OID] = true
		}
		back := slices.IndexFunc(standing, func(earlier git.LogEntry) bool { return earlier.OID == entry.OID })
		if entry.Message == UndoReason && back >= 0 {
			standing = standing[:back+1]
		} else {
			standing = append(standing, entry)
		}
	}
	found.moves = standing
	for i, entry := range standing {
		_, takenIn, _ := strings.Cut(entry.Message, takingIn)
		found.held = append(found.held, entry.OID, takenIn)
		switch {
		case strings.HasPrefix(entry.Message, "reset:") || strings.HasPrefix(entry.Message, "branch: Reset"):
			found.rebased = nil
		case i > 0 && (strings.HasPrefix(entry.Message, syncing) || rebaseEnd().MatchString(entry.Message)):
			found.rebased = append(found.rebased, standing[i-1].OID, takenIn)
		}
	}
	return found, err
}

// lastEdit returns the place of the newest move that is neither a new commit nor a sync, or -1.
func (p past) lastEdit() int {
	for i, entry := range slices.Backward(p.moves) {
		if !strings.HasPrefix(entry.Message, "commit: ") && !strings.HasPrefix(entry.Message, syncing) {
			return i
		}
	}
	return -1
}

// onlyAddedSince reports whether a branch has stood at one of some commits, and has only had new commits and syncs since.
func (p past) onlyAddedSince(commits []string) bool {
	sinceEdit := p.moves[max(0, p.lastEdit()):]
	return slices.ContainsFunc(sinceEdit, func(entry git.LogEntry) bool { return slices.Contains(commits, entry.OID) })
}

func commitsOf(moves []git.LogEntry) []string {
	var commits []string
	for _, entry := range moves {
		commits = append(commits, entry.OID)
	}
	return commits
}
