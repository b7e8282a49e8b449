package disk

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// Stamper reads the stamps of many files below a root. It is for one goroutine.
type Stamper struct{ folders *RealFolders }

// NewStamper returns a Stamper, which must be closed.
func NewStamper(root string) *Stamper { return &Stamper{NewRealFolders(root)} }

// Stamp returns the stamp of the file at a slash-separated path. It follows no
// link, so a path that passes through a link counts as absent.
func (s *Stamper) Stamp(rel string) (Stamp, error) {
	if !s.folders.LeadTo(rel) {
		return Stamp{}, os.ErrNotExist
	}
	info, err := os.Lstat(filepath.Join(s.folders.root, rel))
	if err != nil {
		return Stamp{}, err
	}
	return StampOf(info), nil
}

// Close does nothing.
func (s *Stamper) Close() {}

// List returns the permissions of a folder, and its entries. The root is "". It follows no link.
func (s *Stamper) List(rel string) (fs.FileMode, []fs.DirEntry, error) {
	stamp, err := s.Stamp(cmp.Or(rel, "."))
	if err != nil {
		return 0, nil, err
	}
	if !stamp.Mode.IsDir() {
		return 0, nil, fs.ErrNotExist
	}
	entries, err := os.ReadDir(filepath.Join(s.folders.root, rel))
	return stamp.Mode.Perm(), entries, err
}
