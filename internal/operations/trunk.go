package operations

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/state"
)

// branches is the repository's branches at one moment, and which is trunk.
type branches struct {
	w    *Workspace
	refs git.Refs
	// trunk is a local branch's name, though the branch may exist only upstream.
	trunk string
	// upstream is the remote-tracking ref of trunk, or "".
	upstream string
	remote   string
}

// readBranches lists the branches, after fetching if that was asked for here
// or in the configuration.
func (w *Workspace) readBranches(ctx context.Context, fetch bool) (*branches, error) {
	b, err := w.listBranches(ctx)
	if err != nil || !fetch && !w.config.Fetch {
		return b, err
	}
	remotes, err := w.repo.Config(ctx, `^remote\..*\.url$`)
	if err != nil || len(remotes) == 0 {
		return b, err
	}
	if remotes.Get("remote."+b.remote+".url") == "" {
		b.remote = strings.TrimSuffix(strings.TrimPrefix(remotes[0].Key, "remote."), ".url")
	}
	// Concurrent fetches fail on each other's ref updates.
	lock, err := w.state.Queue(ctx, "fetch", nil)
	if err != nil {
		return nil, err
	}
	defer lock.Unlock()
	g, done := interruptible(ctx, w.repo.Git)
	defer done()
	if err := g.Fetch(ctx, b.remote); err != nil && fetch {
		return nil, fmt.Errorf("fetch from %s: %w", b.remote, err)
	} else if err != nil { // A standing setting must not stop offline work.
		w.log.Warn(fmt.Sprintf("going on without fetching from %s: %v", b.remote, err))
	}
	return w.listBranches(ctx)
}

func (w *Workspace) listBranches(ctx context.Context) (*branches, error) {
	refs, err := w.repo.Refs(ctx, git.Heads, git.Remotes)
	if err != nil {
		return nil, err
	}
	b := &branches{w: w, refs: refs}
	b.trunk = cmp.Or(w.config.Trunk, b.originHead())
	if name, ok := strings.CutPrefix(b.trunk, "origin/"); ok && b.tip(b.trunk) == "" {
		b.trunk = name
	}
	for _, name := range []string{"main", "master"} {
		if b.trunk == "" && b.tip(name) != "" {
			b.trunk = name
		}
	}
	if b.trunk == "" {
		main := git.Worktree{Admin: w.repo.Common, Main: true}
		if err := w.repo.ReadHead(ctx, &main); err != nil {
			return nil, err
		}
		b.trunk = (&tree{Worktree: main}).workBranch()
	}
	local := refs[git.Heads+b.trunk]
	b.upstream, b.remote = local.Upstream, local.Remote
	if !strings.HasPrefix(b.upstream, git.Remotes) {
		b.upstream, b.remote = git.Remotes+"origin/"+b.trunk, "origin"
	}
	if refs[b.upstream].OID == "" {
		b.upstream = ""
	}
	return b, nil
}

func (b *branches) originHead() string {
	return strings.TrimPrefix(b.refs[git.Remotes+"origin/HEAD"].Target, git.Remotes+"origin/")
}

// tip returns a local branch's commit, or "".
func (b *branches) tip(name string) string { return b.refs[git.Heads+name].OID }

// pushed reports whether the remote has a local branch as it is.
func (b *branches) pushed(name string) bool {
	return b.tip(name) != "" && b.refs[git.Remotes+b.remote+"/"+name].OID == b.tip(name)
}

// local lists the local branches in order.
func (b *branches) local() []string {
	var names []string
	for ref := range b.refs {
		if name, ok := strings.CutPrefix(ref, git.Heads); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// protected reports whether a branch may never be deleted. Besides trunk and
// the configured ones, that is any other default branch, and an alias.
func (b *branches) protected(name string) bool {
	return slices.Contains([]string{b.trunk, b.originHead(), "main", "master"}, name) ||
		b.w.config.Protects(name) || b.refs[git.Heads+name].Target != ""
}

// start returns where new work begins: trunk or its upstream, whichever is ahead.
func (b *branches) start(ctx context.Context) (name, oid string, err error) {
	local, upstream := b.tip(b.trunk), b.refs[b.upstream].OID
	behind := local == "" && upstream != ""
	if local != "" && upstream != "" && local != upstream {
		if behind, err = b.w.repo.IsAncestor(ctx, local, upstream); err != nil {
			return "", "", err
		}
	}
	switch {
	case behind:
		return strings.TrimPrefix(b.upstream, git.Remotes), upstream, nil
	case local != "":
		return b.trunk, local, nil
	}
	if oid, err = b.w.repo.Commit(ctx, "HEAD"); err != nil || oid != "" && b.trunk == "" {
		return "HEAD", oid, err
	}
	if oid == "" && len(b.refs) == 0 {
		return "", "", problem.New(problem.Failed, problem.NoCommits, "the repository has no commits yet, so there is nothing to branch from").
			Hint(problem.Shell("make the first", "git", "commit", "--allow-empty", "-m", "Initial commit"))
	}
	return "", "", problem.New(problem.Failed, problem.NoTrunk, "trunk is %q, but there is no such branch: set trunk in .activework.yaml", b.trunk)
}

// remoteBranch returns the remote-tracking ref with this name, and its remote.
func (b *branches) remoteBranch(name string) (ref, remote string) {
	remotes := []string{b.remote, "origin"}
	for ref := range b.refs {
		if rest, ok := strings.CutPrefix(ref, git.Remotes); ok {
			if remote, branch, _ := strings.Cut(rest, "/"); branch == name {
				remotes = append(remotes, remote)
			}
		}
	}
	slices.Sort(remotes[2:])
	for _, remote := range remotes {
		if ref := git.Remotes + remote + "/" + name; b.refs[ref].OID != "" {
			return ref, remote
		}
	}
	return "", ""
}

// judge returns the judge of what has landed. It remembers its verdicts unless
// this is a dry run.
func (b *branches) judge(dryRun bool) landed.Judge {
	tips := slices.DeleteFunc([]string{b.tip(b.trunk), b.refs[b.upstream].OID}, func(oid string) bool { return oid == "" })
	return landed.Judge{
		Repo: b.w.repo, Trunk: landed.Trunk{Name: b.trunk, Tips: slices.Compact(tips)},
		Cache: filepath.Join(b.w.state.Dir, "cache", "landed.json"), ReadOnly: dryRun,
	}
}

// subject describes a local branch to the judge.
func (b *branches) subject(name string, ours *state.Branch) landed.Branch {
	subject := landed.Branch{Name: name, Tip: b.tip(name)}
	if ours != nil {
		subject.Fork = ours.Fork
	}
	return subject
}
