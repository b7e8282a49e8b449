package lineage

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// Withdrawn lists the commits that someone else has removed from a remote branch or amended there, while a local
// branch still has their work. A push would publish them again.
type Withdrawn struct {
	Commits []git.Commit
	from    trunk.RemoteBranch
	branch  string
}

// Newest returns the last of the commits.
func (w Withdrawn) Newest() string { return newestOf(w.Commits) }

func (w Withdrawn) String() string {
	return fmt.Sprintf("someone has taken %s off %s/%s that %s still has, the newest being %s",
		text.Count(len(w.Commits), "commit"), w.from.Remote, w.from.Branch, w.branch, text.ShortID(w.Newest()))
}

// Without leaves out the commits that other lists too.
func (w Withdrawn) Without(other Withdrawn) Withdrawn {
	w.Commits = slices.DeleteFunc(slices.Clone(w.Commits), func(commit git.Commit) bool { return hasVersionOf(other.Commits, commit) })
	return w
}

// Withdrawn finds the withdrawn commits that a branch at tip still has, even if it has
// rebased, reworded or squashed them.
func (f *Family) Withdrawn(ctx context.Context, rewrite Rewrite, branch, tip string) (Withdrawn, error) {
	lacking, err := f.missingFrom(ctx, tip, rewrite.dropped)
	if err != nil {
		return Withdrawn{}, err
	}
	unamended, err := f.unamended(ctx, rewrite, tip)
	kept := slices.DeleteFunc(slices.Clone(rewrite.gone), func(commit git.Commit) bool {
		isDropped := hasCommit(rewrite.dropped, commit) && !hasCommit(lacking, commit)
		return !isDropped && !hasCommit(unamended, commit)
	})
	return Withdrawn{Commits: kept, from: rewrite.pushed, branch: branch}, err
}

// unamended returns the altered commits whose old content tip still has. Tip may have a commit with the same
// change, a version that keeps the removed lines, or simply the old file.
func (f *Family) unamended(ctx context.Context, rewrite Rewrite, tip string) ([]git.Commit, error) {
	if !rewrite.Alters() {
		return nil, nil
	}
	unpushed, err := f.repo.Picks(ctx, tip, append(f.TrunkTips(), rewrite.pushed.Tip)...)
	if err != nil {
		return nil, err
	}
	prints, err := f.repo.Fingerprints(ctx, slices.Concat(unpushed, rewrite.gone))
	if err != nil {
		return nil, err
	}
	compared := slices.Clone(unpushed)
	for _, altered := range rewrite.altered {
		compared = append(compared, altered.Commit, altered.now)
	}
	edits, err := f.repo.Edits(ctx, compared)
	if err != nil {
		return nil, err
	}

	var found []git.Commit
	for _, altered := range rewrite.altered {
		takenOut := edits[altered.OID].Without(edits[altered.now.OID])
		if len(takenOut) == 0 { // The amendment has only added.
			continue
		}
		isKept := slices.ContainsFunc(unpushed, func(commit git.Commit) bool {
			isVersion := commit.Identity == altered.Identity
			return prints[commit.OID].Change == prints[altered.OID].Change || isVersion && edits[commit.OID].CoversAFileOf(takenOut)
		})
		if !isKept {
			if isKept, err = f.keepsAlteredFile(ctx, altered, rewrite.pushed.Tip, tip); err != nil {
				return nil, err
			}
		}
		if isKept {
			found = append(found, altered.Commit)
		}
	}
	return found, nil
}

// keepsAlteredFile reports whether the remote has changed one of the commit's files, while tip
// has the old version.
func (f *Family) keepsAlteredFile(ctx context.Context, altered alteration, pushed, tip string) (bool, error) {
	if len(altered.Parents) == 0 {
		return false, nil
	}
	spans := []git.Span{{From: altered.Parents[0], To: altered.OID}, {From: altered.tip, To: pushed}, {From: altered.tip, To: tip}}
	inCommit, onRemote, here := map[string]bool{}, map[string]bool{}, map[string]bool{}
	changed := []map[string]bool{inCommit, onRemote, here}
	err := f.repo.Diffs(ctx, spans, func(span int, change git.Change) { changed[span][change.Path] = true })
	for path := range inCommit {
		if onRemote[path] && !here[path] {
			return true, err
		}
	}
	return false, err
}

// newestOf returns the last of some commits.
func newestOf(commits []git.Commit) string { return commits[len(commits)-1].OID }
