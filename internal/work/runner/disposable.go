package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/worktree/contents"
)

// disposableFinder finds the disposable folders of one checkout, such as node_modules.
type disposableFinder struct {
	root     string
	patterns []string
	answers  map[string]bool
}

func newDisposableFinder(root string, patterns []string) disposableFinder {
	return disposableFinder{root: root, patterns: patterns, answers: map[string]bool{}}
}

// outermostAbove returns the outermost disposable folder above a path, or "".
func (d disposableFinder) outermostAbove(path string) string {
	for end, char := range path {
		if char != '/' {
			continue
		}
		folder := path[:end]
		if _, asked := d.answers[folder]; !asked {
			d.answers[folder] = contents.IsDisposable(d.root, folder, d.patterns)
		}
		if d.answers[folder] {
			return folder
		}
	}
	return ""
}

// addedDisposableFolders returns the worktree's disposable folders that contain any of the paths. It leaves out a folder
// that the base commit has, or that target_files points into, since that folder is part of the project.
func (a *attempt) addedDisposableFolders(ctx context.Context, worktree, base string, paths []string) ([]string, error) {
	finder := newDisposableFinder(worktree, a.w.Config.Disposable)
	var found []string
	for _, path := range paths {
		if folder := finder.outermostAbove(path); folder != "" {
			found = append(found, folder)
		}
	}
	slices.Sort(found)
	var folders []string
	for _, folder := range slices.Compact(found) {
		inBase, err := a.w.Repo.BlobsAt(ctx, []string{base}, folder)
		if err != nil {
			return nil, err
		}
		isTarget := slices.ContainsFunc(a.TargetFiles, func(target string) bool {
			return strings.HasPrefix(strings.TrimPrefix(target, "./")+"/", folder+"/")
		})
		if inBase[0] == "" && !isTarget {
			folders = append(folders, folder)
		}
	}
	return folders, nil
}
