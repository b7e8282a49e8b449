package lineage

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// HasUnread reports whether the history of any of the commits has unread code. Unread code is a commit from a
// pull request, or a copy of such a commit, that nobody has vouched for. It stops being unread once trunk or a
// branch on trunk's remote has it. No hook may run on unread code, and no secret may lie beside it.
//
// It starts no process unless a pull request has been checked out.
func HasUnread(ctx context.Context, w *workspace.Workspace, commits ...string) (bool, error) {
	return lookForUnread(ctx, w, func() ([]string, error) { return commits, nil })
}

// CheckoutHasUnread is HasUnread for what is checked out at path.
func CheckoutHasUnread(ctx context.Context, w *workspace.Workspace, path string) (bool, error) {
	return lookForUnread(ctx, w, func() ([]string, error) { return w.Repo.CheckedOutCommits(ctx, path) })
}

func lookForUnread(ctx context.Context, w *workspace.Workspace, findCommits func() ([]string, error)) (unread bool, err error) {
	defer func() {
		if err != nil {
			unread, err = true, fmt.Errorf("look for unread code: %w", err)
		}
	}()
	ledger, err := w.State.Ledger()
	if err != nil {
		return true, err
	}
	if possible, err := mayHaveUnread(w, ledger); !possible || err != nil {
		return false, err
	}
	commits, err := findCommits()
	if err != nil {
		return true, err
	}
	reviews, err := LoadPullCommits(ctx, w, ledger)
	if err != nil {
		return true, err
	}
	return reviews.anyUnlanded(ctx, commits)
}

// mayHaveUnread reports whether anything is on record as unread, or any branch follows a pull request. It starts no process.
func mayHaveUnread(w *workspace.Workspace, ledger *state.Ledger) (bool, error) {
	for _, commit := range ledger.PullCommits {
		if !commit.Vouched {
			return true, nil
		}
	}
	return w.Repo.ConfigMentions("merge = refs/pull/", "merge = refs/merge-requests/")
}

// anyUnlanded reports whether the history of the commits has unread code whose work is not on trunk.
func (r *PullCommits) anyUnlanded(ctx context.Context, commits []string) (bool, error) {
	unread, err := r.unreadIn(ctx, commits)
	if err != nil {
		return true, err
	}
	// A squash or a rebase brings code to trunk without its commits.
	for len(unread) > 0 {
		newest := unread[0].OID
		if !r.branches.ReadOnlyJudge().VerdictOnCommit(ctx, newest).OnTrunk() {
			return true, nil
		}
		landed, err := r.repo.Log(ctx, []string{newest}, r.ownTips)
		if err != nil {
			return true, err
		}
		landedIDs := idsOf(landed)
		unread = slices.DeleteFunc(unread[1:], func(commit git.Commit) bool { return landedIDs[commit.OID] })
	}
	return false, nil
}

// RefuseUnread is the refusal to do something with unread code. Vouch is the command that vouches for the code.
func RefuseUnread(name, consequence string, vouch problem.Hint) error {
	return problem.New(problem.Refused, problem.Untrusted, "%s holds commits that may come from a fork, so %s", name, consequence).Hint(vouch)
}

// VouchLabel introduces a command that vouches for unread code.
const VouchLabel = "if you have read it"

// VouchFor suggests the command that vouches for the code in a worktree.
func VouchFor(name string) problem.Hint {
	return problem.RunOn(VouchLabel, "worktree", name, "--trusted")
}

// VouchForCommit suggests the command that vouches for a commit which has no worktree of its own.
func VouchForCommit(commit string) problem.Hint {
	return problem.RunOn(VouchLabel, "worktree", "read-"+text.ShortID(commit), "--base="+commit, "--trusted")
}
