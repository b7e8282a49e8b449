// Package landed decides whether a branch's work is on trunk. It compares content, and needs no network. When in
// doubt it says no, because a wrong no only keeps a branch. Start reading at Judge.Verdicts.
//
// A branch whose tip is in trunk's history is judged by its reflog (reflog.go). For any other branch, the search
// (search.go) looks for a run: one trunk commit, or several in a row, that make the branch's change.
//
//  1. It looks for a run that changes the same files from and to the same versions (exact.go).
//  2. Failing that, it looks for a run that equals a trial merge of the branch (drift.go).
//  3. It drops the match if trunk has something that the branch later undid (undone.go).
//     A branch that was finished before the run needs no such check (takeback.go).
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

// The states. The zero value is Unverified, so a verdict that was never filled in keeps the branch.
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

// OnTrunk reports whether trunk has all the work of a commit: either the commit itself, or its changes.
func (v Verdict) OnTrunk() bool { return v.State == Landed || v.State == New }

// Branch is a line of work to judge.
type Branch struct {
	// Name is the local branch, or "" for a bare commit.
	Name string
	Tip  string
	// Fork is the commit at which activework created the branch, or "" if someone else created it.
	Fork string
	// MeantFor has the commits of a protected branch or a tag that the branch is built on, in place of trunk.
	// A copy of its changes on trunk is then not enough, because a backport has one from the start.
	MeantFor []string
	// Evidence lists other commits that may contain the branch, and may have landed.
	Evidence []Evidence
}

// Trunk is the branch that work lands on.
type Trunk struct {
	Name string
	// Tips are the commits of the local branch and of its upstream. Work on either has landed.
	Tips []string
}

// Judge gives verdicts for one repository.
type Judge struct {
	Repo  *git.Repo
	Trunk Trunk
	// Graph, if set, is of the same trunk. It saves reading the branches' commits twice.
	Graph *git.Graph
	// Cache, if set, is a file that remembers searches.
	Cache string
	// ReadOnly reads the cache, and never writes it.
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
	j.checkMeantFor(ctx, branches, verdicts)
	j.applyEvidence(ctx, branches, verdicts)
	return verdicts
}

// checkMeantFor takes back the verdict on a branch whose changes are on trunk, but not where they are meant to go.
func (j Judge) checkMeantFor(ctx context.Context, branches []Branch, verdicts []Verdict) {
	for i, branch := range branches {
		if len(branch.MeantFor) == 0 || verdicts[i].State != Landed || verdicts[i].Ahead == 0 {
			continue
		}
		there := Judge{Repo: j.Repo, Trunk: Trunk{Name: j.Trunk.Name, Tips: branch.MeantFor}}
		if !there.VerdictOnCommit(ctx, branch.Tip).OnTrunk() {
			verdicts[i].State, verdicts[i].Proof = Unlanded, ""
		}
	}
}

// VerdictOn judges one branch.
func (j Judge) VerdictOn(ctx context.Context, branch Branch) Verdict {
	return j.Verdicts(ctx, []Branch{branch})[0]
}

// VerdictOnCommit judges the work up to one commit.
func (j Judge) VerdictOnCommit(ctx context.Context, commit string) Verdict {
	return j.VerdictOn(ctx, Branch{Tip: commit})
}

// fillVerdicts sets the verdict of each branch. After an error, the remaining branches are still Unverified.
func (j Judge) fillVerdicts(ctx context.Context, branches []Branch, verdicts []Verdict) error {
	if len(j.Trunk.Tips) == 0 {
		return fmt.Errorf("trunk (%s) does not exist; set trunk in .activework.yaml", j.Trunk.Name)
	}
	g, err := j.loadGraph(ctx, branches)
	if err != nil {
		return err
	}

	workAt := map[string]*branchWork{} // Branches with the same tip share one search.
	var toSearch []*branchWork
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
func (j Judge) verdictFromSearch(g *graph, w *branchWork) Verdict {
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
	newest := text.ShortID(g.trunk[match.newest].OID)
	if match.length <= 1 {
		return "squash-merged as " + newest
	}
	oldest := text.ShortID(g.trunk[match.oldest].OID)
	return "rebase-merged as " + oldest + ".." + newest
}

// markStackedAsNew finds the branches that were started on top of other work and never moved. Such a branch is New
// if the other work has landed, or if another ref still leads to it.
func (j Judge) markStackedAsNew(ctx context.Context, branches []Branch, verdicts []Verdict) error {
	var stacked []int
	var stackedNames []string
	for i, branch := range branches {
		if branch.Tip == branch.Fork && verdicts[i].Ahead > 0 {
			stacked = append(stacked, i)
			stackedNames = append(stackedNames, branch.Name)
		}
	}
	exclusiveAt := map[string]int{} // For each tip, the number of commits that no other ref leads to.
	for _, i := range stacked {
		tip := branches[i].Tip
		_, counted := exclusiveAt[tip]
		if !counted && verdicts[i].State != Landed {
			count, err := j.Repo.CountUnreferenced(ctx, []string{tip}, stackedNames)
			if err != nil {
				return err
			}
			exclusiveAt[tip] = count
		}
		if exclusiveAt[tip] == 0 {
			verdicts[i] = Verdict{State: New, Ahead: verdicts[i].Ahead, Behind: verdicts[i].Behind}
		}
	}
	return nil
}
