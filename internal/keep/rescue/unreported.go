package rescue

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
)

// unreported is the folder with a marker for each rescue that the user has not been told of.
const unreported = "news"

// mark makes an empty file in an area.
func (s Store) mark(area, name string) error {
	dir, err := s.area(area)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), nil, 0o600)
}

// UnreportedRescues returns the rescues that the user has not been told of.
func (s Store) UnreportedRescues() []*Entry {
	ids, _ := disk.List(filepath.Join(s.Dir, unreported))
	var entries []*Entry
	for _, id := range ids {
		if entry, _ := s.Find(id); entry != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// MarkReported notes that the user knows of a rescue.
func (s Store) MarkReported(id string) { _ = os.Remove(filepath.Join(s.Dir, unreported, id)) }

// NameOf returns what to pass to restore for a rescue: its name, or its id if a newer rescue has the same name.
func (s Store) NameOf(entry *Entry) string {
	entries, _ := s.List()
	newest := slices.IndexFunc(entries, func(other *Entry) bool { return other.Name == entry.Name })
	if newest >= 0 && entries[newest].ID == entry.ID {
		return entry.Name
	}
	return entry.ID
}
