package state

import (
	"path/filepath"

	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/record"
)

// Visit says that an agent has come to work in a checkout.
type Visit struct {
	// Process is the agent's, if that is known.
	Process occupancy.Identity `json:"process,omitzero"`
	// Under is the user whose claim the agent works under, or "" if the agent has its own claim.
	Under string `json:"under,omitempty"`
}

var visitFormat = record.Format[Visit]{Version: 1, Volatile: true}

func visitPath(admin, owner string) string {
	return filepath.Join(admin, "activework-visits", fileNameFor(owner)+".json")
}

// LoadVisit returns an owner's visit to a checkout. A record that cannot be read counts as no visit.
func LoadVisit(admin, owner string) (Visit, bool) {
	visit, found, _ := visitFormat.Load(visitPath(admin, owner))
	return visit, found
}

// SaveVisit records an owner's visit to a checkout.
func SaveVisit(admin, owner string, visit Visit) error {
	path := visitPath(admin, owner)
	if err := MakeDir(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return visitFormat.Save(path, visit)
}
