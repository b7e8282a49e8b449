package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// stack is what a branch stands on.
type stack struct {
	// stackedOn is the commit that the landing work started from, if trunk lacks it and is not to get it.
	stackedOn string
	// stackHasLanded is set if trunk has that commit's work.
	stackHasLanded bool
	// carried lists the parents that land whole with the branch.
	carried []string
}

// findEndedParent goes down the stack to the first parent that has landed, been deleted, or dropped the commit that its child stands on.
func (l *landing) findEndedParent(ctx context.Context, family *lineage.Family) error {
	var seen []string
	for child, tip := l.Branch, l.Tip; !slices.Contains(seen, child); {
		seen = append(seen, child)
		fork, err := family.Fork(ctx, l.repo, child, tip, l.onto)
		if err != nil || fork == "" {
			return err
		}
		parent := family.Parent(ctx, child)
		current, err := l.stillHas(ctx, family, parent, fork)
		if err != nil {
			return err
		}
		if !current {
			l.standOn(ctx, fork)
			return nil
		}
		l.w.Log.Warn(fmt.Sprintf("%s is stacked on %s, whose commits land with it", child, parent))
		if family.Tip(parent) == fork && !family.Protected(parent) {
			l.carried = append(l.carried, parent)
		}
		child, tip = parent, fork
	}
	return nil
}

// stillHas reports whether there is a parent, and it has a commit.
func (l *landing) stillHas(ctx context.Context, family *lineage.Family, parent, commit string) (bool, error) {
	if parent == "" {
		return false, nil
	}
	newest, err := family.Newest(ctx, parent)
	if err != nil {
		return false, err
	}
	return l.repo.IsAncestor(ctx, commit, newest)
}

func (l *landing) standOn(ctx context.Context, fork string) {
	if fork != l.stackedOn {
		l.stackedOn = fork
		l.stackHasLanded = l.branches.JudgeCommit(ctx, fork, l.isForecast()).State == landed.Landed
	}
}

// findStack notes the commit that the branch started from, whose work has landed, unless trunk has that very commit.
func (l *landing) findStack(ctx context.Context, fork string) error {
	onTrunk, err := l.repo.IsAncestor(ctx, fork, l.onto)
	if err != nil || onTrunk {
		return err
	}
	stacked, err := l.repo.IsAncestor(ctx, fork, l.Tip)
	if stacked {
		l.stackedOn = fork
		l.stackHasLanded = true
	}
	return err
}

// keepsHistory reports whether the branch's commits become trunk's as they are.
func (l *landing) keepsHistory() bool { return l.style == fastForward || l.style == mergeCommit }

// checkNothingLeftOut applies where the branch's history would become trunk's.
func (l *landing) checkNothingLeftOut(ctx context.Context) error {
	if !l.keepsHistory() {
		return nil
	}
	return lineage.CheckNothingLeftOut(ctx, l.repo, l.Branch, l.Tip, l.onto, l.again("squash it", "--squash"))
}

// noteOwnMerges remembers the branches that have landed, where their content cannot show it.
func (l *landing) noteOwnMerges() {
	if l.keepsHistory() {
		return
	}
	branches := l.carried
	if l.stackedOn != "" {
		branches = append(branches, l.Branch)
	}
	for _, branch := range branches {
		if err := l.branches.NoteOwnMerge(branch, trunk.OwnMerge{Tip: l.branches.Tip(branch), Commit: l.Commit, How: l.How}); err != nil {
			l.w.Log.Warn(fmt.Sprintf("%s has landed, but may be shown as unlanded: %v", branch, err))
		}
	}
}

// ourSide returns trunk as the merge is to see it. If the branch is stacked on work
// that was squashed, merging from the older fork would bring back what the branch removed from that work.
func (l *landing) ourSide(ctx context.Context) (string, error) {
	if l.stackedOn == "" {
		return l.onto, nil
	}
	return l.repo.Marker(ctx, l.onto+"^{tree}", l.onto, l.stackedOn)
}

// avoidHiddenRevert rebases a branch whose parent's work is left out. A merge commit would put the
// parent's commits in trunk's history without their changes, and no later merge would bring those.
func (l *landing) avoidHiddenRevert(ctx context.Context, ours string) error {
	if l.style != mergeCommit || l.stackedOn == "" || l.stackHasLanded {
		return nil
	}
	tree, err := l.merger.Merge(ctx, ours, l.Tip)
	if err != nil {
		return err
	}
	if plain, err := l.isPlainMerge(ctx, tree); plain || err != nil {
		return err
	}
	if l.policy.NoFastForward {
		return problem.New(problem.Failed, problem.Policy, "%s stands on commits that its parent no longer has, so it must be rebased, and git's settings ask for a merge commit", l.Branch).
			Hint(problem.RunOn("first", "sync", l.view.NameOfBranch(l.Branch)), l.again("or rebase it", "--rebase"))
	}
	l.style = rebase
	return nil
}

// isPlainMerge reports whether git merge would give this tree.
func (l *landing) isPlainMerge(ctx context.Context, tree string) (bool, error) {
	plain, err := l.merger.Merge(ctx, l.onto, l.Tip)
	if _, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		return false, nil
	}
	return plain == tree, err
}

// remarkOnStack says so if a stacked branch lands with other files than git merge would give.
func (l *landing) remarkOnStack(ctx context.Context, tree string) error {
	if l.stackedOn == "" {
		return nil
	}
	plain, err := l.isPlainMerge(ctx, tree)
	if err != nil {
		return err
	}
	if !plain {
		l.w.Log.Warn(fmt.Sprintf("%s started from work that has been squashed, amended or deleted since, so only its own changes are merged; git merge would give other files", l.Branch))
	}
	return nil
}
