package create

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// fetch fetches the branches and the pull request that the request may name, if --fetch or the
// configuration asks for it.
func (req *Request) fetch(ctx context.Context, w *workspace.Workspace) error {
	if !req.Fetch && !w.Config.Fetch {
		return nil
	}
	var wanted []string
	for _, name := range []string{req.Name, w.BranchFor(req.Name), req.Base} {
		_, withoutRemote, _ := strings.Cut(name, "/")
		wanted = append(wanted, name, withoutRemote)
	}
	wanted = slices.DeleteFunc(wanted, func(name string) bool { return workspace.CheckName(name) != nil })
	branches, err := trunk.FetchAndList(ctx, w, req.Fetch, wanted...)
	req.fetched = err == nil && branches.Fetched
	if !req.fetched || !git.IsPullRef(req.Base) {
		return err
	}
	remote := branches.TrunkRemote()
	if remote == "" {
		return nil
	}
	head, err := lineage.FetchHead(ctx, w, remote, req.Base)
	if err != nil || head.Ref == "" {
		return err
	}
	req.fetchedBase = head.Commit
	return txn.RecordPull(ctx, w, head)
}

// splitRemote turns a name like origin/topic into the branch topic on the remote origin, unless a
// local branch is called origin/topic.
func (req *Request) splitRemote(ctx context.Context, w *workspace.Workspace) error {
	if req.Branch != "" || !strings.Contains(req.Name, "/") {
		return nil
	}
	remotes, err := w.Repo.RemoteNames(ctx)
	i := slices.IndexFunc(remotes, func(remote string) bool { return strings.HasPrefix(req.Name, remote+"/") })
	if err != nil || i < 0 {
		return err
	}
	remote := remotes[i]
	name := strings.TrimPrefix(req.Name, remote+"/")
	if req.Fetch && remote != remotes[0] {
		if err := trunk.Fetch(ctx, w, remote, name); err != nil {
			return err
		}
	}
	branches, err := trunk.List(ctx, w)
	if err != nil || branches.Tip(req.Name) != "" {
		return err
	}
	ref := git.Remotes + req.Name
	if branches.Refs[ref].OID == "" {
		return req.noSuchRemoteBranch(remote, name)
	}
	if local := branches.Refs[git.Heads+name]; local.Upstream != "" && local.Upstream != ref {
		return problem.New(problem.Failed, problem.Exists, "the local branch %s follows %s, not %s", name, strings.TrimPrefix(local.Upstream, git.Remotes), req.Name).
			Hint(problem.RunOn("use another name", "worktree", remote+"-"+name, "--base", req.Name))
	}
	req.Name = name
	req.remote = remote
	return workspace.CheckName(name)
}

func (req *Request) noSuchRemoteBranch(remote, name string) error {
	missing := problem.New(problem.Failed, problem.NotFound, "%s is a remote, and has no branch %s that is known here", remote, name)
	if !req.fetched {
		missing.Hint(problem.Again("fetch it", "worktree", req.Name, "--fetch"))
	}
	return missing.Hint(problem.RunOn("start a new branch", "worktree", name))
}
