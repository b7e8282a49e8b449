package trust

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
)

// A clone's id is a random text in its git directory. Git never transfers that
// file, so another clone at the same path has another id, or none.

func cloneIDPath(commonDir string) string {
	return filepath.Join(state.NewStore(commonDir).Dir, "trust-id")
}

// cloneID returns a clone's id, or "" if it has none.
func cloneID(commonDir string) (string, error) {
	id, err := disk.ReadRegular(cloneIDPath(commonDir))
	if err != nil && !disk.Absent(err) {
		return "", fmt.Errorf("read this clone's id: %w", err)
	}
	return string(id), nil
}

// ensureCloneID returns a clone's id, and makes one if it has none. The caller has called lockClone.
func ensureCloneID(commonDir string) (string, error) {
	id, err := cloneID(commonDir)
	if id != "" || err != nil {
		return id, err
	}
	id = rand.Text()
	if err := disk.Write(cloneIDPath(commonDir), []byte(id), disk.WriteOptions{}); err != nil {
		return "", fmt.Errorf("give this clone an id: %w", err)
	}
	return id, nil
}

// lockClone keeps other commands from changing a clone's id and its trust record.
func lockClone(commonDir string) (*state.Turn, error) {
	turn, err := state.NewStore(commonDir).WaitTurn(context.Background(), state.RecordsQueue, nil)
	if err != nil {
		return nil, fmt.Errorf("lock this clone's trust: %w", err)
	}
	return turn, nil
}
