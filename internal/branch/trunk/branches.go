// Package trunk lists a repository's branches with their records, works out which of them is trunk, and fetches. It also sets up the
// judge that says what has landed. Start reading at List.
package trunk

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// Branches is the repository's branches at one moment.
type Branches struct {
	w    *workspace.Workspace
	Refs git.Refs
	// Settings has each branch's settings in git's configuration.
	Settings map[string]git.Settings
	// Trunk is a local branch's name, though the branch may exist only upstream.
	Trunk string
	// Remote is the remote that trunk follows.
	Remote string
	// Fetched is set if the command has just fetched. A hint then need not suggest a fetch.
	Fetched bool
	// cloneRemote is the remote that the clone came from.
	cloneRemote string
	// upstream is the remote-tracking ref of trunk, or "".
	upstream string

	// pushSettings are git's settings for remotes and pushes.
	pushSettings git.Settings

	records   records
	readPulls sync.Once
	pulls     forge.Cache
}

// List reads the branches, without fetching.
func List(ctx context.Context, w *workspace.Workspace) (*Branches, error) {
	b := &Branches{w: w}
	var ids git.Settings
	var reading errgroup.Group
	reading.Go(func() (err error) {
		ids, err = b.readSettings(ctx)
		return err
	})
	refs, err := w.Repo.Refs(ctx, git.Heads, git.Remotes)
	if err := cmp.Or(err, reading.Wait()); err != nil {
		return nil, err
	}
	b.Refs = refs
	b.findOwners(ids)
	b.cloneRemote = findCloneRemote(refs)
	if b.Trunk, err = b.findTrunk(ctx); err != nil {
		return nil, err
	}
	b.findUpstream()
	return b, nil
}

// readSettings reads git's configuration, and returns the settings that give the branches' ids.
func (b *Branches) readSettings(ctx context.Context) (ids git.Settings, err error) {
	repo := b.w.Repo
	if b.Settings, err = repo.BranchConfig(ctx); err != nil {
		return nil, err
	}
	if b.pushSettings, err = repo.Config(ctx, `^(push\.default$|remote\.pushdefault$|remote\..*\.url$)`); err != nil {
		return nil, err
	}
	return repo.Config(ctx, `^branch\..*\.`+state.BranchIDKey+`$`)
}

// Tip returns a local branch's commit, or "".
func (b *Branches) Tip(name string) string { return b.Refs[git.Heads+name].OID }

// TrunkTips returns the commits of trunk and of its upstream. Work on either has landed.
func (b *Branches) TrunkTips() []string {
	var tips []string
	for _, tip := range []string{b.Tip(b.Trunk), b.PushedTrunk()} {
		if tip != "" && !slices.Contains(tips, tip) {
			tips = append(tips, tip)
		}
	}
	return tips
}

// Local lists the local branches in order.
func (b *Branches) Local() []string {
	var names []string
	for ref := range b.Refs {
		if name, local := strings.CutPrefix(ref, git.Heads); local {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// InTheWayOf returns a branch that keeps git from creating a branch with this name, or "". For
// example, git cannot have both a and a/b.
func (b *Branches) InTheWayOf(name string) string {
	for ref := range b.Refs {
		if other, local := strings.CutPrefix(ref, git.Heads); local && (strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")) {
			return other
		}
	}
	return ""
}

// Protected reports whether a branch may never be deleted. That is true of trunk, the remote's default branch,
// main, master, a symbolic ref, and each branch that the configuration protects.
func (b *Branches) Protected(name string) bool {
	isDefault := slices.Contains([]string{b.Trunk, b.remoteDefault(), "main", "master"}, name)
	isAlias := b.Refs[git.Heads+name].Target != ""
	return isDefault || isAlias || b.w.Config.Protects(name)
}

// Point is a commit, and the name of the ref that leads to it.
type Point struct{ Name, Commit string }

// Start returns where new work begins: trunk or its upstream, whichever is ahead.
func (b *Branches) Start(ctx context.Context) (Point, error) {
	local := Point{b.Trunk, b.Tip(b.Trunk)}
	upstream := Point{strings.TrimPrefix(b.upstream, git.Remotes), b.PushedTrunk()}
	switch {
	case local.Commit == "" && upstream.Commit == "":
		return b.startWithoutTrunk(ctx)
	case local.Commit == "":
		return upstream, nil
	case upstream.Commit == "" || upstream.Commit == local.Commit:
		return local, nil
	}
	behind, err := b.w.Repo.IsAncestor(ctx, local.Commit, upstream.Commit)
	if err != nil {
		return Point{}, err
	}
	if behind {
		return upstream, nil
	}
	return local, nil
}

func (b *Branches) startWithoutTrunk(ctx context.Context) (Point, error) {
	head, err := b.w.Repo.ResolveCommit(ctx, "HEAD")
	switch {
	case err != nil:
		return Point{}, err
	case head != "" && b.Trunk == "":
		return Point{"HEAD", head}, nil
	case head == "" && len(b.Refs) == 0:
		return Point{}, problem.New(problem.Failed, problem.NoCommits, "the repository has no commits yet, so there is nothing to branch from").
			Hint(problem.Shell("make the first", "git", "commit", "--allow-empty", "-m", "Initial commit"))
	}
	return Point{}, problem.New(problem.Failed, problem.NoTrunk, "trunk is %q, but there is no such branch: set trunk in .activework.yaml", b.Trunk)
}

// PushedTrunkRef returns the remote-tracking ref of trunk, or "".
func (b *Branches) PushedTrunkRef() string { return b.upstream }

// PushedTrunk returns the commit of trunk's upstream, or "".
func (b *Branches) PushedTrunk() string { return b.Refs[b.upstream].OID }

// NoSharedHistory is the error for two branches that have no commit in common.
func NoSharedHistory(branch, other string) error {
	return problem.New(problem.Failed, problem.Unverified, "%s shares no history with %s here", branch, other).
		Hint(problem.Shell("if the clone is shallow", "git", "fetch", "--unshallow"))
}
