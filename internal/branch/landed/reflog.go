package landed

import (
	"context"
	"slices"
	"strings"
)

// verdictFromReflog tells a merged branch from one that never had a commit. The
// tips of both are in trunk's history, so the reflog and the graph's shape decide.
func (j Judge) verdictFromReflog(ctx context.Context, g *graph, branch Branch) Verdict {
	if branch.Tip == branch.Fork || branch.Name == "" {
		return Verdict{State: New}
	}
	hadWork, err := j.hadWork(ctx, branch, g.mainline[branch.Tip])
	if err != nil {
		return Verdict{State: Unverified, Err: err}
	}
	if !hadWork {
		return Verdict{State: New}
	}
	return Verdict{State: Landed, Proof: "merged into " + j.Trunk.Name}
}

// hadWork reports whether a branch in trunk's history once had commits of its own.
func (j Judge) hadWork(ctx context.Context, branch Branch, onMainline bool) (bool, error) {
	reflog, err := j.Repo.Reflog(ctx, branch.Name)
	if err != nil {
		return false, err
	}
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
			// The reset may have thrown the commit away.
			return j.contains(ctx, branch, entry.OID)
		}
		if entry.Committed() {
			return true, nil
		}
		moved = true
		if strings.HasPrefix(entry.Message, "reset:") {
			resetLater = true
		}
	}

	createdFromRef := strings.Trim(createdFrom, "0123456789abcdef") != ""
	switch {
	case strings.HasSuffix(createdFrom, "/"+branch.Name):
		return true, nil // It came from a remote, with the commits that it had there.
	case branch.Fork != "" && !moved:
		return true, nil // It has left its fork, and nothing says that it only followed trunk.
	case createdFromRef && !moved:
		return false, nil // It is still where another ref was.
	}
	return !onMainline, nil
}

// contains reports whether a commit, which git may have pruned, is in a branch's history.
func (j Judge) contains(ctx context.Context, branch Branch, commit string) (bool, error) {
	found, err := j.Repo.Commit(ctx, commit)
	if err != nil {
		return false, err
	}
	if found == "" {
		return false, nil
	}
	return j.Repo.IsAncestor(ctx, commit, branch.Tip)
}
