package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/repo/view"
)

// plan returns a proposal for the named branch and, with --stack, for the rest of its stack. Parents come first.
func plan(ctx context.Context, named *branch, req ProposeRequest) ([]*proposal, error) {
	first := &proposal{branch: named, req: req}
	// A pull request's base may have changed the branch's parent, so the forge is asked first.
	if err := findPulls(ctx, []*proposal{first}); err != nil || !req.Stack {
		return []*proposal{first}, err
	}
	req.Title, req.Body = "", ""
	below, above := named.restOfStack(ctx)
	var others []*proposal
	for _, name := range slices.Concat(below, above) {
		other := &branch{w: named.w, view: named.view, family: named.family, hub: named.hub, name: name, target: named.view.TargetOfBranch(name)}
		if err := cmp.Or(other.family.CheckRecords(name), other.lookUpPushed(ctx)); err != nil {
			return nil, err
		}
		others = append(others, &proposal{branch: other, req: req})
	}
	if err := findPulls(ctx, others); err != nil {
		return nil, err
	}
	all := slices.Concat(others[:len(below)], []*proposal{first}, others[len(below):])
	return view.Select(all, func(p *proposal) bool { return p == first || p.isOursToPropose(ctx) }), nil
}

// restOfStack lists the branches that this one stands on, and those that stand on it. Parents come first in each list.
func (b *branch) restOfStack(ctx context.Context) (below, above []string) {
	family := b.family
	for _, parent := range family.Parents(ctx, b.name) {
		if !family.IsPartOfStack(parent) {
			break
		}
		below = slices.Insert(below, 0, parent)
	}
	stacked := view.Select(family.Local(), func(name string) bool { return family.RecordedParent(name) != "" })
	depth := map[string]int{}
	for _, name := range stacked {
		if depth[name] = slices.Index(family.Parents(ctx, name), b.name); depth[name] >= 0 {
			above = append(above, name)
		}
	}
	slices.SortStableFunc(above, func(a, b string) int { return depth[a] - depth[b] })
	return below, above
}

// isOursToPropose leaves out of a stack a branch that someone else has claimed, or that has nothing to propose.
func (p *proposal) isOursToPropose(ctx context.Context) bool {
	if err := p.checkIsCallers(); err != nil {
		p.w.Log.Warn(fmt.Sprintf("%s is left as it is: %v", p.name, err))
		return false
	}
	work, err := p.family.WorkOf(ctx, p.name, p.tip)
	return err != nil || len(work.Commits) > 0 && !p.family.HasLanded(ctx, p.name) // The checks meet the same error.
}

// findPulls asks the forge, in one request, about the branches that the remote has, or that have had a pull request.
func findPulls(ctx context.Context, proposals []*proposal) error {
	proposals = view.Select(proposals, func(p *proposal) bool { return p.hub.Forge != nil })
	var names []string
	for _, p := range proposals {
		if p.pushed.Tip != "" || p.family.Record(p.name).Pull.Number != 0 {
			names = append(names, p.name)
		}
	}
	var pulls map[string]forge.Pull
	if len(names) > 0 {
		var err error
		if pulls, err = proposals[0].family.FindPulls(ctx, proposals[0].hub, names); err != nil {
			return fmt.Errorf("%s was not pushed, since its pull request could not be looked up: %w", names[0], err)
		}
	}
	for _, p := range proposals {
		p.existing = pulls[p.name]
		p.family.KnowPull(p.name, p.existing)
	}
	return nil
}
