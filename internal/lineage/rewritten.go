package lineage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/trunk"
)

// Rewrite is what someone else has done to the history of a remote's branch, since this clone last pushed it.
type Rewrite struct {
	pushed trunk.Copy
	// tips are the commits that it has been seen at.
	tips []string
	// gone lists the commits that it no longer has, oldest first.
	gone []git.Commit
	// dropped lists those of them whose work it has in no other form.
	dropped []git.Commit
}

// RewriteOf compares a remote's copy of a branch with its earlier states. A parent's commits do not count.
func (f *Family) RewriteOf(ctx context.Context, pushed trunk.Copy) (rewrite Rewrite, err error) {
	rewrite.pushed = pushed
	if rewrite.tips, err = f.tipsSincePush(ctx, pushed); err != nil || len(rewrite.tips) < 2 {
		return rewrite, err
	}
	copied := map[string]bool{}
	for _, tip := range rewrite.tips {
		fork, err := f.Fork(ctx, f.repo, pushed.Branch, tip, pushed.Tip)
		if err != nil {
			return rewrite, err
		}
		gone, err := f.repo.Picks(ctx, tip, append(f.TrunkTips(), pushed.Tip, cmp.Or(fork, pushed.Tip))...)
		if err != nil {
			return rewrite, err
		}
		gone = slices.DeleteFunc(gone, func(commit git.Commit) bool { return commit.IsMerge() || HasVersionOf(rewrite.gone, commit) })
		if len(gone) == 0 {
			continue
		}
		rewrite.gone = append(rewrite.gone, gone...)
		same, err := f.repo.Copied(ctx, pushed.Tip, tip)
		if err != nil {
			return rewrite, err
		}
		maps.Copy(copied, same)
	}
	uncopied := slices.DeleteFunc(slices.Clone(rewrite.gone), func(commit git.Commit) bool { return copied[commit.OID] })
	rewrite.dropped, err = f.lacking(ctx, pushed.Tip, uncopied)
	return rewrite, err
}

// tipsSincePush lists the commits that a remote's branch has been seen at, from this clone's last push on.
func (f *Family) tipsSincePush(ctx context.Context, pushed trunk.Copy) ([]string, error) {
	if pushed.Tip == "" {
		return nil, nil
	}
	log, err := f.repo.TrackingLog(ctx, pushed.Remote, pushed.Branch)
	var tips []string
	for _, entry := range log {
		if entry.Message == git.PushReason {
			tips = nil
		}
		tips = append(tips, entry.OID)
	}
	if err != nil || len(tips) < 2 {
		return nil, err
	}
	return f.repo.Existing(ctx, tips)
}

// lacking returns those of some commits whose work tip has neither as a rebased copy nor in a squash.
func (f *Family) lacking(ctx context.Context, tip string, commits []git.Commit) ([]git.Commit, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	present, err := f.repo.Picks(ctx, tip, f.TrunkTips()...)
	if err != nil {
		return nil, err
	}
	var lacking []git.Commit
	for i, commit := range slices.Backward(commits) {
		if HasVersionOf(present, commit) {
			continue
		}
		squashed, err := f.hasSquashOf(ctx, tip, commit.OID)
		if err != nil {
			return nil, err
		}
		if squashed && i == len(commits)-1 { // A squash of the newest has all below it, though it may have changed their lines.
			return nil, nil
		}
		if !squashed {
			lacking = slices.Insert(lacking, 0, commit)
		}
	}
	return lacking, nil
}

// hasSquashOf reports whether tip has a commit's work in commits of its own. One that is merely behind it has not, even if their files are the same.
func (f *Family) hasSquashOf(ctx context.Context, tip, commit string) (bool, error) {
	behind, err := f.repo.IsAncestor(ctx, tip, commit)
	if behind || err != nil {
		return false, err
	}
	return f.addsNothing(ctx, tip, commit)
}

// Withdrawn is the commits, oldest first, that someone else has taken off a remote's
// branch, and whose work the local one still has. A push would publish them again.
type Withdrawn struct {
	Commits []git.Commit
	from    trunk.Copy
}

// Newest returns the last of the commits.
func (w Withdrawn) Newest() string { return w.Commits[len(w.Commits)-1].OID }

func (w Withdrawn) String() string {
	return fmt.Sprintf("someone has taken %s off %s/%s that %s still has, the newest being %s",
		text.Count(len(w.Commits), "commit"), w.from.Remote, w.from.Branch, w.from.Branch, text.Short(w.Newest()))
}

// Withdrawn finds those commits, even if the branch has been rebased or squashed since.
func (f *Family) Withdrawn(ctx context.Context, rewrite Rewrite) (Withdrawn, error) {
	lacking, err := f.lacking(ctx, f.Tip(rewrite.pushed.Branch), rewrite.dropped)
	kept := slices.DeleteFunc(slices.Clone(rewrite.dropped), func(commit git.Commit) bool { return HasVersionOf(lacking, commit) })
	return Withdrawn{Commits: kept, from: rewrite.pushed}, err
}

// AfterRewrite returns those of a branch's own commits that belong on top of its rewritten copy. The others are
// mere rebases of commits that the copy has in a newer form. Known is false if they may be more than that.
func (f *Family) AfterRewrite(ctx context.Context, rewrite Rewrite, own []git.Commit) (rest []git.Commit, known bool, err error) {
	if len(rewrite.gone) == 0 || slices.ContainsFunc(own, git.Commit.IsMerge) {
		return nil, false, nil
	}
	before, err := f.madeOn(ctx, rewrite.pushed.Branch)
	if err != nil || !before.onlyAddedSince(rewrite.tips) {
		return nil, false, err
	}
	seen, err := f.repo.Log(ctx, rewrite.tips, f.TrunkTips())
	rest = slices.DeleteFunc(slices.Clone(own), func(commit git.Commit) bool {
		return HasVersionOf(seen, commit) && !HasVersionOf(rewrite.dropped, commit)
	})
	return rest, true, err
}

// onlyAddedSince reports whether a branch has stood at one of some commits, and has only had new commits and syncs since.
func (p past) onlyAddedSince(commits []string) bool {
	for _, entry := range slices.Backward(p.moves) {
		if slices.Contains(commits, entry.OID) {
			return true
		}
		if !strings.HasPrefix(entry.Message, "commit: ") && !strings.HasPrefix(entry.Message, syncing) {
			return false
		}
	}
	return false
}

// HasVersionOf reports whether a commit is among some others, as it is or rebased.
func HasVersionOf(others []git.Commit, commit git.Commit) bool {
	return slices.ContainsFunc(others, func(other git.Commit) bool { return other.Identity == commit.Identity })
}
