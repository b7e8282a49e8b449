package state

import (
	"path/filepath"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/record"
)

// Scope is what a worktree's last claim was for. Whoever claims it next starts from that.
type Scope struct {
	Task    string   `json:"task,omitempty"`
	Plan    int      `json:"plan,omitempty"`
	Feature string   `json:"feature,omitempty"`
	Files   []string `json:"files,omitempty"`
}

var scopeFormat = record.Format[Scope]{Version: 1, Volatile: true}

func scopePath(admin string) string { return filepath.Join(admin, "activework-scope.json") }

// LoadScope reads a worktree's last scope. It is empty if there is none.
func LoadScope(admin string) (Scope, error) {
	scope, _, err := scopeFormat.Load(scopePath(admin))
	return scope, err
}

// SaveScope replaces a worktree's last scope.
func SaveScope(admin string, scope Scope) error {
	if scope.Task == "" && scope.Plan == 0 && scope.Feature == "" && len(scope.Files) == 0 {
		return disk.Remove(scopePath(admin))
	}
	return scopeFormat.Save(scopePath(admin), scope)
}
