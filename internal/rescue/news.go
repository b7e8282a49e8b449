package rescue

import (
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/disk"
)

// news holds a marker for each rescue that was made with nobody watching.
const news = "news"

func (s Store) mark(area, name string) error {
	dir, err := s.area(area)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), nil, 0o600)
}

// News returns the rescues that the user has not been told of. With told set,
// they are not returned again.
func (s Store) News(told bool) []*Entry {
	ids, _ := disk.List(filepath.Join(s.Dir, news))
	var entries []*Entry
	for _, id := range ids {
		entry, _ := s.Find(id)
		if entry != nil {
			entries = append(entries, entry)
		}
		if told && (entry != nil || !s.Holds(id)) {
			_ = os.Remove(filepath.Join(s.Dir, news, id))
		}
	}
	return entries
}
