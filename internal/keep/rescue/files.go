package rescue

import (
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
)

// RescueFiles moves some files and folders of a checkout into a new rescue. The rescue is
// created first, so after a crash each file is either in the rescue or still in place.
func (s Store) RescueFiles(manifest Manifest, paths []string) (*Entry, error) {
	if _, err := s.area(rescues); err != nil {
		return nil, err
	}
	e := &Entry{Manifest: manifest, store: s, area: rescues}
	if err := state.MakeDir(e.tree(), 0o700); err != nil {
		return nil, err
	}
	if err := e.savePacked(Packed{}); err != nil {
		return nil, err
	}
	for _, path := range paths {
		to := filepath.Join(e.tree(), path)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return e, err
		}
		if err := disk.Move(filepath.Join(e.Path, path), to); err != nil {
			return e, err
		}
	}
	return e, nil
}
