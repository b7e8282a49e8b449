package rescue

import (
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// upkeepDue is the suffix of a marker file in trash/. The marker asks upkeep to drop what has expired.
const upkeepDue = ".upkeep"

// RequestUpkeep asks the background process to drop whatever had expired when id was made.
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
