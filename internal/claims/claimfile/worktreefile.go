package claimfile

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// WorktreeFile is where an older toolkit keeps one claim, in the worktree that it protects.
const WorktreeFile = ".claim.yaml"

// AddWorktreeFile adds to f the claim in a linked worktree's own file, if it has
// one. A file that cannot be read still protects its worktree.
func (s Store) AddWorktreeFile(ctx context.Context, f *File, worktree git.Worktree) {
	path := filepath.Join(worktree.Path, WorktreeFile)
	if worktree.Main || !disk.Exists(path) {
		return
	}
	claim, err := readWorktreeFile(path)
	if err != nil {
		claim = Claim{Doubt: err.Error(), entry: &yaml.Node{Kind: yaml.MappingNode}}
	}
	folder := filepath.Base(worktree.Path)
	if claim.ID != folder && claim.ID != worktree.Branch {
		// One that was committed by accident comes with every checkout.
		if tracked, err := s.repo.Pinned(worktree.Admin, worktree.Path).Index(ctx, WorktreeFile); err == nil && len(tracked) > 0 {
			return
		}
	}
	claim.ID = cmp.Or(claim.ID, folder)
	claim.Path = worktree.Path
	claim.file = &File{path: path, doc: Empty().doc, ofWorktree: true}
	claim.file.claims = []Claim{claim}
	f.others = append(f.others, claim.file)
}

func readWorktreeFile(path string) (Claim, error) {
	data, err := yamldoc.ReadFile(path)
	if err != nil {
		return Claim{}, err
	}
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return Claim{}, err
	}
	if doc == nil {
		return Claim{}, errors.New("it is empty")
	}
	claim, err := readClaim("", doc.Content[0])
	claim.Doubt = "" // Its place says what it protects.
	claim.Mentions = nil
	return claim, err
}

// removeWorktreeFile ends the claim in a worktree's own file. Its keys have gone
// to the claims file, so only a file that cannot be read is kept.
func (s Store) removeWorktreeFile(f *File) error {
	f.changed = false
	if _, err := readWorktreeFile(f.path); err != nil && !disk.Absent(err) {
		return disk.Move(f.path, s.damagedPath(f.path, time.Now()))
	}
	return disk.Remove(f.path)
}
