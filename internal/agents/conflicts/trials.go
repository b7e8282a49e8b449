package conflicts

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/cores"
	"github.com/activework/activework/internal/sys/git"
)

// trial is the merge of two sides whose changes meet.
type trial struct {
	a, b *side
	overlap
	// merged is the merge of the two sides.
	merged git.Merged
	// ownWork repeats the merge without the commits that a side inherited.
	ownWork []git.Merged
}

// conflicts lists the files that conflict in every merge that was tried.
func (t *trial) conflicts() []string {
	files := originalNames(t.merged.Conflicts)
	conflictHasNoPath := false
	for _, result := range append([]git.Merged{t.merged}, t.ownWork...) {
		if result.Conflicts == nil {
			return nil
		}
		conflictHasNoPath = conflictHasNoPath || len(result.Conflicts) == 0
		again := originalNames(result.Conflicts)
		files = view.Select(files, func(file string) bool { return has(again, file) })
	}
	switch {
	case !conflictHasNoPath:
		return files
	case len(t.addedToRemovedFolder) > 0: // Git could not tell where these files should go.
		return t.addedToRemovedFolder
	}
	return t.shared
}

// findPairs returns the pairs whose changes meet. If only is a name, that side comes first in each.
func (f *forecast) findPairs(ctx context.Context, only string) ([]*trial, error) {
	slices.SortFunc(f.sides, func(a, b *side) int { return cmp.Compare(a.Name, b.Name) })
	var trials []*trial
	for i, a := range f.sides {
		for _, b := range append([]*side{f.trunk}, f.sides[i+1:]...) {
			if a.Name == b.Name || only != "" && a.Name != only && b.Name != only {
				continue
			}
			found, err := f.overlapBetween(ctx, a, b)
			if err != nil {
				return nil, err
			}
			if found.isEmpty() {
				continue
			}
			t := &trial{a: a, b: b, overlap: found}
			if b.Name == only || only != a.Name && a.Name == f.trunk.Name {
				t.a, t.b = b, a
			}
			trials = append(trials, t)
		}
	}
	return trials, nil
}

// overlapBetween compares a side with another side, or with trunk. It runs git only if the sides share commits.
func (f *forecast) overlapBetween(ctx context.Context, a, b *side) (overlap, error) {
	switch {
	case b == f.trunk:
		return overlapOf(a.changed, a.onTrunk), nil
	case shareCommits(a, b):
		return f.overlapSinceFork(ctx, a, b)
	}
	return overlapOf(a.changed, b.changed), nil
}

func shareCommits(a, b *side) bool {
	for commit := range a.own {
		if b.own[commit] {
			return true
		}
	}
	return false
}

// overlapSinceFork compares two sides of a stack. The commits that they share do not count as overlap.
func (f *forecast) overlapSinceFork(ctx context.Context, a, b *side) (overlap, error) {
	common, err := f.repo.CommonAncestor(ctx, []string{a.tip, b.tip})
	if err != nil {
		return overlap{}, fmt.Errorf("find where %s and %s forked: %w", a.Name, b.Name, err)
	}
	toA, toB := git.Span{From: common, To: a.tip}, git.Span{From: common, To: b.tip}
	committed, err := f.changesIn(ctx, []git.Span{toA, toB})
	return overlapOf(committed[toA].plus(a.uncommitted), committed[toB].plus(b.uncommitted)), err
}

// merge tries each pair.
func (f *forecast) merge(ctx context.Context, trials []*trial) error {
	if len(trials) == 0 {
		return nil
	}
	if err := f.commitWork(ctx, trials); err != nil {
		return err
	}
	merger, err := f.repo.NewMerger(ctx, f.trunk.tip)
	if err != nil {
		return fmt.Errorf("prepare the trial merges: %w", err)
	}
	defer merger.Close()

	merges := make([]git.Span, len(trials))
	for i, t := range trials {
		merges[i] = git.Span{From: t.a.work, To: t.b.work}
	}
	results, err := merger.MergeAll(ctx, merges)
	if err != nil {
		return fmt.Errorf("try the merges: %w", err)
	}
	for i, t := range trials {
		t.merged = results[i]
	}
	return f.mergeOwnWork(ctx, merger, trials)
}

// commitWork gives each side that is to be merged a commit with its uncommitted work.
func (f *forecast) commitWork(ctx context.Context, trials []*trial) error {
	needed := map[*side]bool{}
	for _, t := range trials {
		needed[t.a] = true
		needed[t.b] = true
	}
	var group errgroup.Group
	group.SetLimit(cores.Count + 1)
	for i, s := range f.sides {
		s.work = s.tip
		if !needed[s] || len(s.uncommitted.files) == 0 {
			continue
		}
		group.Go(func() error {
			index := filepath.Join(f.tempDir, "index-"+strconv.Itoa(i))
			tree, err := f.repo.Pinned(s.tree.Admin, s.tree.Path).TreeWithFiles(ctx, s.tip, s.uncommitted.files, index)
			if err != nil {
				return fmt.Errorf("read the uncommitted work in %s: %w", s.Name, err)
			}
			s.work, err = f.repo.ScratchCommit(ctx, tree, s.tip)
			return err
		})
	}
	return group.Wait()
}

// mergeOwnWork repeats each conflicting merge without the commits that a side inherited:
// trunk's commits, and the side's landed commits. A conflict that then goes away is not that side's.
func (f *forecast) mergeOwnWork(ctx context.Context, merger *git.Merger, trials []*trial) error {
	var merges []git.Span
	var of []*trial
	asIfFrom := map[git.Span]string{}
	for _, t := range trials {
		for _, sides := range [][2]*side{{t.a, t.b}, {t.b, t.a}} {
			s, other := sides[0], sides[1]
			if t.merged.Conflicts == nil || s == f.trunk || s.start() == other.start() || other == f.trunk && s.landedUpTo == "" {
				continue
			}
			// Give the other side one more parent, this side's start. Git then uses that start as the merge base.
			key := git.Span{From: s.start(), To: other.work}
			if asIfFrom[key] == "" {
				commit, err := f.repo.ScratchCommit(ctx, other.work+"^{tree}", other.work, s.start())
				if err != nil {
					return err
				}
				asIfFrom[key] = commit
			}
			merges = append(merges, git.Span{From: s.work, To: asIfFrom[key]})
			of = append(of, t)
		}
	}
	if len(merges) == 0 {
		return nil
	}
	results, err := merger.MergeAll(ctx, merges)
	if err != nil {
		return fmt.Errorf("try the merges: %w", err)
	}
	for i, t := range of {
		t.ownWork = append(t.ownWork, results[i])
	}
	return nil
}

// originalNames returns the files' original names. Git adds "~" and a commit id to the name of a file that has a folder in its way.
func originalNames(files []string) []string {
	var names []string
	for _, file := range files {
		if at := strings.LastIndexByte(file, '~'); at > 0 && git.IsOID(file[at+1:]) {
			file = file[:at]
		}
		names = append(names, file)
	}
	return union(names, nil)
}
