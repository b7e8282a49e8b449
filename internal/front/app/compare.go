package app

import (
	"context"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/runner"
	"github.com/activework/activework/internal/worktree/diff"
)

// Terminal is where git prints a diff.
type Terminal = git.Terminal

// CompareRequest says whose work to compare, and with what.
type CompareRequest struct {
	// Name is a worktree, a branch or a task. If it is "", the worktree is guessed.
	Name string
	diff.Request
	// Terminal, if set, is where git prints the patch.
	Terminal *Terminal
	// Stat prints only how much each file has changed.
	Stat bool
}

// Compare runs the command diff: it compares a worktree or a branch with its parent, or with a checkpoint.
// It changes nothing.
func (s *Session) Compare(ctx context.Context, req CompareRequest) (*api.Diff, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	branches, err := trunk.List(ctx, v.Workspace)
	if err != nil {
		return nil, err
	}
	target, err := findWorkToCompare(ctx, v, branches, req.Name)
	if err != nil {
		return nil, err
	}
	d, err := diff.Open(ctx, v, branches, target, req.Request)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	files, err := d.Files(ctx)
	if err != nil {
		return nil, err
	}
	answer := &api.Diff{Name: d.Name, Base: d.Base, Files: api.Each(files, api.NewChangedFile)}
	if req.Terminal == nil || len(files) == 0 {
		return answer, nil
	}
	return answer, d.Show(req.Stat, *req.Terminal)
}

// findWorkToCompare returns a worktree, or a branch that has none.
func findWorkToCompare(ctx context.Context, v *view.View, branches *trunk.Branches, name string) (view.Target, error) {
	target, err := v.Pick(name, "diff")
	if err != nil || target.Tree != nil || v.BranchOf(target, branches) != "" {
		return target, err
	}
	if target.Name == "" {
		if here := v.CallersCheckout(); here != nil {
			return v.TargetOf(here), nil
		}
		return target, view.NotFound("")
	}
	branch, err := runner.BranchOf(ctx, v, target.Name)
	if err != nil {
		return target, err
	}
	if branches.Tip(branch) == "" {
		return target, view.NotFound(target.Name)
	}
	return v.TargetOfBranch(branch), nil
}
