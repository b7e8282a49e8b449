package txn

import (
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
)

// noteSlugSeeds copies each worktree's slug seed into its intent, so that a restore can bring the slug back.
func (tx *Tx) noteSlugSeeds(intents []*journal.RemoveIntent) {
	for _, intent := range intents {
		if tree := tx.TreeAt(intent.Path); tree != nil && intent.Kind == rescue.Worktree {
			intent.SlugSeed = tree.SlugSeed()
		}
	}
}

// RestoreSlug gives a restored worktree the slug that it had, unless another worktree has that slug or could get it.
func (tx *Tx) RestoreSlug(tree *view.Tree, seed state.SlugSeed) error {
	if seed.AdminName == "" || tx.slugCouldClash(tree, seed) {
		seed = state.SlugSeed{}
	}
	return tx.UpdateRecord(tree, func(stored *state.Worktree) { stored.SlugSeed = seed })
}

func (tx *Tx) slugCouldClash(tree *view.Tree, seed state.SlugSeed) bool {
	// A worktree that was made by hand has no time of creation. The next one with that admin directory gets the same seed.
	if seed.Created.IsZero() && seed.AdminName != filepath.Base(tree.Admin) {
		return true
	}
	return slices.ContainsFunc(tx.Trees, func(other *view.Tree) bool {
		theirs := other.SlugSeed()
		return other.Admin != tree.Admin && theirs.AdminName == seed.AdminName && theirs.Created.Equal(seed.Created)
	})
}
