package merge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/text"
)

// built is the commit that trunk is to move to.
type built struct {
	commit string
	// how says how it was made, as in "squash-merged as a1b2c3d".
	how string
}

// build makes and verifies the commit that lands the branch on onto.
func (l *landing) build(ctx context.Context, onto string) (built, error) {
	g := l.w.Repo.Git
	if l.DryRun {
		dir, err := os.MkdirTemp("", "aw-merge-")
		if err != nil {
			return built{}, err
		}
		defer os.RemoveAll(dir)
		g = l.w.Repo.Quarantined(dir)
	}
	direct, err := l.canFastForward(ctx, onto)
	if err != nil {
		return built{}, err
	}
	rebase := l.Rebase && !direct
	b := built{commit: l.Tip}
	switch {
	case l.Squash:
		b.how = "squash-merged"
		b.commit, err = l.commit(ctx, g, onto)
	case direct:
		b.how = "fast-forwarded"
	case !rebase:
		b.how = "merged"
		b.commit, err = l.commit(ctx, g, onto)
	case l.DryRun: // A merge is the forecast of a rebase.
		b.how = "rebased"
		b.commit, err = l.commit(ctx, g, onto)
	default:
		b.how = "rebased"
	}
	if err != nil || l.DryRun {
		return b, err
	}
	if rebase || l.Verify != "" {
		if b.commit, err = l.rebaseAndVerify(ctx, b.commit, onto, rebase); err != nil {
			return built{}, err
		}
	}
	if b.commit == l.Tip {
		b.how += " to " + text.Short(b.commit)
	} else {
		b.how += " as " + text.Short(b.commit)
	}
	return b, nil
}

// canFastForward reports whether the branch can become trunk as it is. For a rebase it must be linear too.
func (l *landing) canFastForward(ctx context.Context, onto string) (bool, error) {
	direct, err := l.w.Repo.IsAncestor(ctx, onto, l.Tip)
	if err != nil || !direct || !l.Rebase {
		return direct, err
	}
	commits, err := l.w.Repo.Log(ctx, []string{l.Tip}, []string{onto})
	isMerge := func(commit git.Commit) bool { return len(commit.Parents) > 1 }
	return !slices.ContainsFunc(commits, isMerge), err
}

// rebaseAndVerify does the steps that need files, and returns the commit that results.
func (l *landing) rebaseAndVerify(ctx context.Context, commit, onto string, rebase bool) (string, error) {
	err := inScratch(ctx, l.w, l.Branch, commit, func(s *scratch) (err error) {
		if rebase {
			if commit, err = s.git.Rebase(ctx, onto, cmp.Or(l.stackedOn, onto)); err != nil {
				return err
			}
		}
		return s.verify(ctx, l.Verify)
	})
	return commit, err
}

// commit returns the merge commit, or the squashed one, that lands the branch on onto.
func (l *landing) commit(ctx context.Context, g git.Git, onto string) (string, error) {
	ours := onto
	if l.stackedOn != "" {
		// Merging from the older fork would bring back what the branch removed from the work below it.
		var err error
		if ours, err = g.CommitTree(ctx, onto+"^{tree}", "Trunk, with the work that was squashed into it\n", onto, l.stackedOn); err != nil {
			return "", err
		}
	}
	tree, err := g.MergeTree(ctx, ours, l.Tip)
	if err != nil {
		return "", err
	}
	if !l.Squash {
		return g.CommitTree(ctx, tree, fmt.Sprintf("Merge branch '%s'\n", l.Branch), onto, l.Tip)
	}
	messages, err := g.Messages(ctx, ours, l.Tip)
	if err != nil {
		return "", err
	}
	if len(messages) != 1 {
		messages = slices.Insert(messages, 0, fmt.Sprintf("Squash branch '%s'\n", l.Branch))
	}
	return g.CommitTree(ctx, tree, strings.Join(messages, "\n"), onto)
}
