package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/worktree/contents"
)

// addedDisposableFolders returns the worktree's disposable folders that contain any of the paths. It leaves out a folder
// that a base commit has, or that target_files points into, since that folder is part of the project.
func (a *attempt) addedDisposableFolders(ctx context.Context, worktree string, bases, paths []string) ([]string, error) {
	finder := contents.DisposableFolders(worktree, a.w.Config.Disposable)
	var found []string
	for _, path := range paths {
		if folder := finder.OutermostAbove(path); folder != "" {
			found = append(found, folder)
		}
	}
	slices.Sort(found)
	var folders []string
	for _, folder := range slices.Compact(found) {
		inBase, err := a.w.Repo.BlobsAt(ctx, bases, folder)
		if err != nil {
			return nil, err
		}
		isTarget := slices.ContainsFunc(a.TargetFiles, func(target string) bool {
			return strings.HasPrefix(strings.TrimPrefix(target, "./")+"/", folder+"/")
		})
		if cmp.Or(inBase...) == "" && !isTarget {
			folders = append(folders, folder)
		}
	}
	return folders, nil
}
