package merge

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
)

// HintsToResolve returns the steps that resolve a branch's conflict with trunk, in order.
func HintsToResolve(v *view.View, branches *trunk.Branches, branch string) []problem.Hint {
	target := v.TargetOfBranch(branch)
	if target.Tree != nil {
		return []problem.Hint{problem.RunOn("resolve it with", "sync", target.Name, "--resolve")}
	}
	return []problem.Hint{
		v.WorkOn("give it a worktree with", branch, branches),
		problem.RunOn("then resolve it with", "sync", target.Name, "--resolve"),
	}
}

// hintOtherStyle suggests merging only this branch, with the given flags in place of the request's style.
func (l *landing) hintOtherStyle(label string, flags ...string) problem.Hint {
	if l.SkipHooks {
		flags = append(flags, "--skip-hooks")
	}
	if l.Committed {
		flags = append(flags, "--committed")
	}
	if l.Allow != "" && !slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--allow=") }) {
		flags = append(flags, "--allow="+l.Allow)
	}
	if l.Release {
		flags = append(flags, "--release")
	}
	if l.isForecast() {
		flags = append(flags, "--dry-run")
	}
	if l.GivenVerify != "" {
		flags = append(flags, "--verify="+l.GivenVerify)
	}
	return problem.RunOn(label, "merge", l.view.NameOfBranch(l.Branch), flags...)
}

// hintWithFlag suggests merging only this branch, in the same style and with one more flag.
func (l *landing) hintWithFlag(label, flag string) problem.Hint {
	var flags []string
	if l.Rebase {
		flags = append(flags, "--rebase")
	}
	if l.Squash {
		flags = append(flags, "--squash")
	}
	return l.hintOtherStyle(label, append(flags, flag)...)
}
