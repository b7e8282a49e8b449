package merge

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// style is the way in which a branch lands.
type style string

// Each style is named as in "squash-merged as a1b2c3d".
const (
	fastForward style = "fast-forwarded"
	mergeCommit style = "merged"
	squash      style = "squash-merged"
	rebase      style = "rebased"
)

// chooseStyle follows the request's flags, or else git's configuration.
func (l *landing) chooseStyle(ctx context.Context) (style, error) {
	if err := l.checkSignature(ctx); err != nil {
		return "", err
	}
	if wantsSquash(l.Request, l.policy) {
		return squash, nil
	}
	canFastForward, err := l.canFastForward(ctx)
	if err != nil {
		return "", err
	}
	chosen, allowed := unsquashedStyle(l.Request, l.policy, canFastForward)
	if !allowed {
		return "", problem.New(problem.Failed, problem.Policy, "%s cannot be fast-forwarded to %s, and git's %s allows nothing else", l.Trunk, l.Branch, l.policy.OnlyFastForward).
			Hint(l.hintOtherStyle("rebase it", "--rebase"))
	}
	return chosen, nil
}

// wantsSquash reports whether the branch is to be squashed. A flag wins over git's configuration.
func wantsSquash(req Request, policy git.MergePolicy) bool {
	return req.Squash || policy.Squash && !req.Rebase
}

// unsquashedStyle chooses the style for a branch that is not squashed. Allowed is false if git's
// configuration allows only a fast-forward, and that is not possible.
func unsquashedStyle(req Request, policy git.MergePolicy, canFastForward bool) (chosen style, allowed bool) {
	switch {
	case canFastForward && (req.Rebase || !policy.NoFastForward):
		return fastForward, true
	case req.Rebase:
		return rebase, true
	case policy.OnlyFastForward != "":
		return "", false
	}
	return mergeCommit, true
}

// checkSignature refuses a tip without a good signature, if git's configuration asks for one.
func (l *landing) checkSignature(ctx context.Context) error {
	if l.policy.VerifySignatures == "" {
		return nil
	}
	good, err := l.repo.WellSigned(ctx, l.Tip)
	if err != nil || good {
		return err
	}
	return problem.New(problem.Failed, problem.Policy, "%s is at %s, which has no good signature from a trusted key, and git's %s asks for one",
		l.Branch, text.ShortID(l.Tip), l.policy.VerifySignatures)
}

// canFastForward reports whether trunk can simply move to the branch's tip. With --rebase, the
// branch must also have no merge commits.
func (l *landing) canFastForward(ctx context.Context) (bool, error) {
	if l.stackedOn != "" {
		return false, nil
	}
	if containsTrunk := slices.Contains(l.forks, l.onto); !containsTrunk || !l.Rebase {
		return containsTrunk, nil
	}
	commits, err := l.repo.Log(ctx, []string{l.Tip}, []string{l.onto})
	return !slices.ContainsFunc(commits, git.Commit.IsMerge), err
}
