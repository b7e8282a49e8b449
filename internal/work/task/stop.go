package task

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
)

// stopSuffix is the suffix of a file that asks a run to stop a task. The run answers by deleting the file.
const stopSuffix = ".stop"

func (s Store) stopPath(id string) string { return filepath.Join(s.dir, "requests", id+stopSuffix) }

// RequestStop asks the run that has a task to stop it.
func (s Store) RequestStop(id string) error {
	if err := state.MakeDir(filepath.Dir(s.stopPath(id)), 0o777); err != nil {
		return fmt.Errorf("make the folder for requests to stop: %w", err)
	}
	if err := os.WriteFile(s.stopPath(id), nil, 0o666); err != nil {
		return fmt.Errorf("ask the run to stop %s: %w", id, err)
	}
	return nil
}

// StopRequested reports whether a request for a task is waiting for its answer.
func (s Store) StopRequested(id string) bool { return disk.Exists(s.stopPath(id)) }

// StopRequests lists the tasks whose request is waiting for an answer.
func (s Store) StopRequests() []string {
	names, _ := disk.List(filepath.Dir(s.stopPath("")))
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, stopSuffix)
	}
	return names
}

// ClearStop deletes a request.
func (s Store) ClearStop(id string) error { return disk.Remove(s.stopPath(id)) }
