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
)

// Fetch calls trunk.FetchAndList, and then RefreshPulls if that has fetched.
func Fetch(ctx context.Context, v *view.View, asked bool, wanted ...string) (*Family, error) {
	branches, err := trunk.FetchAndList(ctx, v.Workspace, asked, wanted...)
	if err != nil {
		return nil, err
	}
	f := New(v, branches)
	if branches.Fetched {
		f.RefreshPulls(ctx)
	}
	return f, context.Cause(ctx)
}

// FetchBranches is Fetch for a caller that needs only the branches.
func FetchBranches(ctx context.Context, v *view.View, asked bool) (*trunk.Branches, error) {
	f, err := Fetch(ctx, v, asked)
	if err != nil {
		return nil, err
	}
	return f.Branches, nil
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
