package claimfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
		// Ignore a file that was committed by accident, since it appears in every checkout.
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
	claim.Doubt = "" // The file protects the worktree that it is in, so nothing is unclear.
	claim.Mentions = nil
	return claim, err
}

// removeWorktreeFile deletes a worktree's .claim.yaml, whose keys are in the claims file by now. If
// the file cannot be read, nothing was copied, so it is set aside instead.
func (s Store) removeWorktreeFile(f *File) error {
	f.changed = false
	_, err := readWorktreeFile(f.path)
	if err == nil || disk.Absent(err) {
		err = disk.Remove(f.path)
	} else {
		err = disk.Move(f.path, s.damagedPath(f.path, time.Now()))
	}
	if err != nil {
		return fmt.Errorf("end the claim in %s: %w", f.path, err)
	}
	return nil
}
