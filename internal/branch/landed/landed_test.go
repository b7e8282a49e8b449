package landed_test

import (
	"fmt"
	"testing"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/dev/histories"
	"github.com/activework/activework/internal/sys/git"
)

func TestGeneratedHistoriesGetNoFalseLandedAndFewMisses(t *testing.T) {
	t.Parallel()
	seeds := []uint64{0, 1, 2, 3, 4, 5}
	if testing.Short() {
		seeds = []uint64{3}
	}
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			// Few files make for much drift, and many for little.
			truths, err := histories.Generate(dir, histories.Options{Seed: seed, Branches: 200, Filler: 200, Files: 6 << seed})
			if err != nil {
				t.Fatal(err)
			}
			repo, err := git.Open(t.Context(), dir, git.Caller{ID: "test"})
			if err != nil {
				t.Fatal(err)
			}
			refs, err := repo.Refs(t.Context(), git.Heads)
			if err != nil {
				t.Fatal(err)
			}
			var branches []landed.Branch
			for _, truth := range truths {
				branches = append(branches, landed.Branch{Name: truth.Branch, Tip: refs[git.Heads+truth.Branch].OID})
			}
			judge := landed.Judge{Repo: repo, Trunk: landed.Trunk{Name: "main", Tips: []string{refs[git.Heads+"main"].OID}}}
			var recognised, missed int
			for i, verdict := range judge.Verdicts(t.Context(), branches) {
				truth := truths[i]
				found := verdict.State == landed.Landed
				switch {
				case verdict.Err != nil:
					t.Errorf("%s: %v", truth.Branch, verdict.Err)
				case found && !truth.Landed:
					t.Errorf("%s has not landed, but was %s", truth.Branch, verdict.Proof)
				case found:
					recognised++
				case truth.Landed:
					missed++
					t.Logf("missed %s", truth.Branch)
				}
			}
			merged := recognised + missed
			t.Logf("recognised %d of %d", recognised, merged)
			if merged < 50 || missed*50 > merged {
				t.Error("fewer than 98% were recognised")
			}
		})
	}
}
