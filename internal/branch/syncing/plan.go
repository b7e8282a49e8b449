package syncing

import (
	"context"
	"slices"
)

// plan makes a job for each wanted branch, and for each parent that one of them needs. It groups the jobs by their
// depth in a stack, so that parents are synced before their children.
func (r *run) plan(ctx context.Context, wanted []checkout) ([][]*job, error) {
	judge := r.family.CachingJudge()
	judge.ReadOnly = r.DryRun
	r.family.Judge(ctx, judge, branchesOf(wanted))

	var jobs []*job
	byBranch := map[string]*job{}
	for _, each := range wanted {
		j := r.newJob(each)
		jobs = append(jobs, j)
		byBranch[each.branch] = j
	}
	for i := 0; i < len(jobs); i++ { // The list grows.
		parent := r.neededParent(ctx, jobs[i])
		if parent == "" {
			continue
		}
		if byBranch[parent] == nil {
			tree, err := r.view.CheckoutOn(parent)
			if err != nil {
				return nil, err
			}
			added := r.newJob(checkout{tree: tree, branch: parent})
			added.isNeededByChild = true
			added.onlyFollows = added.onlyFollows || !r.family.IsPartOfStack(parent)
			jobs = append(jobs, added)
			byBranch[parent] = added
		}
		jobs[i].parent = byBranch[parent]
	}
	return byDepth(jobs), nil
}

// neededParent returns the local branch that must be synced before a job, or "".
func (r *run) neededParent(ctx context.Context, j *job) string {
	if j.onlyFollows || j.old == "" || r.family.HasLanded(ctx, j.Branch) || r.family.Footing(j.Branch).Parent.Pushed {
		return ""
	}
	if parent := r.family.Parent(ctx, j.Branch); r.family.Tip(parent) != "" {
		return parent
	}
	return ""
}

func byDepth(jobs []*job) [][]*job {
	var generations [][]*job
	for _, j := range jobs {
		var below []*job
		// Parents that were set by hand may form a circle.
		for parent := j.parent; parent != nil && !slices.Contains(below, parent); parent = parent.parent {
			below = append(below, parent)
		}
		if slices.Contains(below, j) {
			j.parent, below = nil, nil
		}
		for len(generations) <= len(below) {
			generations = append(generations, nil)
		}
		generations[len(below)] = append(generations[len(below)], j)
	}
	return generations
}
