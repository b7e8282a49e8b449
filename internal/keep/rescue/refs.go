package rescue

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// Refs is what git's ref storage had for a worktree and its branch, in a form
// that outlasts a change of ref format.
type Refs struct {
	HeadLog   []git.LogEntry `json:"head_log,omitempty"`
	BranchLog []git.LogEntry `json:"branch_log,omitempty"`
	// Private holds the refs that belonged to the worktree alone.
	Private []git.NamedRef `json:"private,omitempty"`
}

// readRefs reads the refs of a worktree and of a branch. Either may be "".
func readRefs(ctx context.Context, repo *git.Repo, admin, branch string) (refs Refs, err error) {
	if branch != "" {
		if refs.BranchLog, err = repo.Reflog(ctx, branch); err != nil {
			return refs, err
		}
	}
	if admin == "" {
		return refs, nil
	}
	if refs.HeadLog, err = repo.HeadLog(ctx, admin); err != nil {
		return refs, err
	}
	refs.Private, err = repo.PrivateRefs(ctx, admin)
	return refs, err
}

// objectNames lists every object that the refs have pointed to.
func (r Refs) objectNames() []string {
	var names []string
	for _, move := range slices.Concat(r.HeadLog, r.BranchLog) {
		names = append(names, move.From, move.OID)
	}
	for _, ref := range r.Private {
		names = append(names, ref.OID)
	}
	return names
}

// distinct sorts object names, and drops duplicates, empty names and the zero id.
func distinct(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, "0") == "" })
	slices.Sort(names)
	return slices.Compact(names)
}

// Replay gives a worktree its reflog and its own refs back. It leaves HEAD on
// branch, or detached at commit if branch is "".
func (r Refs) Replay(ctx context.Context, g git.Git, branch, commit string) error {
	if err := g.RebuildReflog(ctx, "HEAD", r.HeadLog); err != nil {
		return err
	}
	if err := g.PointHead(ctx, branch, commit, "activework: restored"); err != nil {
		return err
	}
	present, err := g.Objects(ctx, distinct(r.objectNames()))
	if err != nil {
		return err
	}
	pruned := func(ref git.NamedRef) bool {
		return !slices.ContainsFunc(present, func(object git.Object) bool { return object.OID == ref.OID })
	}
	return g.ReplaceRefs(ctx, nil, slices.DeleteFunc(slices.Clone(r.Private), pruned))
}
