package landed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// verdictFromReflog judges a branch whose tip is in trunk's history. The branch was either merged, or never had a
// commit. Only its reflog and the shape of the graph can tell which.
// A hand-made branch that was fast-forwarded, and whose reflog shows no commit, counts as New and is kept.
func (j Judge) verdictFromReflog(ctx context.Context, g *graph, branch Branch) Verdict {
	if branch.Tip == branch.Fork || branch.Name == "" {
		return Verdict{State: New}
	}
	hadWork, err := j.hadWork(ctx, g, branch)
	if err != nil {
		return Verdict{State: Unverified, Err: err}
	}
	if !hadWork {
		return Verdict{State: New}
	}
	return Verdict{State: Landed, Proof: "merged into " + j.Trunk.Name}
}

// hadWork reports whether a branch in trunk's history once had commits of its own.
func (j Judge) hadWork(ctx context.Context, g *graph, branch Branch) (bool, error) {
	reflog, err := j.Repo.Reflog(ctx, branch.Name)
	if err != nil {
		return false, fmt.Errorf("read the reflog of %s: %w", branch.Name, err)
	}
	hadWork, ifContains := reflogShowsWork(reflog, branch, g.mainline)
	if ifContains != "" {
		return j.contains(ctx, branch, ifContains)
	}
	return hadWork, nil
}

// reflogShowsWork decides from its reflog whether a branch had commits of its own. If a reset may have
// thrown the last commit away, that commit is in ifContains: the branch had work only if it still contains it.
func reflogShowsWork(reflog []git.LogEntry, branch Branch, mainline map[string]bool) (hadWork bool, ifContains string) {
	var (
		createdFrom string
		moved       bool // By something other than a commit.
		resetLater  bool
	)
	for _, entry := range slices.Backward(reflog) {
		if from, created := entry.CreatedFrom(); created {
			createdFrom = from
			continue
		}
		if entry.Committed() && resetLater {
			return false, entry.OID
		}
		if entry.Committed() {
			return true, ""
		}
		moved = true
		if strings.HasPrefix(entry.Message, "reset:") {
			resetLater = true
		}
	}

	createdFromRef := strings.Trim(createdFrom, "0123456789abcdef") != ""
	switch {
	case strings.HasSuffix(createdFrom, "/"+branch.Name):
		return true, "" // It came from a remote, with the commits that it had there.
	case branch.Fork != "" && !moved:
		return true, "" // It has left its fork, and nothing says that it only followed trunk.
	case createdFromRef && !moved:
		return false, "" // It is still where another ref was.
	}
	// A tip that is not on trunk's first-parent chain got there through a merge commit.
	return !mainline[branch.Tip], ""
}

// contains reports whether a commit, which git may have pruned, is in a branch's history.
func (j Judge) contains(ctx context.Context, branch Branch, commit string) (bool, error) {
	found, err := j.Repo.ResolveCommit(ctx, commit)
	if err != nil {
		return false, err
	}
	if found == "" {
		return false, nil
	}
	return j.Repo.IsAncestor(ctx, commit, branch.Tip)
}
