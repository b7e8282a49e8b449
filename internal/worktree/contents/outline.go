package contents

import (
	"context"
	"path"
	"strings"
	"sync"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// outline is what we need to know about a work tree besides its status.
type outline struct {
	index []git.IndexEntry
	// used has the folders that hold something git does not ignore.
	used map[string]bool
	// repos lists those folders in which someone has created a repository. Git status does not list them if they are tracked.
	repos []string
}

// sha1Length is the length of object ids in nearly every repository.
const sha1Length = 40

// readStatusAndOutline makes the outline while git status runs, which saves a sixth of a large worktree's removal.
// Only the status tells the length of the ids in the index. If they are not the usual ones, the index is read again.
func (s *inspection) readStatusAndOutline(ctx context.Context, g git.Git, gitDir, dir string) (git.Status, *outline, error) {
	var found *outline
	var reading sync.WaitGroup
	reading.Go(func() {
		if index, ok := git.IndexOutline(gitDir, sha1Length); ok {
			found = s.outlineOf(dir, index)
		}
	})
	status, err := s.readStatus(ctx, g, dir)
	reading.Wait()
	if err != nil {
		return status, nil, err
	}
	if found == nil || len(status.Head) != sha1Length {
		index, err := readIndex(ctx, g, gitDir, len(status.Head))
		if err != nil {
			return status, nil, err
		}
		found = s.outlineOf(dir, index)
	}
	for _, file := range status.Untracked {
		s.addFoldersAbove(found, dir, file)
	}
	return status, found, nil
}

func (s *inspection) outlineOf(dir string, index []git.IndexEntry) *outline {
	made := &outline{index: index, used: map[string]bool{}}
	for _, entry := range index {
		s.addFoldersAbove(made, dir, entry.Path)
	}
	return made
}

// addFoldersAbove adds the folders above a file to the outline of the work tree at dir.
func (s *inspection) addFoldersAbove(to *outline, dir, file string) {
	for {
		slash := strings.LastIndexByte(file, '/')
		if slash <= 0 {
			return
		}
		folder := file[:slash]
		if to.used[folder] {
			return // The folders above it were added with it.
		}
		to.used[folder] = true
		if rel := path.Join(dir, folder); !s.Quick && disk.Exists(s.abs(rel)+"/.git") {
			to.repos = append(to.repos, rel)
		}
		file = folder
	}
}
