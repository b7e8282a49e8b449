package lineage

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// PullCommits records the commits that came from pull requests, and which of them someone has vouched for.
type PullCommits struct {
	// Commits is saved as Ledger.PullCommits.
	Commits map[string]state.PullCommit

	repo     *git.Repo
	branches *trunk.Branches
	// ownTips are the tips of trunk and of the branches on its remote. Nothing in their history is unread.
	ownTips []string
}

// LoadPullCommits reads the record from the ledger. It adds any pull request's head that only a branch's record
// mentions, as after a damaged ledger was set aside.
func LoadPullCommits(ctx context.Context, w *workspace.Workspace, ledger *state.Ledger) (*PullCommits, error) {
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return nil, err
	}
	r := &PullCommits{Commits: map[string]state.PullCommit{}, repo: w.Repo, branches: branches}
	maps.Copy(r.Commits, ledger.PullCommits)
	if r.ownTips, err = r.findOwnTips(ctx); err != nil {
		return nil, err
	}
	return r, r.addFromRecords(ctx)
}

// findOwnTips returns the commits of trunk, and of the remote's own branches as they were last fetched.
func (r *PullCommits) findOwnTips(ctx context.Context) ([]string, error) {
	remote := r.branches.TrunkRemote()
	refspecs, err := r.repo.FetchRefspecs(ctx)
	if err != nil {
		return nil, err
	}
	tips := r.branches.TrunkTips()
	for name, ref := range r.branches.Refs {
		if strings.HasPrefix(name, git.Remotes+remote+"/") && !refspecs.MapsPullTo(name) {
			tips = append(tips, ref.OID)
		}
	}
	return tips, nil
}

func (r *PullCommits) addFromRecords(ctx context.Context) (err error) {
	var vouched, fromForks []string
	for branch, settings := range r.branches.Settings {
		if !git.IsPullRef(settings.Get("merge")) {
			continue
		}
		if err := r.branches.CheckRecord(branch); err != nil {
			return err
		}
		stored := r.branches.Record(branch)
		head := stored.Footing.StandsOn
		switch _, known := r.Commits[head]; {
		case known || stored.Review.Number == 0:
		case stored.Review.MayBeFromFork:
			fromForks = append(fromForks, head)
		default:
			vouched = append(vouched, head)
		}
	}
	if vouched, err = r.repo.ExistingCommits(ctx, vouched); err != nil {
		return err
	}
	if err := r.addHistory(ctx, vouched, nil, func(git.Commit) state.PullCommit { return state.PullCommit{Vouched: true} }); err != nil {
		return err
	}
	if fromForks, err = r.repo.ExistingCommits(ctx, fromForks); err != nil {
		return err
	}
	return r.addHistory(ctx, fromForks, nil, asUnread)
}

// Add records the commits of a pull request's head as unread, apart from those that are known already.
func (r *PullCommits) Add(ctx context.Context, head Head) error {
	branchTips, err := r.repo.ExistingCommits(ctx, head.BranchTips)
	if err != nil {
		return err
	}
	if err := r.addHistory(ctx, []string{head.Commit}, branchTips, asUnread); err != nil {
		return err
	}
	if !slices.Contains(branchTips, head.Commit) {
		return nil
	}
	err = r.Vouch(ctx, head.Commit)
	r.Commits[head.Commit] = state.PullCommit{Vouched: true}
	return err
}

// addHistory records the commits in the history of heads. It skips the commits that are already recorded, or are
// in the history of ownTips or of except.
func (r *PullCommits) addHistory(ctx context.Context, heads, except []string, describe func(git.Commit) state.PullCommit) error {
	if len(heads) == 0 {
		return nil
	}
	commits, err := r.repo.Log(ctx, heads, slices.Concat(r.ownTips, except))
	for _, commit := range commits {
		if _, known := r.Commits[commit.OID]; !known {
			r.Commits[commit.OID] = describe(commit)
		}
	}
	return err
}

func asUnread(commit git.Commit) state.PullCommit {
	return state.PullCommit{Identity: commit.IdentityDigest(), Tree: commit.Tree}
}

// Vouch records that the code of some commits, with their whole history, has been read.
// A commit that the pull request gains later is unread again.
func (r *PullCommits) Vouch(ctx context.Context, commits ...string) error {
	unread, err := r.unreadIn(ctx, commits)
	r.markVouched(unread)
	return err
}

