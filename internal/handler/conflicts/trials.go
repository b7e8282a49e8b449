package conflicts

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/snapshot"
)

// trial is the merge of two sides that share a path.
type trial struct {
	a, b   *side
	shared []string
	// tree is the merged one, and conflicts lists the files that did not merge.
	tree      string
	conflicts []string
}

// findPairs returns the pairs that share a path. If only is a name, that side comes first in each.
func (f *forecast) findPairs(ctx context.Context, only string) ([]*trial, error) {
	slices.SortFunc(f.sides, func(a, b *side) int { return cmp.Compare(a.Name, b.Name) })
	var trials []*trial
	add := func(a, b *side, shared []string) {
		if b.Name == only || only != a.Name && a.Name == f.trunk.Name {
			a, b = b, a
		}
		if len(shared) > 0 && a.Name != b.Name && (only == "" || a.Name == only) {
			trials = append(trials, &trial{a: a, b: b, shared: shared})
		}
	}
	for i, a := range f.sides {
		add(a, f.trunk, sharedPaths(a.changed, a.onTrunk))
		for _, b := range f.sides[i+1:] {
			shared := sharedPaths(a.changed, b.changed)
			if len(shared) > 0 && shareCommits(a, b) {
				var err error
				if shared, err = f.sharedSinceParting(ctx, a, b); err != nil {
					return nil, err
				}
			}
			add(a, b, shared)
		}
	}
	return trials, nil
}

// sharedPaths returns the paths that are in both sorted lists, or are a file in one and a folder in the other.
func sharedPaths(a, b []string) []string {
	var shared []string
	for _, lists := range [][2][]string{{a, b}, {b, a}} {
		for _, path := range lists[0] {
			_, isFile := slices.BinarySearch(lists[1], path)
			next, _ := slices.BinarySearch(lists[1], path+"/")
			if isFile || next < len(lists[1]) && strings.HasPrefix(lists[1][next], path+"/") {
				shared = append(shared, path)
			}
		}
	}
	return union(shared, nil)
}

func shareCommits(a, b *side) bool {
	for commit := range a.own {
		if b.own[commit] {
			return true
		}
	}
	return false
}

// sharedSinceParting is sharedPaths for two sides of a stack, whose common commits are no overlap.
func (f *forecast) sharedSinceParting(ctx context.Context, a, b *side) ([]string, error) {
	common, err := f.repo.CommonAncestor(ctx, []string{a.tip, b.tip})
	if err != nil {
		return nil, err
	}
	toA, toB := git.Span{From: common, To: a.tip}, git.Span{From: common, To: b.tip}
	paths, err := f.pathsIn(ctx, []git.Span{toA, toB})
	return sharedPaths(union(paths[toA], a.uncommitted), union(paths[toB], b.uncommitted)), err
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
		return err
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
		t.tree = results[i].Tree
		t.conflicts = underOwnNames(results[i].Conflicts)
	}
	return f.keepOwnConflicts(ctx, merger, trials)
}

// commitWork gives each side that is to be merged a commit with its uncommitted work.
func (f *forecast) commitWork(ctx context.Context, trials []*trial) error {
	needed := map[*side]bool{}
	for _, t := range trials {
		needed[t.a] = true
		needed[t.b] = true
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for i, s := range f.sides {
		s.work = s.tip
		if !needed[s] || len(s.uncommitted) == 0 {
			continue
		}
		group.Go(func() error {
			index := filepath.Join(f.scratch, "index-"+strconv.Itoa(i))
			tree, err := f.repo.Pinned(s.tree.Admin, s.tree.Path).TreeWithFiles(ctx, s.tip, s.uncommitted, index)
			if err != nil {
				return fmt.Errorf("read the uncommitted work in %s: %w", s.Name, err)
			}
			s.work, err = f.repo.Marker(ctx, tree, s.tip)
			return err
		})
	}
	return group.Wait()
}

// keepOwnConflicts drops the conflicts that come from what a side has merely started
// from: trunk's commits, or its own landed ones. It merges only the side's own work to find out.
func (f *forecast) keepOwnConflicts(ctx context.Context, merger *git.Merger, trials []*trial) error {
	var merges []git.Span
	var of []*trial
	asIfFrom := map[git.Span]string{}
	for _, t := range trials {
		for _, sides := range [][2]*side{{t.a, t.b}, {t.b, t.a}} {
			s, other := sides[0], sides[1]
			if len(t.conflicts) == 0 || s == f.trunk || s.start() == other.start() || other == f.trunk && s.landedUpTo == "" {
				continue
			}
			// With the side's start as one more parent of the other, that is where they part.
			key := git.Span{From: s.start(), To: other.work}
			if asIfFrom[key] == "" {
				commit, err := f.repo.Marker(ctx, other.work+"^{tree}", other.work, s.start())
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
		again := underOwnNames(results[i].Conflicts)
		t.conflicts = snapshot.Select(t.conflicts, func(file string) bool { return slices.Contains(again, file) })
	}
	return nil
}

// underOwnNames undoes what git does to a file that has a folder in its way: it adds "~" and a commit to the name.
func underOwnNames(files []string) []string {
	var names []string
	for _, file := range files {
		if at := strings.LastIndexByte(file, '~'); at > 0 && git.IsOID(file[at+1:]) {
			file = file[:at]
		}
		names = append(names, file)
	}
	return union(names, nil)
}
