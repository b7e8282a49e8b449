package lineage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// FetchBranches calls trunk.FetchAndList. If that has fetched, it also refreshes the pull requests. A forge that
// does not answer causes only a warning, because content can still show what has landed.
func FetchBranches(ctx context.Context, v *view.View, asked bool, wanted ...string) (*trunk.Branches, error) {
	branches, err := trunk.FetchAndList(ctx, v.Workspace, asked, wanted...)
	if err != nil || !branches.Fetched {
		return branches, err
	}
	f := &Family{Branches: branches, view: v, repo: v.Workspace.Repo}
	if err := f.refreshPulls(ctx); err != nil {
		v.Workspace.Log.Warn("pull requests were not looked at: "+err.Error(), problem.From(err).Hints...)
	}
	return branches, context.Cause(ctx)
}

// Fetch is FetchBranches, with the branches' notes.
func Fetch(ctx context.Context, v *view.View, asked bool, wanted ...string) (*Family, error) {
	branches, err := FetchBranches(ctx, v, asked, wanted...)
	if err != nil {
		return nil, err
	}
	return Read(ctx, v, branches)
}

// Head is a ref on a remote, whose commit has been fetched.
type Head struct {
	Ref, Commit string
	// BranchTips are the commits of the remote's branches. They may not have been fetched.
	BranchTips []string
}

// FetchHead fetches the first of the refs that the remote has, and creates no local ref. The result's Ref is "" if
// the remote has none of them.
func FetchHead(ctx context.Context, w *workspace.Workspace, remote string, refs ...string) (head Head, err error) {
	err = w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
		theirs, err := g.RemoteRefs(ctx, remote, append([]string{git.Heads + "*"}, refs...)...)
		at := slices.IndexFunc(refs, func(ref string) bool { return theirs[ref].OID != "" })
		if err != nil || at < 0 {
			return err
		}
		head = Head{Ref: refs[at], Commit: theirs[refs[at]].OID}
		for name, ref := range theirs {
			if strings.HasPrefix(name, git.Heads) {
				head.BranchTips = append(head.BranchTips, ref.OID)
			}
		}
		return g.FetchObjects(ctx, remote, head.Ref)
	})
	if err != nil {
		return Head{}, fmt.Errorf("fetch %s from %s: %w", refs[0], remote, err)
	}
	return head, nil
}