// VouchForCopies vouches for the commits after onto, up to tip, which are copies of commits that were vouched for.
// Otherwise they could be mistaken for copies of an unread version that a forced push has replaced.
func (r *PullCommits) VouchForCopies(ctx context.Context, onto, tip string) error {
	unread, err := r.unreadIn(ctx, []string{tip}, onto)
	r.markVouched(unread)
	return err
}

func (r *PullCommits) markVouched(commits []git.Commit) {
	for _, commit := range commits {
		r.Commits[commit.OID] = state.PullCommit{Vouched: true}
	}
}

// unreadIn lists the unread commits, and copies of them, in the history of tips. It leaves out the history of
// except. Children come first.
func (r *PullCommits) unreadIn(ctx context.Context, tips []string, except ...string) ([]git.Commit, error) {
	history, err := r.repo.Log(ctx, tips, slices.Concat(r.ownTips, except))
	if err != nil {
		return nil, err
	}
	history = slices.DeleteFunc(history, func(commit git.Commit) bool { return r.Commits[commit.OID].Vouched })
	originals, err := r.unreadOriginals(ctx, history)
	if err != nil {
		return nil, err
	}
	unread := newCopyMatcher(originals)
	return slices.DeleteFunc(history, func(commit git.Commit) bool { return !unread.matches(asUnread(commit)) }), nil
}

// unreadOriginals returns the recorded unread commits that match any of commits.
func (r *PullCommits) unreadOriginals(ctx context.Context, commits []git.Commit) (map[string]state.PullCommit, error) {
	described := map[string]state.PullCommit{}
	for _, commit := range commits {
		described[commit.OID] = asUnread(commit)
	}
	wanted := newCopyMatcher(described)
	originals := maps.Clone(r.Commits)
	maps.DeleteFunc(originals, func(_ string, commit state.PullCommit) bool { return commit.Vouched || !wanted.matches(commit) })

	// An original may have reached trunk or a branch of the remote since it was recorded.
	existing, err := r.repo.ExistingCommits(ctx, slices.Collect(maps.Keys(originals)))
	if err != nil || len(existing) == 0 {
		return originals, err
	}
	untrusted, err := r.repo.Log(ctx, existing, r.ownTips)
	isUntrusted := idsOf(untrusted)
	for _, id := range existing {
		if !isUntrusted[id] {
			delete(originals, id)
		}
	}
	return originals, err
}

// copyMatcher recognises a set of commits and their copies. A copy made by a rebase, a cherry-pick or an amendment
// has the same identity. A copy with a new message has the same tree.
// Changes that the user copies into a commit of their own, as with git merge --squash, count as the user's
// unless that commit has the same tree.
type copyMatcher struct{ identities, trees map[string]bool }

func newCopyMatcher(commits map[string]state.PullCommit) copyMatcher {
	l := copyMatcher{identities: map[string]bool{}, trees: map[string]bool{}}
	for _, commit := range commits {
		l.identities[commit.Identity] = true
		l.trees[commit.Tree] = true
	}
	return l
}

func (l copyMatcher) matches(commit state.PullCommit) bool {
	return l.identities[commit.Identity] || l.trees[commit.Tree]
}

// DropUnneeded forgets the vouched commits that are on trunk, or that git no longer has. An unread commit stays on
// record, since a copy may outlive it.
func (r *PullCommits) DropUnneeded(ctx context.Context) error {
	var read []string
	for id, commit := range r.Commits {
		if commit.Vouched {
			read = append(read, id)
		}
	}
	existing, err := r.repo.ExistingCommits(ctx, read)
	if err != nil || len(read) == 0 {
		return err
	}
	beyondTrunk, err := r.repo.Log(ctx, existing, r.branches.TrunkTips())
	if err != nil {
		return err
	}
	isNeeded := idsOf(beyondTrunk)
	maps.DeleteFunc(r.Commits, func(id string, commit state.PullCommit) bool { return commit.Vouched && !isNeeded[id] })
	return nil
}

func idsOf(commits []git.Commit) map[string]bool {
	ids := map[string]bool{}
	for _, commit := range commits {
		ids[commit.OID] = true
	}
	return ids
}
