package lineage

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
)

// printCache has the prints that are known, by commit id. A merge without edits of its own has an empty print.
type printCache struct {
	mu   sync.Mutex
	byID map[string]state.Print
}

func (c *printCache) add(id string, found state.Print) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byID == nil {
		c.byID = map[string]state.Print{}
	}
	c.byID[id] = found
}

func (c *printCache) get(id string) (found state.Print, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, known = c.byID[id]
	return found, known
}

// printsOf returns the prints of some commits, in order. It leaves out each merge that has no edits of its own.
func (f *Family) printsOf(ctx context.Context, commits []git.Commit) ([]state.Print, error) {
	unknown := slices.DeleteFunc(slices.Clone(commits), func(commit git.Commit) bool {
		_, known := f.prints.get(commit.OID)
		return known
	})
	ordinary := WithoutMerges(unknown)
	fingerprints, err := f.repo.Fingerprints(ctx, IDs(ordinary))
	if err != nil {
		return nil, fmt.Errorf("read the commits' patches: %w", err)
	}
	for _, commit := range ordinary {
		read := fingerprints[commit.OID]
		f.prints.add(commit.OID, state.Print{ID: commit.OID, Identity: commit.IdentityDigest(), Patch: read.Patch, Message: read.Message})
	}
	if err := f.printMerges(ctx, slices.DeleteFunc(unknown, func(commit git.Commit) bool { return !commit.IsMerge() })); err != nil {
		return nil, err
	}

	var prints []state.Print
	for _, commit := range commits {
		if found, _ := f.prints.get(commit.OID); found.ID != "" {
			prints = append(prints, found)
		}
	}
	return prints, nil
}

// printMerges merges each commit's parents again. If that gives other files, the merge has edits of its own.
func (f *Family) printMerges(ctx context.Context, merges []git.Commit) error {
	var pairs []git.Span
	for _, merge := range merges {
		pairs = append(pairs, git.Span{From: merge.Parents[0], To: merge.Parents[1]})
	}
	trials, err := f.repo.TryMerges(ctx, pairs)
	if err != nil {
		return fmt.Errorf("look for edits in merge commits: %w", err)
	}
	for i, merge := range merges {
		var found state.Print
		if trials[i].Tree != merge.Tree {
			found = state.Print{ID: merge.OID, Identity: merge.IdentityDigest(), Message: merge.OID, Merge: true}
		}
		f.prints.add(merge.OID, found)
	}
	return nil
}

func (f *Family) printsByID(ctx context.Context, commits []git.Commit) (map[string]state.Print, error) {
	prints, err := f.printsOf(ctx, commits)
	byID := map[string]state.Print{}
	for _, found := range prints {
		byID[found.ID] = found
	}
	return byID, err
}

// MergesWithEdits returns the merges among some commits that a rebase cannot leave out without losing something.
func (f *Family) MergesWithEdits(ctx context.Context, commits []git.Commit) ([]git.Commit, error) {
	merges := slices.DeleteFunc(slices.Clone(commits), func(commit git.Commit) bool { return !commit.IsMerge() })
	prints, err := f.printsOf(ctx, merges)
	return f.Commits(prints), err
}

// Commits returns the commits that some prints are of. Of a commit that git has pruned, only the id is known.
func (f *Family) Commits(prints []state.Print) []git.Commit {
	commits := make([]git.Commit, len(prints))
	for i, each := range prints {
		commits[i], _ = f.Graph.Commit(each.ID)
		commits[i].OID = each.ID
	}
	return commits
}

func hasCopyOf(others []state.Print, commit state.Print) bool {
	return slices.ContainsFunc(others, commit.IsCopyOf)
}

func hasVersionOf(others []state.Print, commit state.Print) bool {
	return slices.ContainsFunc(others, commit.IsVersionOf)
}
