// Package trunk lists a repository's branches, knows which of them is trunk,
// and fetches.
package trunk

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// Branches is the repository's branches at one moment.
type Branches struct {
	w    *workspace.Workspace
	Refs git.Refs
	// Trunk is a local branch's name, though the branch may exist only upstream.
	Trunk string
	// Remote is the remote that trunk follows.
	Remote string
	// Fetched is set if the caller has just fetched, so that no hint should offer that.
	Fetched bool
	// home is the remote that the clone came from.
	home string
	// upstream is the remote-tracking ref of trunk, or "".
	upstream string

	readPulls  sync.Once
	merges     map[string]OwnMerge
	readMerges sync.Once
	pulls      forge.Cache
}

// List reads the branches, without fetching.
func List(ctx context.Context, w *workspace.Workspace) (*Branches, error) {
	refs, err := w.Repo.Refs(ctx, git.Heads, git.Remotes)
	if err != nil {
		return nil, err
	}
	b := &Branches{w: w, Refs: refs, home: findHome(refs)}
	if b.Trunk, err = b.findTrunk(ctx); err != nil {
		return nil, err
	}
	b.findUpstream()
	return b, nil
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

// InTheWayOf returns a branch that keeps git from making one with this name, as a does a/b, or "".
func (b *Branches) InTheWayOf(name string) string {
	for ref := range b.Refs {
		if other, local := strings.CutPrefix(ref, git.Heads); local && (strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")) {
			return other
		}
	}
	return ""
}

// Protected reports whether a branch may never be deleted. Besides trunk and
// the configured ones, that is any other default branch, and an alias.
func (b *Branches) Protected(name string) bool {
	isDefault := slices.Contains([]string{b.Trunk, b.remoteDefault(), "main", "master"}, name)
	isAlias := b.Refs[git.Heads+name].Target != ""
	return isDefault || isAlias || b.w.Config.Protects(name)
}

// Point is a commit, and the ref by which it was found.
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
	head, err := b.w.Repo.Commit(ctx, "HEAD")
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

// OnRemote finds a branch among the remote-tracking ones, preferring trunk's
// remote and then the clone's own. It returns "" for both if there is none.
func (b *Branches) OnRemote(name string) (ref, remote string) {
	var others []string
	for ref := range b.Refs {
		rest, tracking := strings.CutPrefix(ref, git.Remotes)
		if remote, branch, _ := strings.Cut(rest, "/"); tracking && branch == name {
			others = append(others, remote)
		}
	}
	slices.Sort(others)
	for _, remote := range append([]string{b.Remote, b.home}, others...) {
		if ref := git.Remotes + remote + "/" + name; b.Refs[ref].OID != "" {
			return ref, remote
		}
	}
	return "", ""
}

// Judge returns the judge of what has landed. It remembers its verdicts unless
// this is a dry run.
func (b *Branches) Judge(dryRun bool) landed.Judge {
	repo := b.w.Repo
	if b.Fetched {
		repo = repo.FetchingLazily()
	}
	return landed.Judge{
		Repo:     repo,
		Trunk:    landed.Trunk{Name: b.Trunk, Tips: b.TrunkTips()},
		Cache:    filepath.Join(b.w.State.Dir, "cache", landed.CacheName),
		ReadOnly: dryRun,
	}
}

// JudgeCommit returns the verdict on the work up to one commit.
func (b *Branches) JudgeCommit(ctx context.Context, commit string, dryRun bool) landed.Verdict {
	return b.Judge(dryRun).Verdicts(ctx, []landed.Branch{{Tip: commit}})[0]
}

// PushedTrunk returns the commit of trunk's upstream, or "".
func (b *Branches) PushedTrunk() string { return b.Refs[b.upstream].OID }

// PushedTrunkHas reports whether trunk's upstream has the work up to a commit. After an error it says no.
func (b *Branches) PushedTrunkHas(ctx context.Context, commit string) bool {
	if b.PushedTrunk() == "" {
		return false
	}
	judge := b.Judge(true)
	judge.Trunk.Tips = []string{b.PushedTrunk()}
	return judge.Verdicts(ctx, []landed.Branch{{Tip: commit}})[0].OnTrunk()
}

// Subject describes a local branch to the judge. Ours is its record, if we created it.
func (b *Branches) Subject(name string, ours *state.Branch) landed.Branch {
	subject := landed.Branch{Name: name, Tip: b.Tip(name), Elsewhere: b.evidenceFor(name)}
	if ours != nil {
		subject.Fork = ours.Fork
	}
	return subject
}

// Unrelated is the error for two branches that have no commit in common.
func Unrelated(branch, other string) error {
	return problem.New(problem.Failed, problem.Unverified, "%s shares no history with %s here", branch, other).
		Hint(problem.Shell("if the clone is shallow", "git", "fetch", "--unshallow"))
}
