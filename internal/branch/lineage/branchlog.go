package lineage

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// branchLog is what a branch's reflog says, without the moves that undo has taken back.
type branchLog struct {
	// moves are the entries that were not undone, oldest first.
	moves []git.LogEntry
	// madeHere has the commits that were made on the branch in this clone.
	madeHere map[string]bool
	// onceHad lists the commits whose work the branch has had at some time.
	onceHad []string
	// rebased lists the commits whose work a rebase or a sync has carried over, with no reset since.
	rebased []string
}

// takingInMarker comes near the end of a sync's reflog message. The remote's commit that was taken in follows it.
const takingInMarker = ", taking in "

// syncPrefix starts the reflog message of a sync.
const syncPrefix = "activework: sync onto "

// rebaseEnd matches the reflog message of a rebase that has finished.
var rebaseEnd = text.Regexp(`^(rebase|pull)[^:]*\(finish\):`)

// SyncReason is the reflog message of a sync. TakenIn is the remote's commit, or "".
func SyncReason(onto, takenIn string) string {
	reason := syncPrefix + onto
	if takenIn != "" {
		reason += takingInMarker + takenIn
	}
	return reason
}

// UndoReason is the reflog message of an undo.
const UndoReason = "activework: undo"

func (f *Family) readBranchLog(ctx context.Context, branch string) (branchLog, error) {
	reflog, err := f.repo.Reflog(ctx, branch)
	found := branchLog{madeHere: map[string]bool{}}
	var standing []git.LogEntry
	for _, entry := range reflog {
		if entry.Committed() && !strings.Contains(entry.Message, "cherry-pick") {
			found.madeHere[entry.OID] = true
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
		_, takenIn, _ := strings.Cut(entry.Message, takingInMarker)
		found.onceHad = append(found.onceHad, entry.OID, takenIn)
		switch {
		case strings.HasPrefix(entry.Message, "reset:") || strings.HasPrefix(entry.Message, "branch: Reset"):
			found.rebased = nil
		case i > 0 && (strings.HasPrefix(entry.Message, syncPrefix) || rebaseEnd().MatchString(entry.Message)):
			found.rebased = append(found.rebased, standing[i-1].OID, takenIn)
		}
	}
	return found, err
}

// lastEdit returns the index of the newest move that is neither a new commit nor a sync, or -1.
func (p branchLog) lastEdit() int {
	for i, entry := range slices.Backward(p.moves) {
		if !strings.HasPrefix(entry.Message, "commit: ") && !strings.HasPrefix(entry.Message, syncPrefix) {
			return i
		}
	}
	return -1
}

// onlyAddedSince reports whether the branch was once at one of the commits, and has had only
// new commits and syncs since then.
func (p branchLog) onlyAddedSince(commits []string) bool {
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
