package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/task"
)

// recordSetUp records what is in a new worktree and is not the agent's work.
func (a *attempt) recordSetUp(ctx context.Context, tree *view.Tree) error {
	status, err := a.w.Repo.Pinned(tree.Admin, tree.Path).Status(ctx, git.StatusOptions{Submodules: "all", Ignored: true})
	if err != nil {
		return err
	}
	var made []task.SetUpFile
	for _, path := range status.Paths() {
		digest, err := fileDigest(filepath.Join(tree.Path, path))
		if err != nil {
			return fmt.Errorf("read what set-up made: %w", err)
		}
		made = append(made, task.SetUpFile{Path: []byte(path), Digest: digest})
	}
	for _, path := range status.Ignored {
		made = append(made, task.SetUpFile{Path: []byte(path), Ignored: true})
	}
	if len(made)+len(a.SetUp) == 0 {
		return nil
	}
	a.SetUp = made
	return a.run.store.Save(*a.Task)
}

// setUp compares what set-up left in a worktree with what is there now.
type setUp struct {
	tree *view.Tree
	// untouched lists the files that are still as set-up left them. touched lists the files that
	// have changed since.
	untouched []task.SetUpFile
	touched   []string
	// ignored lists the paths that git ignored after set-up.
	ignored []string
}

func (a *attempt) readSetUp(tree *view.Tree) (*setUp, error) {
	s := &setUp{tree: tree}
	for _, file := range a.SetUp {
		if file.Ignored {
			s.ignored = append(s.ignored, string(file.Path))
			continue
		}
		digest, err := fileDigest(filepath.Join(tree.Path, string(file.Path)))
		if err != nil {
			return nil, fmt.Errorf("read what set-up made: %w", err)
		}
		if digest == file.Digest {
			s.untouched = append(s.untouched, file)
		} else {
			s.touched = append(s.touched, string(file.Path))
		}
	}
	return s, nil
}

// paths lists the untouched paths, without a slash at the end.
func (s *setUp) paths() []string {
	var paths []string
	for _, file := range s.untouched {
		paths = append(paths, strings.TrimSuffix(string(file.Path), "/"))
	}
	return paths
}

// exposedBy returns the files and folders that git ignored after set-up, and that now show up among paths.
func (s *setUp) exposedBy(paths []string) []string {
	return view.Select(s.ignored, func(ignored string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			return path == ignored || strings.HasSuffix(ignored, "/") && strings.HasPrefix(path, ignored)
		})
	})
}

// revert deletes or reverts the untouched files. It leaves nested repositories alone.
func (s *setUp) revert(ctx context.Context, repo *git.Repo) error {
	g := repo.Pinned(s.tree.Admin, s.tree.Path)
	index, err := g.Index(ctx)
	if err != nil {
		return err
	}
	tracked := map[string]bool{}
	for _, entry := range index {
		tracked[entry.Path] = true
	}
	var toRevert []string
	for _, file := range s.untouched {
		switch path := string(file.Path); {
		case tracked[path]:
			toRevert = append(toRevert, path)
		case !strings.HasSuffix(path, "/"):
			err = errors.Join(err, disk.Remove(filepath.Join(s.tree.Path, path)))
		}
	}
	return errors.Join(err, g.RevertFiles(ctx, toRevert))
}
