package claim

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/hook"
)

func pickAndValidate(ctx context.Context, w *workspace.Workspace, name string, req ReleaseRequest, verify Verifier) (view.Target, error) {
	v, err := view.Load(ctx, w)
	if err != nil {
		return view.Target{}, err
	}
	target, err := v.Pick(name, "release")
	if err != nil || target.Name == "" {
		return target, err
	}
	if err := CheckRelease(v, target.Claims, req, "release"); err != nil {
		return target, err
	}
	return target, Validate(ctx, v, target, verify)
}

// Verifier runs a verify command on the work in a checkout. It is a parameter to avoid an import cycle
// with create.
type Verifier func(ctx context.Context, v *view.View, tree *view.Tree, line string) error

// findValidated looks the validated claims up in a newer view. It refuses if one of them was replaced
// while verify ran.
func findValidated(v *view.View, validated view.Target) (view.Target, error) {
	target := view.Target{Name: validated.Name, Claims: v.StillActive(validated.Claims)}
	var present []*view.Claim
	for _, claim := range validated.Claims {
		present = append(present, v.ClaimsWithID(claim.ID)...)
	}
	if validated.Tree != nil {
		target.Tree = v.Current(validated.Tree)
	}
	for _, claim := range present {
		if !slices.Contains(target.Claims, claim) {
			return target, problem.New(problem.Refused, problem.Claimed, "%s was claimed anew while it was being verified", claim.ID).
				Detail("owner", guard.Holder(claim.Claim))
		}
	}
	return target, nil
}

// Validate runs the verify command on the target's work.
func Validate(ctx context.Context, v *view.View, target view.Target, verify Verifier) error {
	w := v.Workspace
	line, err := hook.Command(w, hook.Verify, "")
	if err != nil {
		return err
	}
	if line == "" {
		return problem.New(problem.Failed, problem.NoVerify, "--validate needs a command: set verify in %s", config.FileName)
	}
	if !target.Found() {
		return nil
	}
	tree := cmp.Or(target.Tree, v.Main)
	if tree == nil {
		return view.NotFound(target.Name)
	}
	if err := verify(ctx, v, tree, line); err != nil {
		return fmt.Errorf("%s stays claimed: %w", target.Name, err)
	}
	return nil
}
