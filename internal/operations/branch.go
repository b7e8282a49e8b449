package operations

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/problem"
)

// chooseBranch reuses a local branch, tracks a remote one, or plans a new one.
func (tx *tx) chooseBranch(ctx context.Context, b *branches, c *creation, opts CreateOptions) (err error) {
	w := tx.w
	c.Branch = cmp.Or(opts.Branch, w.branchFor(c.Name))
	known := func(name string) bool {
		ref, _ := b.remoteBranch(name)
		return ref != "" || b.tip(name) != ""
	}
	if opts.Branch == "" && !known(c.Branch) && known(c.Name) {
		c.Branch = c.Name
	}
	if c.Head = b.tip(c.Branch); c.Head != "" {
		if opts.Branch != "" {
			return problem.New(problem.Refused, problem.Exists, "the branch %s already exists, and was not made for this task", c.Branch)
		}
		if opts.Base != "" {
			w.log.Warn("--base has no effect: the branch " + c.Branch + " exists")
		}
		c.Base = cmp.Or(tx.ledger.Branches[c.Branch].Base, c.Branch)
		return tx.branchFree(c.Branch)
	}
	c.NewBranch = true
	if opts.Base != "" {
		if c.Head, err = w.repo.In(w.gitDir()).Commit(ctx, opts.Base); err == nil && c.Head == "" {
			err = problem.New(problem.Usage, problem.BadBase, "--base: %q is not a branch, tag or commit here; --fetch gets new ones from the remote", opts.Base)
		}
		c.Base, c.Head = opts.Base, cmp.Or(b.tip(opts.Base), c.Head) // A branch wins over a tag of its name.
		return err
	}
	if ref, remote := b.remoteBranch(c.Branch); ref != "" && opts.Branch == "" {
		verdict := b.judge(true).Verdicts(ctx, []landed.Branch{{Tip: b.refs[ref].OID}})[0]
		if verdict.State == landed.Unlanded || verdict.State == landed.Unverified || b.protected(c.Branch) {
			c.Base, c.Head, c.Remote = strings.TrimPrefix(ref, git.Remotes), b.refs[ref].OID, remote
			return nil
		}
		w.log.Info(fmt.Sprintf("%s has landed, so %s starts afresh", strings.TrimPrefix(ref, git.Remotes), c.Branch))
	}
	c.Base, c.Head, err = b.start(ctx)
	return err
}

// branchFree refuses a branch that some worktree depends on.
func (v *view) branchFree(branch string) error {
	users, err := branchUsers(v.registry())
	if path, used := users[branch]; used {
		return problem.New(problem.Refused, problem.CheckedOut, "The branch %s is checked out in %s", branch, path).
			Hint(problem.Run("claim it there", "claim", path))
	}
	return err
}

func (v *view) registry() []git.Worktree {
	var entries []git.Worktree
	for _, t := range v.all() {
		entries = append(entries, t.Worktree)
	}
	return entries
}

// branchUsers maps each branch that a worktree depends on to that worktree's path.
func branchUsers(registry []git.Worktree) (map[string]string, error) {
	users := map[string]string{}
	for _, t := range registry {
		names, err := t.Branches()
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			users[name] = t.Path
		}
	}
	return users, nil
}
