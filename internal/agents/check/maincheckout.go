package check

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/agents/cmdscan"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// KeepOutOfMain refuses paths in the main checkout if the agent has a worktree. It allows ignored
// files and the claims file. The paths must have their links resolved. Only the agents' hooks ask this.
func KeepOutOfMain(ctx context.Context, v *view.View, own []*view.Tree, paths []string) error {
	if len(own) == 0 || v.Main == nil {
		return nil
	}
	var inMain []string
	for _, path := range paths {
		rel, _ := disk.Below(v.Main.Path, path)
		rel = filepath.ToSlash(rel)
		if v.CheckoutContaining(path) == v.Main && !slices.Contains(claimfile.FileNames, rel) {
			inMain = append(inMain, rel)
		}
	}
	rel, err := firstNotIgnored(ctx, v, inMain)
	if err != nil {
		return fmt.Errorf("ask what git ignores in the main checkout: %w", err)
	}
	if rel == "" {
		return nil
	}
	refusal := problem.New(problem.Refused, problem.Locked, "Do not change %s: that is the main checkout, and you have a worktree", filepath.Join(v.Main.Path, rel))
	for _, tree := range own {
		refusal.Detail(problem.FixLabel, "use "+filepath.Join(tree.Path, rel)+" instead")
	}
	return refusal
}

// pathsPerCall keeps git's command line short.
const pathsPerCall = 500

// firstNotIgnored returns a path of the main checkout that git tracks or does not ignore, or "".
func firstNotIgnored(ctx context.Context, v *view.View, paths []string) (string, error) {
	if slices.Contains(paths, ".") {
		return ".", nil
	}
	repo := v.Workspace.Repo
	for batch := range slices.Chunk(paths, pathsPerCall) {
		ignored, err := repo.Ignored(ctx, batch)
		if err != nil {
			return "", err
		}
		for _, path := range batch {
			if !slices.Contains(ignored, path) {
				return path, nil
			}
		}
		tracked, err := repo.Index(ctx, batch...)
		if err != nil {
			return "", err
		}
		if len(tracked) > 0 {
			return tracked[0].Path, nil
		}
	}
	return "", nil
}

// Destroyed lists the existing files and folders that a command deletes or resets.
func Destroyed(effects []cmdscan.Effect) []string {
	var paths []string
	for _, effect := range effects {
		switch effect.Kind {
		case cmdscan.Delete:
			paths = append(paths, disk.RealEntry(effect.Path))
		case cmdscan.Discard:
			paths = append(paths, disk.Destination(effect.Path))
		}
	}
	return view.Select(paths, disk.Exists)
}
