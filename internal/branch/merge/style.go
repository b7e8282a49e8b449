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

// chooseStyle follows the request, and where that is silent, git's configuration.
func (l *landing) chooseStyle(ctx context.Context) (style, error) {
	if err := l.checkSignature(ctx); err != nil {
		return "", err
	}
	if l.Squash || l.policy.Squash && !l.Rebase {
		return squash, nil
	}
	direct, err := l.canFastForward(ctx)
	switch {
	case err != nil:
		return "", err
	case direct && (l.Rebase || !l.policy.NoFastForward):
		return fastForward, nil
	case l.Rebase:
		return rebase, nil
	case l.policy.OnlyFastForward != "":
		return "", problem.New(problem.Failed, problem.Policy, "%s cannot be fast-forwarded to %s, and git's %s allows nothing else", l.Trunk, l.Branch, l.policy.OnlyFastForward).
			Hint(l.again("rebase it", "--rebase"))
	}
	return mergeCommit, nil
}

func (l *landing) checkSignature(ctx context.Context) error {
	if l.policy.VerifySignatures == "" {
		return nil
	}
	good, err := l.repo.WellSigned(ctx, l.Tip)
	if err != nil || good {
		return err
	}
	return problem.New(problem.Failed, problem.Policy, "%s is at %s, which has no good signature from a trusted key, and git's %s asks for one",
		l.Branch, text.Short(l.Tip), l.policy.VerifySignatures)
}

// canFastForward reports whether the branch can become trunk as it is. For a rebase it must be linear too.
func (l *landing) canFastForward(ctx context.Context) (bool, error) {
	if l.stackedOn != "" {
		return false, nil
	}
	direct, err := l.repo.IsAncestor(ctx, l.onto, l.Tip)
	if err != nil || !direct || !l.Rebase {
		return direct, err
	}
	commits, err := l.repo.Log(ctx, []string{l.Tip}, []string{l.onto})
	return !slices.ContainsFunc(commits, git.Commit.IsMerge), err
}

// again suggests merging this branch alone, in another way.
func (l *landing) again(label string, flags ...string) problem.Hint {
	if l.Committed {
		flags = append(flags, "--committed")
	}
	if l.isForecast() {
		flags = append(flags, "--dry-run")
	}
	if l.GivenVerify != "" {
		flags = append(flags, "--verify="+l.GivenVerify)
	}
	return problem.RunOn(label, "merge", l.view.NameOfBranch(l.Branch), flags...)
}

// sameWith suggests merging this branch alone, in the same way, with one more flag.
func (l *landing) sameWith(label, flag string) problem.Hint {
	var flags []string
	if l.Rebase {
		flags = append(flags, "--rebase")
	}
	if l.Squash {
		flags = append(flags, "--squash")
	}
	if l.SkipHooks {
		flags = append(flags, "--skip-hooks")
	}
	return l.again(label, append(flags, flag)...)
}
