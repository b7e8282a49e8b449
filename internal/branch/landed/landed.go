// Package landed decides, from content and offline, whether a branch's work is
// on trunk. A miss only keeps a branch, so every doubt is resolved that way.
//
// A branch whose tip is in trunk's history is judged by its reflog (reflog.go).
// For any other, the search (search.go) looks for a run of trunk commits that
// makes the branch's change:
//
//  1. A run that changes the same files from and to the same versions (exact.go).
//  2. Failing that, a run that equals a trial merge of the branch (drift.go).
//  3. The match is dropped if trunk has something that the branch later undid (undone.go).
//     A branch that was finished before the run is spared this check (takeback.go).
package landed

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// State is where a branch's work stands.
type State int

// The states. The zero value is the one that keeps a branch and says least.
const (
	Unverified State = iota
	Unlanded
	// New means that the branch has no commits of its own.
	New
	Landed
)

// Verdict is the answer for one branch.
type Verdict struct {
	State State
	// Proof says how a branch landed, as in "squash-merged as a1b2c3d".
	Proof string
	// Err is why a verdict is Unverified.
	Err error
	// Ahead and Behind count commits against trunk.
	Ahead, Behind int
}

// OnTrunk reports whether trunk has all the work of a bare commit: that very commit, or its changes.
func (v Verdict) OnTrunk() bool { return v.State == Landed || v.State == New }

// Branch is a line of work to judge.
type Branch struct {
	// Name is the local branch, or "" for a bare commit.
	Name string
	Tip  string
	// Fork is the commit that we created it at, if we did.
	Fork string
	// Elsewhere lists the commits on a remote that may contain it.
	Elsewhere []Evidence
}

// Trunk is the branch that work lands on.
type Trunk struct {
	Name string
	// Tips are the local branch's and its upstream's. Work on either has landed.
	Tips []string
}

// Judge gives verdicts for one repository.
type Judge struct {
	Repo  *git.Repo
	Trunk Trunk
	// Cache, if set, is a file that remembers searches.
	Cache string
	// ReadOnly leaves the cache as it is.
	ReadOnly bool
}

// Verdicts judges the branches with a fixed number of git calls. It never
// fails: what cannot be checked is Unverified.
func (j Judge) Verdicts(ctx context.Context, branches []Branch) []Verdict {
	verdicts := make([]Verdict, len(branches))
	if len(branches) == 0 {
		return verdicts
	}
	if err := j.fillVerdicts(ctx, branches, verdicts); err != nil {
		for i := range verdicts {
			if verdicts[i].State == Unverified {
				verdicts[i].Err = err
			}
		}
	}
	j.weighEvidence(ctx, branches, verdicts)
	return verdicts
}

// fillVerdicts sets the verdict of each branch. After an error, those that it
// has not reached are still Unverified.
func (j Judge) fillVerdicts(ctx context.Context, branches []Branch, verdicts []Verdict) error {
	if len(j.Trunk.Tips) == 0 {
		return fmt.Errorf("trunk (%s) does not exist; set trunk in .activework.yaml", j.Trunk.Name)
	}
	g, err := loadGraph(ctx, j.Repo, j.Trunk.Tips, branches)
	if err != nil {
		return err
	}

	workAt := map[string]*work{} // Branches with the same tip share one search.
	var toSearch []*work
	for i, branch := range branches {
		w, known := workAt[branch.Tip]
		if !known {
			w = g.workAt(branch.Tip)
			workAt[branch.Tip] = w
			if w.ahead > 0 && w.base != "" {
				toSearch = append(toSearch, w)
			}
		}
		if w.ahead == 0 {
			verdicts[i] = j.verdictFromReflog(ctx, g, branch)
		}
		verdicts[i].Ahead = w.ahead
		verdicts[i].Behind = w.behind
	}

	if err := j.search(ctx, g, toSearch); err != nil {
		return err
	}
	for i, branch := range branches {
		if w := workAt[branch.Tip]; w.ahead > 0 {
			verdicts[i] = j.verdictFromSearch(g, w)
		}
	}
	return j.markStackedAsNew(ctx, branches, verdicts)
}

// verdictFromSearch judges a branch that has commits which trunk lacks.
func (j Judge) verdictFromSearch(g *graph, w *work) Verdict {
	verdict := Verdict{State: Unverified, Ahead: w.ahead, Behind: w.behind}
	switch {
	case w.match != nil:
		verdict.State = Landed
		verdict.Proof = g.describe(*w.match)
	case w.err != nil:
		verdict.Err = w.err
	case w.base == "" && j.Repo.Shallow():
		verdict.Err = errors.New("the clone is too shallow to reach the fork point; run git fetch --unshallow")
	default:
		verdict.State = Unlanded
	}
	return verdict
}

// describe says how a branch that matches the run has landed.
func (g *graph) describe(match run) string {
	newest := text.Short(g.trunk[match.newest].OID)
	if match.length <= 1 {
		return "squash-merged as " + newest
	}
	oldest := text.Short(g.trunk[match.oldest].OID)
	return "rebase-merged as " + oldest + ".." + newest
}

// markStackedAsNew finds the branches that were started on top of other work
// and never moved. They are New if that work has landed, or another ref holds it.
func (j Judge) markStackedAsNew(ctx context.Context, branches []Branch, verdicts []Verdict) error {
	var stacked []int
	var stackedNames []string
	for i, branch := range branches {
		if branch.Tip == branch.Fork && verdicts[i].Ahead > 0 {
			stacked = append(stacked, i)
			stackedNames = append(stackedNames, branch.Name)
		}
	}
	unheldAt := map[string]int{} // The commits below each tip that only these branches hold.
	for _, i := range stacked {
		tip := branches[i].Tip
		_, counted := unheldAt[tip]
		if !counted && verdicts[i].State != Landed {
			count, err := j.Repo.Unheld(ctx, []string{tip}, stackedNames)
			if err != nil {
				return err
			}
			unheldAt[tip] = count
		}
		if unheldAt[tip] == 0 {
			verdicts[i] = Verdict{State: New, Ahead: verdicts[i].Ahead, Behind: verdicts[i].Behind}
		}
	}
	return nil
}
