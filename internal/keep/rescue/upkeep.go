package rescue

import (
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// upkeepDue ends the name of a marker in trash/ that asks for what is expired to be dropped.
const upkeepDue = ".upkeep"

// RequestUpkeep has the next background deletion drop what was expired before the time of an id.
func (s Store) RequestUpkeep(id string) error { return s.mark(trash, id+upkeepDue) }

// UpkeepRequests returns the ids of the requests that are waiting, oldest first.
func (s Store) UpkeepRequests() []string {
	names, _ := disk.List(filepath.Join(s.Dir, trash))
	var ids []string
	for _, name := range names {
		if id, isRequest := strings.CutSuffix(name, upkeepDue); isRequest {
			ids = append(ids, id)
		}
	}
	return ids
}

// UpkeepDone withdraws a request.
func (s Store) UpkeepDone(id string) error {
	return disk.Remove(filepath.Join(s.Dir, trash, id+upkeepDue))
}
