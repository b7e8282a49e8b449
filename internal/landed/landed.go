// Package landed decides, from content and offline, whether a branch's work is
// on trunk. A miss only keeps a branch, so every doubt is resolved that way.
package landed

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/text"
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

// Branch is a line of work to judge.
type Branch struct {
	// Name is the local branch, or "" for a bare commit.
	Name string
	Tip  string
	// Fork is the commit that we created it at, if we did.
	Fork string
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
	// Cache, if set, is a file that remembers searches. ReadOnly leaves it as it is.
	Cache    string
	ReadOnly bool
}

// Verdicts judges the branches with a fixed number of git calls. It never
// fails: what cannot be checked is Unverified.
func (j Judge) Verdicts(ctx context.Context, branches []Branch) []Verdict {
	verdicts := make([]Verdict, len(branches))
	if len(branches) == 0 {
		return verdicts
	}
	if err := j.judge(ctx, branches, verdicts); err != nil {
		for i := range verdicts {
			if verdicts[i].State == Unverified {
				verdicts[i].Err = err
			}
		}
	}
	return verdicts
}

func (j Judge) judge(ctx context.Context, branches []Branch, verdicts []Verdict) error {
	if len(j.Trunk.Tips) == 0 {
		return errors.New("trunk (" + j.Trunk.Name + ") does not exist; set trunk in .activework.yaml")
	}
	g, err := loadGraph(ctx, j.Repo, j.Trunk.Tips, branches)
	if err != nil {
		return err
	}
	var open []*line
	lines := make([]*line, len(branches))
	byTip := map[string]*line{}
	for i, branch := range branches {
		if lines[i] = byTip[branch.Tip]; lines[i] == nil {
			lines[i] = g.line(branch.Tip)
			byTip[branch.Tip] = lines[i]
			if lines[i].ahead > 0 && lines[i].base != "" {
				open = append(open, lines[i])
			}
		}
		verdicts[i].Ahead, verdicts[i].Behind = lines[i].ahead, lines[i].behind
		if lines[i].ahead == 0 {
			j.inHistory(ctx, g, branch, &verdicts[i])
		}
	}
	if err := j.search(ctx, g, open); err != nil {
		return err
	}
	for i, l := range lines {
		if l.ahead > 0 {
			j.byContent(g, l, &verdicts[i])
		}
	}
	return j.stacked(ctx, branches, verdicts)
}

func (j Judge) byContent(g *graph, l *line, v *Verdict) {
	switch {
	case l.match != nil && l.match.length > 1:
		v.State, v.Proof = Landed, "rebase-merged as "+text.Short(g.trunk[l.match.first].OID)+".."+text.Short(g.trunk[l.match.last].OID)
	case l.match != nil:
		v.State, v.Proof = Landed, "squash-merged as "+text.Short(g.trunk[l.match.last].OID)
	case l.err != nil:
		v.Err = l.err
	case l.base == "" && j.Repo.Shallow():
		v.Err = errors.New("the clone is too shallow to reach the fork point; run git fetch --unshallow")
	default:
		v.State = Unlanded
	}
}

// stacked settles the branches that were started on top of unlanded work and
// never moved. They count as empty only while something else holds that work.
func (j Judge) stacked(ctx context.Context, branches []Branch, verdicts []Verdict) error {
	var untouched []int
	var names []string
	for i, branch := range branches {
		if branch.Tip == branch.Fork && verdicts[i].Ahead > 0 {
			untouched, names = append(untouched, i), append(names, branch.Name)
		}
	}
	unheld := map[string]int{}
	for _, i := range untouched {
		tip := branches[i].Tip
		if _, known := unheld[tip]; !known && verdicts[i].State != Landed {
			var err error
			if unheld[tip], err = j.Repo.Unheld(ctx, []string{tip}, names); err != nil {
				return err
			}
		}
		if unheld[tip] == 0 {
			verdicts[i].State, verdicts[i].Proof, verdicts[i].Err = New, "", nil
		}
	}
	return nil
}

// inHistory tells a merged branch from one that never had a commit. The tips
// of both are in trunk's history, so the reflog and the graph's shape decide.
func (j Judge) inHistory(ctx context.Context, g *graph, branch Branch, v *Verdict) {
	v.State = New
	if branch.Tip == branch.Fork || branch.Name == "" {
		return
	}
	switch worked, err := j.hadWork(ctx, branch, g.mainline[branch.Tip]); {
	case err != nil:
		v.State, v.Err = Unverified, err
	case worked:
		v.State, v.Proof = Landed, "merged into "+j.Trunk.Name
	}
}

func (j Judge) hadWork(ctx context.Context, branch Branch, onMainline bool) (bool, error) {
	reflog, err := j.Repo.Reflog(ctx, branch.Name)
	if err != nil {
		return false, err
	}
	origin, moves, reset := "", 0, false
	for _, entry := range slices.Backward(reflog) {
		from, created := entry.CreatedFrom()
		switch {
		case created:
			origin = from
			continue
		case entry.Committed() && reset: // The commit may have been thrown away.
			if exists, err := j.Repo.Commit(ctx, entry.OID); exists == "" {
				return false, err
			}
			return j.Repo.IsAncestor(ctx, entry.OID, branch.Tip)
		case entry.Committed():
			return true, nil
		}
		moves, reset = moves+1, reset || strings.HasPrefix(entry.Message, "reset:")
	}
	switch {
	case strings.HasSuffix(origin, "/"+branch.Name):
		return true, nil // It came from a remote, with the commits that it had there.
	case branch.Fork != "" && moves == 0:
		return true, nil // It has moved since we made it, and nothing says that it only followed trunk.
	case moves == 0 && strings.Trim(origin, "0123456789abcdef") != "":
		return false, nil // It is still where another ref was.
	}
	return !onMainline, nil
}
