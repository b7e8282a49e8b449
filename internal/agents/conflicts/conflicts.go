// Package conflicts forecasts which worktrees would not merge, with each other or with trunk.
//
// Start at Forecast. It reads what each side has changed (sides.go), finds the pairs
// whose changes overlap (changes.go), and has git merge only those pairs (trials.go).
// WhoChanged is a quicker question about one file, for the agents' hooks.
package conflicts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// Request says which worktrees to compare.
type Request struct {
	// Name limits the forecast to one worktree's pairs, and adds their clashing lines.
	Name  string
	Fetch bool
}

// Party is a worktree or trunk.
type Party struct{ Name, Owner string }

// Pair is two parties that conflict, or change the same files.
type Pair struct {
	A, B    Party
	Files   []string
	Clashes []Clash
}

// Result is a forecast.
type Result struct {
	// Conflicts are the pairs that would not merge. Each lists only the files that conflict.
	Conflicts []Pair
	// Overlaps are the pairs that change the same files, and would merge.
	Overlaps []Pair
}

// forecast is one request being answered.
type forecast struct {
	view     *view.View
	branches *trunk.Branches
	// repo writes new objects to a temporary folder, and tempDir is a folder for index files.
	repo    *git.Repo
	tempDir string
	trunk   *side
	sides   []*side
	// failures are about the worktrees that were left out.
	failures []error
}

// Forecast tries the merges. If a worktree cannot be read, it returns
// an error together with the result for the other worktrees.
// It changes nothing in the repository, but git's filters and merge drivers do run.
func Forecast(ctx context.Context, v *view.View, req Request) (*Result, error) {
	w := v.Workspace
	var teammates []string
	for _, other := range v.Shared.Others {
		if workspace.CheckName(other.Branch) == nil {
			teammates = append(teammates, other.Branch)
		}
	}
	branches, err := trunk.FetchAndList(ctx, w, req.Fetch, teammates...)
	if err != nil {
		return nil, err
	}
	only, err := nameToShow(v, branches, req.Name)
	if err != nil {
		return nil, err
	}
	quarantine, err := w.Repo.Quarantined()
	if err != nil {
		return nil, fmt.Errorf("make a folder for the trial merges: %w", err)
	}
	defer quarantine.Close()

	f := &forecast{view: v, branches: branches, repo: quarantine.Repo, tempDir: quarantine.Dir()}
	if err := f.readSides(ctx); err != nil {
		return nil, err
	}
	trials, err := f.findPairs(ctx, only)
	if err != nil {
		return nil, err
	}
	if err := f.merge(ctx, trials); err != nil {
		return nil, err
	}
	result, err := f.report(ctx, trials, only)
	return result, errors.Join(append(f.failures, err)...)
}

// nameToShow returns the name under which the asked-for worktree, or trunk, appears in pairs.
func nameToShow(v *view.View, branches *trunk.Branches, name string) (string, error) {
	if name == "" || name == branches.Trunk {
		return name, nil
	}
	for _, branch := range tasksWithoutWorktree(v, branches) {
		if branch == name || branches.Record(branch).Task == name && v.TargetOfBranch(name).Tree == nil {
			return branch, nil
		}
	}
	target, err := v.Find(name, "conflicts")
	if err != nil {
		return "", err
	}
	if target.Tree == nil {
		return "", view.NotFound(name)
	}
	return partyOf(v, branches, target.Tree).Name, nil
}

func partyOf(v *view.View, branches *trunk.Branches, tree *view.Tree) Party {
	party := Party{Name: v.NameOf(tree)}
	if tree.Branch == branches.Trunk {
		party.Name = branches.Trunk
	}
	if len(tree.Claims) > 0 {
		party.Owner = tree.Claims[0].Owner
	}
	return party
}

// report sorts the trials into conflicts and overlaps. Trunk and the uncommitted work in its checkout are one party.
// If only names a worktree, the conflicts come with their lines.
func (f *forecast) report(ctx context.Context, trials []*trial, only string) (*Result, error) {
	withLines := only != ""
	type names struct{ a, b string }
	conflicts, overlaps := map[names]Pair{}, map[names]Pair{}
	for _, t := range trials {
		key := names{t.a.Name, t.b.Name}
		conflicting := t.conflicts()
		list, files := overlaps, t.shared
		if len(conflicting) > 0 {
			list, files = conflicts, conflicting
		}
		if len(files) == 0 {
			continue
		}
		pair := list[key]
		pair.A, pair.B = t.a.Party, t.b.Party
		fresh := view.Select(files, func(file string) bool { return !slices.Contains(pair.Files, file) })
		pair.Files = slices.Sorted(slices.Values(append(pair.Files, fresh...)))
		if withLines && len(conflicting) > 0 {
			clashes, err := findClashes(ctx, f.repo, t.merged.Tree, fresh)
			if err != nil {
				return nil, fmt.Errorf("read the conflicting lines of %s and %s: %w", t.a.Name, t.b.Name, err)
			}
			pair.Clashes = append(pair.Clashes, clashes...)
		}
		list[key] = pair
	}
	for key := range conflicts {
		delete(overlaps, key)
	}
	byNames := func(x, y Pair) int { return cmp.Or(cmp.Compare(x.A.Name, y.A.Name), cmp.Compare(x.B.Name, y.B.Name)) }
	return &Result{Conflicts: slices.SortedFunc(maps.Values(conflicts), byNames), Overlaps: slices.SortedFunc(maps.Values(overlaps), byNames)}, nil
}
